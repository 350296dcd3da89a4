"""An examiner's corrections to a document: each kind of change, and their history.

Changes are only ever added, so undoing one is a change too. Their JSON is part of the store format.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import Meta

from inkstand.analysis.corrections import Corrections, WordBreak, ZoneMove
from inkstand.analysis.results import Box, Point, ZoneEdge
from inkstand.casework.queue import jobs
from inkstand.casework.storage import audit
from inkstand.casework.storage.clock import now
from inkstand.casework.storage.errors import StoreError
from inkstand.casework.storage.store import Store

MOST_IN_FORCE = 500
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
Kind = TypeVar("Kind", bound=Change)


@dataclass(frozen=True)
class LoggedChange:
    id: int
    page: int
    who: str
    made_at: str
    change: Change


def add(store: Store, document_id: int, page: int, who: str, change: Change) -> None:
    with store.transaction():
        standing = in_force(history(store, document_id))
        if isinstance(change, Undo) and change.correction_id not in [each.id for each in standing]:
            raise StoreError("That correction is not in force, so it cannot be undone.")
        if not isinstance(change, Undo) and sum(each.page == page for each in standing) >= MOST_IN_FORCE:
            raise StoreError(f"A page can have {MOST_IN_FORCE} corrections in force. Undo some.")
        encoded = msgspec.json.encode(change).decode()
        row_id = store.insert("corrections", document_id=document_id, page=page, who=who, change=encoded, made_at=now())
        audit.record(store, who, "corrected", document_id, [("correction", row_id)], page=page, change=str(change))
        jobs.enqueue(store, document_id)


def history(store: Store, document_id: int) -> list[LoggedChange]:
    query = "SELECT id, page, who, made_at, change FROM corrections WHERE document_id = ? ORDER BY id"
    rows = store.rows(query, document_id)
    return [LoggedChange(**{**row, "change": msgspec.json.decode(row["change"], type=Change)}) for row in rows]


def in_force(corrections: Sequence[LoggedChange]) -> list[LoggedChange]:
    undone = {each.change.correction_id for each in corrections if isinstance(each.change, Undo)}
    return [each for each in corrections if each.id not in undone and not isinstance(each.change, Undo)]


def for_page(corrections: Sequence[LoggedChange], page: int) -> Corrections:
    """All but the templates. Of the settings, the latest holds."""
    changes = [each.change for each in in_force(corrections) if each.page == page]

    def every(kind: type[Kind]) -> list[Kind]:
        return [change for change in changes if isinstance(change, kind)]

    def latest(unset: Kind) -> Kind:
        return [unset, *every(type(unset))][-1]

    return Corrections(
        px_per_mm=latest(Scale()).px_per_mm,
        included=[change.box for change in every(Include)],
        excluded=[change.box for change in every(Exclude)],
        turn_degrees=latest(Turn()).degrees,
        word_gap_px=latest(WordGap()).px,
        zone_moves=[ZoneMove(change.edge, change.at, change.to) for change in every(ZoneLine)],
        word_breaks=[WordBreak(each.at, isinstance(each, Split)) for each in changes if isinstance(each, Split | Join)],
        rejected=[change.box for change in every(Reject)],
        style=latest(Flag()).label,
    )


def marks(corrections: Sequence[LoggedChange]) -> dict[str, tuple[int, Box]]:
    """Each marked letter's page and box."""
    latest = {c.change.letter: (c.page, c.change.box) for c in in_force(corrections) if isinstance(c.change, Mark)}
    return {letter: (page, box) for letter, (page, box) in latest.items() if box}


def _at(numbers: Sequence[float]) -> str:
    return ",".join(f"{number:.0f}" for number in numbers)
