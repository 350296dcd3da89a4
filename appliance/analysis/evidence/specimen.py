"""One side of a comparison, reduced to what a likelihood ratio, or the refusal of one, is worked from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from inkstand.analysis.evidence.unlike_styles import ClearStyle, clear_style
from inkstand.analysis.geometry import Floats
from inkstand.analysis.results import Analysis, Media, PairKind
from inkstand.analysis.writer.cohort import Cohort, Members
from inkstand.analysis.writer.score import Hands, LineVectors
from inkstand.models import Script

# Of the letters that are read. Between the two, writing is compared with either case.
CAPITALS_ABOVE, LOWER_CASE_BELOW = 0.5, 0.25

Case: TypeAlias = Literal["capitals", "lower case"]


@dataclass(frozen=True, eq=False)
class Specimen:
    """`read` holds the letters that are legible; `letters` counts the others too. `scripts` are those of its pages."""

    direction: Floats
    members: Members
    letters: int
    words: int
    read: str
    strangeness: float
    unfamiliarity: float
    faintness: float
    scripts: frozenset[Script]
    media: frozenset[str]
    style: ClearStyle | None
    case: Case | None

    @classmethod
    def of(cls, pages: Sequence[Analysis], lines: LineVectors) -> "Specimen":
        profiles = [line for page in pages for line in page.profile]
        read = b"".join(line.wording for line in profiles).decode()
        scripts = frozenset(page.script for page in pages if page.script)
        return cls(
            direction=lines.direction,
            members=lines.members,
            letters=int(lines.letters.sum()),
            words=sum(len(line.word_boxes) for line in profiles),
            read=read,
            strangeness=lines.strangeness,
            unfamiliarity=lines.unfamiliarity,
            faintness=sum(line.faintness * line.ink for line in profiles) / (float(lines.ink.sum()) or 1),
            scripts=scripts,
            media=frozenset(page.medium for page in pages if page.profile),
            style=clear_style(page.style for page in pages),
            case=_case_of(read) if scripts == {"Latin"} else None,
        )

    @cached_property
    def triples(self) -> frozenset[str]:
        """The different runs of three letters."""
        read = self.read.lower()
        return frozenset(read[first : first + 3] for first in range(len(read) - 2))

    @property
    def counted_letters(self) -> int:
        """The amount of evidence. Words that are repeated, or cannot be read, add nothing to it."""
        return max(len(self.triples), 1)

    def shared_wording(self, other: "Specimen") -> float:
        """From 0 to 1. Unrelated texts in one language share about a tenth."""
        shared = len(self.triples & other.triples)
        return shared / max(len(self.triples) + len(other.triples) - shared, 1)


def _case_of(read: str) -> Case | None:
    capitals = sum(map(str.isupper, read)) / max(len(read), 1)
    return "capitals" if capitals > CAPITALS_ABOVE else "lower case" if capitals < LOWER_CASE_BELOW else None


def hands_of(specimens: Sequence[Specimen], cohort: Cohort) -> Hands:
    directions = np.array([specimen.direction for specimen in specimens])
    letters = np.array([specimen.counted_letters for specimen in specimens])
    return Hands.of(directions, letters, specimens[0].members, cohort)


def media_of(media: frozenset[str]) -> Media:
    return "paper against tablet" if len(media) > 1 else "tablet" if "strokes" in media else "paper"


def kind_of(a: Specimen, b: Specimen) -> PairKind:
    media = media_of(a.media | b.media)
    if "Arabic" in a.scripts | b.scripts:
        return "Arabic" if media == "paper" else "Arabic on a tablet"
    return "block capitals" if "capitals" in (a.case, b.case) else media
