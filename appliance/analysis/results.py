"""What the analysis returns. These are also the JSON that the command prints and the store keeps.

Positions are in pixels of the page as displayed.
"""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

Unit: TypeAlias = Literal["mm", "px", "middle zones"]
StyleLabel: TypeAlias = Literal["cursive", "print", "undetermined"]


class AnalysisError(ValueError):
    """A page that cannot be measured, or a box that cannot serve as a template. The message is for the user."""


class Box(NamedTuple):
    x: int
    y: int
    w: int
    h: int

    @classmethod
    def parse(cls, text: str) -> "Box":
        if not re.fullmatch(r"\s*\d{1,6}\s*(,\s*\d{1,6}\s*){3}", text):
            raise AnalysisError("A box is four whole numbers of pixels: X,Y,W,H.")
        return cls(*map(int, text.split(",")))


@dataclass(frozen=True)
class Zones:
    """Heights in pixels."""

    upper: float
    middle: float
    lower: float


@dataclass(frozen=True)
class Line:
    box: Box
    zones: Zones
    baseline: tuple[tuple[int, float], ...]
    words: tuple[Box, ...]
    gaps_px: tuple[int, ...]

    def band(self, zone: str) -> list[tuple[int, float]]:
        """The outline of the `upper`, `middle` or `lower` zone, along the baseline."""
        upper, middle, lower = self.zones.upper, self.zones.middle, self.zones.lower
        top, bottom = {"upper": (-middle - upper, -middle), "middle": (-middle, 0), "lower": (0, lower)}[zone]
        return [(x, y + top) for x, y in self.baseline] + [(x, y + bottom) for x, y in reversed(self.baseline)]


@dataclass(frozen=True)
class Character:
    """A piece of ink that stands alone and that the network reads as one character."""

    box: Box
    letter: str


@dataclass(frozen=True)
class Match:
    """An occurrence of a marked character; `distance` is from the template's embedding."""

    box: Box
    letter: str
    distance: float


@dataclass(frozen=True)
class Measure:
    """`sd` is the sample standard deviation, so one sample has none."""

    mean: float
    sd: float | None
    count: int
    unit: Unit


def measure_title(name: str) -> str:
    """`height_of_A` as "Height of A"."""
    return name[0].upper() + name[1:].replace("_", " ", 2)


@dataclass(frozen=True)
class Style:
    """`score` runs from 0 (cursive) to 100 (print), with the threshold at 50."""

    label: StyleLabel
    p_print: float | None = None
    score: int | None = None
    discreteness: float | None = None
    loopiness: float | None = None


@dataclass(frozen=True)
class Analysis:
    width_px: int
    height_px: int
    px_per_mm: float | None
    medium: str
    word_gap_px: float | None
    lines: tuple[Line, ...]
    characters: tuple[Character, ...]
    matches: tuple[Match, ...]
    measures: dict[str, Measure]
    style: Style


@dataclass(frozen=True)
class Difference:
    """One measure in two documents, and what it adds to the squared distance."""

    name: str
    a: Measure | None
    b: Measure | None
    squared: float | None


@dataclass(frozen=True)
class Comparison:
    distance: float | None
    score: float | None
    log10_lr: float | None
    note: str
    unit: Unit
    differences: tuple[Difference, ...]
