"""Comparisons as casework: running them, whether each still holds, and a case's table of them."""

import functools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from inkstand.analysis.evidence.calibration import Reporting
from inkstand.analysis.evidence.comparison import Pool, compare
from inkstand.analysis.evidence.unlike_styles import ClearStyle, are_unlike, clear_style
from inkstand.analysis.results import Analysis, Comparison
from inkstand.casework import documents, references, runs
from inkstand.casework.documents import Document, tag_of
from inkstand.casework.runs import EMPTIED
from inkstand.casework.storage import audit
from inkstand.casework.storage.store import Store, StoreError

MOST_KNOWN_PAGES, MOST_AT_ONCE = 500, 300
DISPOSED = """SELECT 1 FROM documents WHERE id IN (SELECT value FROM json_each(?))
              AND (disposed_at NOT NULL OR id = ? AND case_id IN (SELECT id FROM disposals))"""
SELECT = f"""
    SELECT p.id AS run_id, questioned_id, q.case_id, p.writer_id, w.name AS writer, subject,
        json_extract(result, '$.log10_lr') AS log10_lr, json_extract(result, '$.declined[0].kind') AS declined,
        json_extract(result, '$.evidence.bounded') AS bounded, collection_id, analyses,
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
    LEFT JOIN run_references rr ON rr.id = p.id
"""


@dataclass(frozen=True)
class Pairing:
    """It is `stale` once a document is corrected or superseded, or the known or the reference documents differ."""

    run_id: int
    questioned_id: int
    case_id: int | None
    writer_id: int | None
    writer: str | None
    subject: str
    log10_lr: float | None
    bounded: bool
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
    unlike_styles: bool

    @property
    def waiting(self) -> bool:
        return any(document.state == "queued" for document in (self.questioned, *self.known))

    @property
    def due(self) -> bool:
        return not self.waiting and (self.pairing is None or self.pairing.stale)


def _select(store: Store, clause: str, *values: object) -> list[Pairing]:
    rows = store.rows(f"{SELECT} {clause}", *values)
    reference_now = {case_id: references.basis_for(store, case_id) for case_id in {row["case_id"] for row in rows}}
    return [_pairing(dict(row), reference_now[row["case_id"]]) for row in rows]


def _pairing(row: dict[str, Any], reference_now: references.Basis | None) -> Pairing:
    known_ids, known_now = (sorted(json.loads(row.pop(column))) for column in ("known", "known_now"))
    other_reference = (row.pop("collection_id"), row.pop("analyses")) != (reference_now or (None, None))
    stale = bool(row.pop("changed") or (row["writer_id"] and known_ids != known_now) or other_reference)
    row["bounded"] = bool(row["bounded"])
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


def table(store: Store, current: Sequence[Document], pairings: Sequence[Pairing]) -> list[list[Cell]]:
    """A row for each questioned document of a case, and a column for each known writer."""
    placed = [document for document in current if document.exhibit_id and document.state != "failed"]
    known: dict[int, list[Document]] = {}
    for document in placed:
        if document.writer_id:
            known.setdefault(document.writer_id, []).append(document)
    if not known:
        return []
    made = {(pairing.questioned_id, pairing.writer_id): pairing for pairing in pairings}
    known_styles = {writer_id: _clear_style(store, own) for writer_id, own in known.items()}

    def row(questioned: Document) -> Iterator[Cell]:
        style = _clear_style(store, [questioned])
        for writer_id in sorted(known):
            pairing = made.get((questioned.id, writer_id))
            yield Cell(questioned, writer_id, known[writer_id], pairing, are_unlike(style, known_styles[writer_id]))

    return [list(row(document)) for document in placed if not document.writer_id]


def _clear_style(store: Store, side: Sequence[Document]) -> ClearStyle | None:
    return clear_style(style for document in side for style in runs.current_styles(store, document.id))


class Comparer:
    """Works each side out once, however many comparisons it is in."""

    def __init__(self, store: Store, reporting: Reporting, who: str) -> None:
        self._store, self._reporting, self._who = store, reporting, who
        self._side: Callable[[tuple[int, ...]], tuple[list[runs.Run[Analysis]], Pool]] = functools.cache(self._pooled)
        self._in_case = functools.cache(self._with_reference)

    def documents(self, questioned_id: int, known_ids: Iterable[int], writer_id: int | None = None) -> int:
        if not (known := tuple(sorted(set(known_ids)))) or questioned_id in known:
            raise StoreError("Choose one questioned document, and one or more different known ones.")
        result, (_, reference) = self.result(questioned_id, known), self._in_case(self._case_of(questioned_id))
        (a, _), (b, _) = self._side((questioned_id,)), self._side(known)
        against = f"writer {writer_id}" if writer_id else f"documents {','.join(map(str, known))}"
        with self._store.transaction():
            if self._store.value(DISPOSED, json.dumps([questioned_id, *known]), questioned_id):
                raise StoreError("A document's case has been disposed of, so it cannot be compared afresh.")
            run_id = runs.add_comparison(self._store, result, a, b)
            subject = f"document {questioned_id} against {against}"
            self._store.insert("pairings", id=run_id, questioned_id=questioned_id, writer_id=writer_id, subject=subject)
            rows: list[audit.Row] = [("run", run_id), ("pairing", run_id)]
            if reference:
                self._store.insert("run_references", id=run_id, **reference._asdict())
                rows.append(("run reference", run_id))
            audit.record(self._store, self._who, "compared", questioned_id, rows, known=known)
        return run_id

    def result(self, questioned_id: int, known_ids: Sequence[int]) -> Comparison:
        """Records nothing."""
        (_, questioned), (_, known) = self._side((questioned_id,)), self._side(tuple(known_ids))
        reporting, _ = self._in_case(self._case_of(questioned_id))
        return compare(questioned, known, reporting)

    def cell(self, cell: Cell) -> int:
        return self.documents(cell.questioned.id, [document.id for document in cell.known], cell.writer_id)

    def all_due(self, case_id: int) -> None:
        """Up to `MOST_AT_ONCE`, so that a request ends in seconds."""
        due = [cell for cell in self._cells(case_id) if cell.due]
        for cell in due[:MOST_AT_ONCE]:
            self.cell(cell)

    def again(self, pairing: Pairing) -> int:
        """With each document's newest version."""
        questioned_id = documents.newest_version(self._store, pairing.questioned_id)
        if not (pairing.writer_id and pairing.case_id):
            known_ids = [documents.newest_version(self._store, known_id) for known_id in pairing.known_ids]
            return self.documents(questioned_id, known_ids)
        for cell in self._cells(pairing.case_id):
            if (cell.questioned.id, cell.writer_id) == (questioned_id, pairing.writer_id):
                return self.cell(cell)
        raise StoreError("That pair is no longer in the case's table. Put its documents in their exhibits first.")

    def _cells(self, case_id: int) -> list[Cell]:
        rows = table(self._store, documents.of_case(self._store, case_id), of_case(self._store, case_id))
        return [cell for row in rows for cell in row]

    def _case_of(self, document_id: int) -> int | None:
        case_id: int | None = self._store.value("SELECT case_id FROM documents WHERE id = ?", document_id)
        return case_id

    def _with_reference(self, case_id: int | None) -> tuple[Reporting, references.Basis | None]:
        """The basis is taken first, so that a change meanwhile puts the run out of date."""
        if not (basis := references.basis_for(self._store, case_id)):
            return self._reporting, None
        return replace(self._reporting, reference=references.read(self._store, basis.collection_id)), basis

    def _pooled(self, document_ids: tuple[int, ...]) -> tuple[list[runs.Run[Analysis]], Pool]:
        pages: list[runs.Run[Analysis]] = []
        for document_id in document_ids:
            if len(pages := pages + runs.comparable_analyses(self._store, document_id)) > MOST_KNOWN_PAGES:
                raise StoreError(f"One side can have {MOST_KNOWN_PAGES} pages. Choose fewer documents.")
        pages.sort(key=lambda run: run.id)  # the order in which `runs.compared_pages` gives them back
        return pages, Pool([run.result for run in pages])
