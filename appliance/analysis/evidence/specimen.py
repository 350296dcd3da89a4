"""One side of a comparison, reduced to what a likelihood ratio, or the refusal of one, is worked from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from inkstand.analysis.evidence.copies import InkPatterns
from inkstand.analysis.evidence.unlike_styles import ClearStyle, clear_style
from inkstand.analysis.results import Analysis, Media
from inkstand.analysis.writer.score import Hands, LineVectors

# Of the letters that are read. Between the two, writing is compared with either case.
CAPITALS_ABOVE, LOWER_CASE_BELOW = 0.5, 0.25


@dataclass(frozen=True, eq=False)
class Specimen:
    """`read` holds the letters that are surely read; `hand.letters` counts the others too."""

    hand: Hands
    words: int
    read: str
    strangeness: float
    media: frozenset[str]
    style: ClearStyle | None
    case: Literal["capitals", "lower case"] | None
    ink_patterns: InkPatterns

    @classmethod
    def of(cls, pages: Sequence[Analysis], lines: LineVectors) -> "Specimen":
        read = "".join(each.letter for page in pages for each in page.letters if each.letter.isalpha())
        capitals = sum(map(str.isupper, read)) / max(len(read), 1)
        return cls(
            lines.hand,
            sum(len(line.words) for page in pages for line in page.lines),
            read,
            lines.strangeness,
            frozenset(page.medium for page in pages if page.profile),
            clear_style(page.style for page in pages),
            "capitals" if capitals > CAPITALS_ABOVE else "lower case" if capitals < LOWER_CASE_BELOW else None,
            InkPatterns.of(pages),
        )

    @property
    def letters(self) -> int:
        return int(self.hand.letters[0])

    def score(self, other: "Specimen") -> float:
        return round(float(self.hand.scores(other.hand)[0, 0]), 4)


def media_of(media: frozenset[str]) -> Media:
    return "paper against tablet" if len(media) > 1 else "tablet" if "strokes" in media else "paper"
