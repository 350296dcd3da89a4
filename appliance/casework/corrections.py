"""An examiner's changes to a page. They are only ever added; the latest of each kind holds."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from appliance.analysis.results import Box
from appliance.casework import jobs
from appliance.casework.store import Store, now


class WordGap(msgspec.Struct, frozen=True, tag="word_gap"):
    """None goes back to the automatic threshold."""

    px: float | None


class Mark(msgspec.Struct, frozen=True, tag="mark"):
    """The template for one character, searched for on every page of the document. None removes it."""

    letter: str
    box: Box | None


@dataclass(frozen=True)
class Correction:
    id: int
    page: int
    who: str
    made_at: str
    change: WordGap | Mark


def add(store: Store, document_id: int, page: int, who: str, change: WordGap | Mark) -> None:
    with store.transaction():
        encoded = msgspec.json.encode(change).decode()
        store.rows("INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?, ?)", document_id, page, who, encoded, now())
        jobs.enqueue(store, document_id)


def history(store: Store, document_id: int) -> list[Correction]:
    rows = store.rows(
        "SELECT id, page, who, made_at, change FROM corrections WHERE document_id = ? ORDER BY id", document_id
    )
    return [
        Correction(id_, page, who, made_at, msgspec.json.decode(change, type=WordGap | Mark))
        for id_, page, who, made_at, change in rows
    ]


def word_gap_px(corrections: Sequence[Correction], page: int) -> float | None:
    return {c.page: c.change.px for c in corrections if isinstance(c.change, WordGap)}.get(page)


def marks(corrections: Sequence[Correction]) -> dict[str, tuple[int, Box]]:
    """Each marked letter's page and box."""
    latest = {c.change.letter: (c.page, c.change.box) for c in corrections if isinstance(c.change, Mark)}
    return {letter: (page, box) for letter, (page, box) in latest.items() if box}
