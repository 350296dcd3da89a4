"""Comparisons as casework: what each is of, whether it still holds, and a case's table of them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from inkstand.casework.documents import Document, tag_of
from inkstand.casework.runs import EMPTIED
from inkstand.casework.storage.store import Store

SELECT = f"""
    SELECT p.id AS run_id, questioned_id, q.case_id, p.writer_id, w.name AS writer, subject,
        json_extract(result, '$.log10_lr') AS log10_lr, json_extract(result, '$.declined[0].kind') AS declined,
        (SELECT json_group_array(DISTINCT document_id) FROM run_inputs JOIN runs i ON i.id = input_run_id
         WHERE run_id = p.id AND side = 'b') AS known,
        EXISTS (SELECT 1 FROM run_inputs n JOIN runs i ON i.id = input_run_id JOIN documents d ON d.id = i.document_id
                WHERE n.run_id = p.id
                    AND (d.superseded_by OR d.state != 'done' OR i.id NOT IN (SELECT run_id FROM pages))) AS changed,
        (SELECT json_group_array(d.id) FROM exhibits e JOIN documents d ON d.exhibit_id = e.id
         WHERE e.case_id = q.case_id AND e.writer_id = p.writer_id
             AND d.superseded_by IS NULL AND d.disposed_at IS NULL AND d.state != 'failed') AS known_now,
        (SELECT label FROM exhibits WHERE id = q.exhibit_id) AS exhibit
    FROM pairings p JOIN runs r ON r.id = p.id AND result != '{EMPTIED}'
    JOIN documents q ON q.id = questioned_id LEFT JOIN writers w ON w.id = p.writer_id
"""


@dataclass(frozen=True)
class Pairing:
    """It is `stale` once a document has been corrected or superseded, or the writer's known documents differ."""

    run_id: int
    questioned_id: int
    case_id: int | None
    writer_id: int | None
    writer: str | None
    subject: str
    log10_lr: float | None
    declined: str | None
    known_ids: list[int]
    stale: bool
    questioned: str

    @property
    def title(self) -> str:
        return f"{self.questioned} against {self.writer or 'no. ' + ', '.join(map(str, self.known_ids))}"


@dataclass(frozen=True)
class Cell:
    questioned: Document
    writer_id: int
    known: list[Document]
    pairing: Pairing | None

    @property
    def waiting(self) -> bool:
        return any(document.state == "queued" for document in (self.questioned, *self.known))

    @property
    def due(self) -> bool:
        return not self.waiting and (self.pairing is None or self.pairing.stale)

    @property
    def unlike_styles(self) -> bool:
        sides = (
            {style for each in side for style in each.styles} - {"undetermined"}
            for side in ([self.questioned], self.known)
        )
        return sorted(map(sorted, sides)) == [["cursive"], ["print"]]


def _select(store: Store, clause: str, *values: object) -> list[Pairing]:
    return [_pairing(dict(row)) for row in store.rows(f"{SELECT} {clause}", *values)]


def _pairing(row: dict[str, Any]) -> Pairing:
    known_ids, known_now = (sorted(json.loads(row.pop(column))) for column in ("known", "known_now"))
    stale = bool(row.pop("changed") or (row["writer_id"] and known_ids != known_now))
    questioned = tag_of(row["questioned_id"], row.pop("exhibit"))
    return Pairing(**row, known_ids=known_ids, stale=stale, questioned=questioned)


def get(store: Store, run_id: int) -> Pairing | None:
    return next(iter(_select(store, "WHERE p.id = ?", run_id)), None)


def of_case(store: Store, case_id: int) -> list[Pairing]:
    """The latest run of each subject."""
    clause = "WHERE q.case_id = ? AND p.id = (SELECT max(id) FROM pairings WHERE subject = p.subject) ORDER BY p.id"
    return _select(store, clause, case_id)


def runs_of(store: Store, subject: str) -> list[int]:
    return [run_id for (run_id,) in store.rows("SELECT id FROM pairings WHERE subject = ? ORDER BY id", subject)]


def table(current: Sequence[Document], pairings: Sequence[Pairing]) -> list[list[Cell]]:
    """A row for each questioned document of a case, and a column for each known writer."""
    placed = [document for document in current if document.exhibit_id and document.state != "failed"]
    known: dict[int, list[Document]] = {}
    for document in placed:
        if document.writer_id:
            known.setdefault(document.writer_id, []).append(document)
    made = {(pairing.questioned_id, pairing.writer_id): pairing for pairing in pairings}
    return [
        [
            Cell(questioned, writer_id, own, made.get((questioned.id, writer_id)))
            for writer_id, own in sorted(known.items())
        ]
        for questioned in placed
        if known and not questioned.writer_id
    ]
