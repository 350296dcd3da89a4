"""An examiner's changes to a page. They are only ever added: undoing one is a change too."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import msgspec

from inkstand.analysis.corrections import Edits
from inkstand.analysis.pipeline import Corrections
from inkstand.analysis.results import Box
from inkstand.casework.changes import (
    Change,
    Exclude,
    Flag,
    Include,
    Join,
    Mark,
    Reject,
    Scale,
    Split,
    Turn,
    Undo,
    WordGap,
    ZoneLine,
)
from inkstand.casework.queue import jobs
from inkstand.casework.storage import audit
from inkstand.casework.storage.clock import now
from inkstand.casework.storage.store import Store, StoreError

MOST_IN_FORCE = 500
Kind = TypeVar("Kind", bound=Change)


@dataclass(frozen=True)
class Correction:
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
        insert = "INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id"
        row: audit.Row = "correction", store.value(insert, document_id, page, who, encoded, now())
        audit.record(store, who, "corrected", document_id, [row], page=page, change=str(change))
        jobs.enqueue(store, document_id)


def history(store: Store, document_id: int) -> list[Correction]:
    query = "SELECT id, page, who, made_at, change FROM corrections WHERE document_id = ? ORDER BY id"
    return [
        Correction(id_, page, who, made_at, msgspec.json.decode(change, type=Change))
        for id_, page, who, made_at, change in store.rows(query, document_id)
    ]


def in_force(corrections: Sequence[Correction]) -> list[Correction]:
    undone = {each.change.correction_id for each in corrections if isinstance(each.change, Undo)}
    return [each for each in corrections if each.id not in undone and not isinstance(each.change, Undo)]


def for_page(corrections: Sequence[Correction], page: int) -> Corrections:
    """All but the templates. Of the settings, the latest holds."""
    changes = [each.change for each in in_force(corrections) if each.page == page]

    def every(kind: type[Kind]) -> list[Kind]:
        return [change for change in changes if isinstance(change, kind)]

    def latest(unset: Kind) -> Kind:
        return [unset, *every(type(unset))][-1]

    edits = Edits(
        included=[change.box for change in every(Include)],
        excluded=[change.box for change in every(Exclude)],
        turn_degrees=latest(Turn()).degrees,
        zone_lines=[(change.edge, change.at, change.to) for change in every(ZoneLine)],
        word_breaks=[(change.at, isinstance(change, Split)) for change in changes if isinstance(change, Split | Join)],
        rejected=[change.box for change in every(Reject)],
        style=latest(Flag()).label,
    )
    return Corrections(latest(WordGap()).px, px_per_mm=latest(Scale()).px_per_mm, edits=edits)


def marks(corrections: Sequence[Correction]) -> dict[str, tuple[int, Box]]:
    """Each marked letter's page and box."""
    latest = {c.change.letter: (c.page, c.change.box) for c in in_force(corrections) if isinstance(c.change, Mark)}
    return {letter: (page, box) for letter, (page, box) in latest.items() if box}
