"""What an examiner has decided about one page. Places are in page pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from inkstand.analysis.geometry import Floats
from inkstand.analysis.results import Box, Point, StyleLabel, ZoneEdge


@dataclass(frozen=True, eq=False)
class Template:
    """Lengths are in units of its page's `Ink.size_px`, so that it can be sought on pages of any resolution."""

    letter: str
    is_read: bool
    embedding: Floats
    width: float
    height: float
    top_below_centre: float


class ZoneMove(NamedTuple):
    """One `edge` of the line of writing at `at` is to pass through `to`."""

    edge: ZoneEdge
    at: Point
    to: Point


class WordBreak(NamedTuple):
    """Words part at this place, or are joined there."""

    at: Point
    parts: bool


@dataclass(frozen=True)
class Corrections:
    """If any region is `included`, only ink in those counts, and all of it is taken for handwriting."""

    px_per_mm: float | None = None  # in place of the file's
    included: Sequence[Box] = ()
    excluded: Sequence[Box] = ()
    turn_degrees: int | None = None
    zone_moves: Sequence[ZoneMove] = ()
    word_gap_px: float | None = None
    word_breaks: Sequence[WordBreak] = ()
    templates: Sequence[Template] = ()
    letters: str = ""  # to be found with no template
    rejected: Sequence[Box] = ()
    style: StyleLabel | None = None

    @property
    def changes_words(self) -> bool:
        return bool(self.word_gap_px or self.word_breaks)

    def rejects(self, box: Box) -> bool:
        return any(map(box.coincides, self.rejected))

    def leaves_whole(self, box: Box) -> bool:
        """Whether none of the box has been left out of the page."""
        if any(box.shared_area(region) for region in self.excluded):
            return False
        return not self.included or any(box.shared_area(region) == box.w * box.h for region in self.included)


UNCORRECTED = Corrections()
