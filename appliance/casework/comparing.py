"""Runs comparisons of stored documents, and records them."""

import functools
import json
from collections.abc import Callable, Iterable

from inkstand.analysis.evidence.calibration import Reporting
from inkstand.analysis.evidence.comparison import Pool, compare
from inkstand.analysis.results import Analysis
from inkstand.casework import documents, runs
from inkstand.casework.comparisons import Cell, Pairing, of_case, table
from inkstand.casework.storage import audit
from inkstand.casework.storage.store import Store, StoreError

MOST_KNOWN_PAGES, MOST_AT_ONCE = 500, 300
DISPOSED = """SELECT 1 FROM documents WHERE id IN (SELECT value FROM json_each(?))
              AND (disposed_at NOT NULL OR id = ? AND case_id IN (SELECT id FROM disposals))"""


class Comparer:
    """Works each side out once, however many comparisons it is in."""

    def __init__(self, store: Store, reporting: Reporting, who: str) -> None:
        self._store, self._reporting, self._who = store, reporting, who
        self._side: Callable[[tuple[int, ...]], tuple[list[runs.Run[Analysis]], Pool]] = functools.cache(self._pooled)

    def documents(self, questioned_id: int, known_ids: Iterable[int], writer_id: int | None = None) -> int:
        if not (known := tuple(sorted(set(known_ids)))) or questioned_id in known:
            raise StoreError("Choose one questioned document, and one or more different known ones.")
        (a, questioned), (b, pooled) = self._side((questioned_id,)), self._side(known)
        result = compare(questioned, pooled, self._reporting)
        against = f"writer {writer_id}" if writer_id else f"documents {','.join(map(str, known))}"
        with self._store.transaction():
            if self._store.value(DISPOSED, json.dumps([questioned_id, *known]), questioned_id):
                raise StoreError("A document's case has been disposed of, so it cannot be compared afresh.")
            run_id = runs.add_comparison(self._store, result, a, b)
            row = run_id, questioned_id, writer_id, f"document {questioned_id} against {against}"
            self._store.rows("INSERT INTO pairings VALUES (?, ?, ?, ?)", *row)
            audit.record(
                self._store, self._who, "compared", questioned_id, [("run", run_id), ("pairing", run_id)], known=known
            )
        return run_id

    def cell(self, cell: Cell) -> int:
        return self.documents(cell.questioned.id, [document.id for document in cell.known], cell.writer_id)

    def all_due(self, case_id: int) -> None:
        """Up to `MOST_AT_ONCE`, so that a request ends in seconds."""
        rows = table(documents.of_case(self._store, case_id), of_case(self._store, case_id))
        for cell in [cell for row in rows for cell in row if cell.due][:MOST_AT_ONCE]:
            self.cell(cell)

    def again(self, pairing: Pairing) -> int:
        if not (pairing.writer_id and pairing.case_id):
            return self.documents(self._newest(pairing.questioned_id), map(self._newest, pairing.known_ids))
        rows = table(documents.of_case(self._store, pairing.case_id), [])
        wanted = self._newest(pairing.questioned_id), pairing.writer_id
        if not (cell := next((c for row in rows for c in row if (c.questioned.id, c.writer_id) == wanted), None)):
            raise StoreError("That pair is no longer in the case's table. Put its documents in their exhibits first.")
        return self.cell(cell)

    def _newest(self, document_id: int) -> int:
        while later := self._store.value("SELECT superseded_by FROM documents WHERE id = ?", document_id):
            document_id = later
        return document_id

    def _pooled(self, document_ids: tuple[int, ...]) -> tuple[list[runs.Run[Analysis]], Pool]:
        pages: list[runs.Run[Analysis]] = []
        for document_id in document_ids:
            if len(pages := pages + runs.comparable_analyses(self._store, document_id)) > MOST_KNOWN_PAGES:
                raise StoreError(f"One side can have {MOST_KNOWN_PAGES} pages. Choose fewer documents.")
        pages.sort(key=lambda run: run.id)  # the order in which `runs.compared_pages` gives them back
        return pages, Pool([run.result for run in pages])
