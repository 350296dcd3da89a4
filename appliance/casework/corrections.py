"""An examiner's changes to a page. They are only ever added; the latest of each kind holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import msgspec

from appliance.analysis.results import Box
from appliance.casework import audit, jobs
from appliance.casework.clock import now
from appliance.casework.store import Store


class WordGap(msgspec.Struct, frozen=True, tag="word_gap"):
    """None goes back to the automatic threshold."""

    px: float | None


class Mark(msgspec.Struct, frozen=True, tag="mark"):
    """The template for one character, searched for on every page of the document. None removes it."""

    letter: str
    box: Box | None


class Scale(msgspec.Struct, frozen=True, tag="scale"):
    """None goes back to the file's."""

    px_per_mm: float | None


Change: TypeAlias = WordGap | Mark | Scale


@dataclass(frozen=True)
class Correction:
    id: int
    page: int
    who: str
    made_at: str
    change: Change


def add(store: Store, document_id: int, page: int, who: str, change: Change) -> None:
    with store.transaction():
        encoded = msgspec.json.encode(change).decode()
        insert = "INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id"
        row: audit.Row = "correction", store.value(insert, document_id, page, who, encoded, now())
        audit.record(store, who, "corrected", document_id, [row], page=page, change=msgspec.to_builtins(change))
        jobs.enqueue(store, document_id)


def history(store: Store, document_id: int) -> list[Correction]:
    rows = store.rows(
        "SELECT id, page, who, made_at, change FROM corrections WHERE document_id = ? ORDER BY id", document_id
    )
    return [
        Correction(id_, page, who, made_at, msgspec.json.decode(change, type=Change))
        for id_, page, who, made_at, change in rows
    ]


def word_gap_px(corrections: Sequence[Correction], page: int) -> float | None:
    return {c.page: c.change.px for c in corrections if isinstance(c.change, WordGap)}.get(page)


def px_per_mm(corrections: Sequence[Correction], page: int) -> float | None:
    return {c.page: c.change.px_per_mm for c in corrections if isinstance(c.change, Scale)}.get(page)


def marks(corrections: Sequence[Correction]) -> dict[str, tuple[int, Box]]:
    """Each marked letter's page and box."""
    latest = {c.change.letter: (c.page, c.change.box) for c in corrections if isinstance(c.change, Mark)}
    return {letter: (page, box) for letter, (page, box) in latest.items() if box}
