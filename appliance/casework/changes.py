"""The kinds of correction. Their JSON is part of the store format."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta

from inkstand.analysis.results import Box, Point, ZoneEdge

EDGE_NAMES = {"highest": "upper limit", "top": "top of the middle zone", "foot": "baseline", "lowest": "lower limit"}


class _Change(msgspec.Struct, frozen=True):
    """As text, each says what was done. Where a value can be None, that goes back to the machine's."""


class WordGap(_Change, frozen=True, tag="word_gap"):
    px: Annotated[float, Meta(gt=0, le=100_000)] | None = None

    def __str__(self) -> str:
        return f"set the word gap threshold to {f'{self.px:g} px' if self.px else 'automatic'}"


class Scale(_Change, frozen=True, tag="scale"):
    px_per_mm: Annotated[float, Meta(ge=0.3, le=400)] | None = None

    def __str__(self) -> str:
        return f"set the scale to {f'{self.px_per_mm:.2f} pixels per mm' if self.px_per_mm else 'that of the file'}"


class Turn(_Change, frozen=True, tag="turn"):
    """How far clockwise the writing lies."""

    degrees: Literal[0, 90, 180, 270] | None = None

    def __str__(self) -> str:
        return f"set the page's turn to {'automatic' if self.degrees is None else f'{self.degrees} degrees'}"


class Flag(_Change, frozen=True, tag="flag"):
    label: Literal["cursive", "mixed", "print"] | None = None

    def __str__(self) -> str:
        return f"set the style flag to {self.label or 'automatic'}"


class Mark(_Change, frozen=True, tag="mark"):
    """The template for one character, searched for on every page of the document."""

    letter: Annotated[str, Meta(min_length=1, max_length=1)]
    box: Box | None = None

    def __str__(self) -> str:
        return f"marked {self.letter} at {_at(self.box)}" if self.box else f"removed the mark for {self.letter}"


class Include(_Change, frozen=True, tag="include"):
    box: Box

    def __str__(self) -> str:
        return f"included the region {_at(self.box)}"


class Exclude(_Change, frozen=True, tag="exclude"):
    box: Box

    def __str__(self) -> str:
        return f"excluded the region {_at(self.box)}"


class Reject(_Change, frozen=True, tag="reject"):
    box: Box

    def __str__(self) -> str:
        return f"rejected the letter at {_at(self.box)}"


class Split(_Change, frozen=True, tag="split"):
    at: Point

    def __str__(self) -> str:
        return f"split a word at {_at(self.at)}"


class Join(_Change, frozen=True, tag="join"):
    at: Point

    def __str__(self) -> str:
        return f"joined two words at {_at(self.at)}"


class ZoneLine(_Change, frozen=True, tag="zone"):
    """`at` is a place in the line of writing."""

    edge: ZoneEdge
    at: Point
    to: Point

    def __str__(self) -> str:
        return f"moved a line's {EDGE_NAMES[self.edge]} to {_at(self.to)}"


class Undo(_Change, frozen=True, tag="undo"):
    correction_id: int

    def __str__(self) -> str:
        return f"undid correction {self.correction_id}"


Change: TypeAlias = WordGap | Scale | Turn | Flag | Mark | Include | Exclude | Reject | Split | Join | ZoneLine | Undo


def _at(numbers: Sequence[float]) -> str:
    return ",".join(f"{number:.0f}" for number in numbers)
