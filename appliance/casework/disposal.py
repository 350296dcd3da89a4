"""Disposes of a case: its files, results and notes go, and its log and tombstones stay."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from inkstand.casework import references
from inkstand.casework.cases import Case, is_open
from inkstand.casework.queue import scans
from inkstand.casework.runs import EMPTIED
from inkstand.casework.search import index
from inkstand.casework.storage import audit
from inkstand.casework.storage.clock import now
from inkstand.casework.storage.files import remove_disposed
from inkstand.casework.storage.locks import files_lock
from inkstand.casework.storage.store import Store, StoreError
from inkstand.casework.storage.typed_text import paragraphs

AMONG = "IN (SELECT value FROM json_each(?))"
# The documents of the case, with their earlier versions in the tray. Those of cases that are already disposed of are
# looked at again, since this case may be the last to need them.
HELD = """
    WITH RECURSIVE held (id, own) AS (
        SELECT id, case_id = ? FROM documents WHERE case_id IN (SELECT id FROM disposals UNION SELECT ?)
        UNION SELECT d.id, own FROM documents d JOIN held ON superseded_by = held.id WHERE case_id IS NULL
    ), needed AS (
        SELECT document_id FROM pairings p JOIN run_inputs ON run_id = p.id JOIN runs r ON r.id = input_run_id
        WHERE questioned_id NOT IN (SELECT id FROM held)
            AND questioned_id NOT IN (SELECT id FROM documents WHERE disposed_at NOT NULL)
    )
    SELECT id, own, id IN needed AS needed FROM held JOIN documents USING (id) WHERE disposed_at IS NULL ORDER BY id
"""
DISPOSED_RUNS = "SELECT r.id FROM documents d JOIN runs r ON document_id = d.id WHERE disposed_at NOT NULL"
# A kept document's exhibit keeps its custody notes, which the other case's report gives.
UNUSED_EXHIBITS = """SELECT id FROM exhibits e WHERE case_id IN (SELECT id FROM disposals)
                     AND NOT EXISTS (SELECT 1 FROM documents WHERE exhibit_id = e.id AND disposed_at IS NULL)"""


@dataclass(frozen=True)
class Plan:
    """Of documents, by id. One stays for as long as another case's comparison rests on it."""

    going: list[int]
    staying: list[int]
    comparisons: list[int]
    inbox_files: int


def plan(store: Store, case: Case) -> Plan:
    held = store.rows(HELD, case.id, case.id)
    own = json.dumps([row["id"] for row in held if row["own"]])
    return Plan(
        going=[row["id"] for row in held if not row["needed"]],
        staying=[row["id"] for row in held if row["own"] and row["needed"]],
        comparisons=_ids(store, f"SELECT id FROM pairings WHERE questioned_id {AMONG}", own),
        inbox_files=store.value(f"SELECT count(*) FROM inbox_files WHERE document_id {AMONG} AND NOT gone", own),
    )


def dispose(store: Store, case: Case, who: str, reason: str) -> None:
    reason = paragraphs(reason, "the reason, or the authority, for the disposal")
    with files_lock(store.folder):
        store.rows("PRAGMA secure_delete = ON")
        with store.transaction():
            _require_at_rest(store, case, planned := plan(store, case))
            store.insert("disposals", id=case.id, who=who, reason=reason, disposed_at=now())
            for document_id in planned.going:
                _dispose_of_document(store, document_id, who)
            emptied: list[audit.Row] = [*_empty_comparisons(store, planned.comparisons), ("disposal", case.id)]
            said = {"documents": len(planned.going), "kept for other cases": planned.staying or None, "reason": reason}
            audit.record(store, who, "disposed of the case", None, emptied, case.id, **said)
            _empty_exhibits(store, who)
        finish(store)
        store.rows("PRAGMA wal_checkpoint(TRUNCATE)")  # the journal still has what was erased


def finish(store: Store) -> None:
    """Removes what the committed disposals left on the disk. The daily checks do so too, in case of a power cut."""
    if store.value("SELECT 1 FROM disposals"):
        remove_disposed(store)
        index.forget(store, _ids(store, DISPOSED_RUNS))


def _require_at_rest(store: Store, case: Case, planned: Plan) -> None:
    if not is_open(store, case.id):
        raise StoreError("The case has already been disposed of.")
    if references.is_in_use(store, case.id):
        raise StoreError("A case has chosen this reference collection, or rests on it. Dispose of that case first.")
    if (scan := scans.latest(store)) and scan.open and scan.case == case.name:
        raise StoreError("Pages are being scanned into this case. Wait for the scan to end.")
    if store.value(f"SELECT 1 FROM jobs WHERE worker NOT NULL AND document_id {AMONG}", json.dumps(planned.going)):
        raise StoreError("A document of this case is being analysed. Try again in a moment.")


def _dispose_of_document(store: Store, document_id: int, who: str) -> None:
    """A tombstone in the tray gives up its hash, or it would keep those bytes out of every later case."""
    tombstone = "UPDATE documents SET disposed_at = ?, sha256 = iif(case_id IS NULL, NULL, sha256) WHERE id = ?"
    store.rows(tombstone, now(), document_id)
    store.rows("DELETE FROM jobs WHERE document_id = ?", document_id)
    emptied = _ids(store, "UPDATE runs SET result = ? WHERE document_id = ? RETURNING id", EMPTIED, document_id)
    audit.record(store, who, "disposed of", document_id, [("document", document_id), *_rows("run", emptied)])


def _empty_comparisons(store: Store, run_ids: Sequence[int]) -> list[audit.Row]:
    store.rows(f"UPDATE runs SET result = ? WHERE id {AMONG}", EMPTIED, chosen := json.dumps(run_ids))
    note_ids = _ids(store, f"UPDATE notes SET text = '' WHERE run_id {AMONG} RETURNING id", chosen)
    return [*_rows("run", run_ids), *_rows("note", note_ids)]


def _empty_exhibits(store: Store, who: str) -> None:
    for exhibit_id in _ids(store, UNUSED_EXHIBITS):
        described = "UPDATE exhibits SET description = '' WHERE id = ? AND description != '' RETURNING id"
        noted = "UPDATE notes SET text = '' WHERE subject = 'exhibit ' || ? AND text != '' RETURNING id"
        rows = [*_rows("exhibit", _ids(store, described, exhibit_id)), *_rows("note", _ids(store, noted, exhibit_id))]
        if rows:
            ((case_id, label),) = store.rows("SELECT case_id, label FROM exhibits WHERE id = ?", exhibit_id)
            audit.record(store, who, "disposed of an exhibit", None, rows, case_id, label=label)


def _ids(store: Store, sql: str, *values: object) -> list[int]:
    return [row["id"] for row in store.rows(sql, *values)]


def _rows(kind: audit.Kind, ids: Sequence[int]) -> list[audit.Row]:
    return [(kind, id_) for id_ in ids]
