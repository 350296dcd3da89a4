"""Takes files into the store, from whatever source."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from inkstand.casework.queue import jobs
from inkstand.casework.storage import audit
from inkstand.casework.storage.clock import now
from inkstand.casework.storage.files import Draft, keep_original
from inkstand.casework.storage.store import Store

KNOWN = """SELECT d.id, state = 'failed' AS failed, disposed_at
           FROM documents d LEFT JOIN cases c ON c.id = case_id WHERE sha256 = ? AND c.name IS ?"""


@dataclass(frozen=True)
class Arrival:
    source: str
    name: str
    device: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    scan_request_id: int | None = None
    who: str | None = None


def supersede(store: Store, earlier_id: int, later_id: int, who: str) -> None:
    store.rows("UPDATE documents SET superseded_by = ? WHERE id = ?", later_id, earlier_id)
    audit.record(store, who, "superseded", earlier_id, [("document", earlier_id)], by=later_id)


def record(store: Store, draft: Draft, arrival: Arrival, case: str | None) -> int:
    """Call it in a transaction. Returns the document's id. Bytes that the case already has only gain an arrival."""
    known = store.rows(KNOWN, draft.sha256, case)
    if not known and _unless_disposed(store, case) != case:
        return record(store, draft, arrival, None)
    if known:
        document_id, to_analyse, disposed_at = known[0]["id"], known[0]["failed"], known[0]["disposed_at"]
        store.rows("UPDATE documents SET superseded_by = NULL WHERE id = ?", document_id)
    else:
        store.rows("INSERT OR IGNORE INTO originals (sha256, size_bytes) VALUES (?, ?)", draft.sha256, draft.size_bytes)
        document_id, to_analyse, disposed_at = _add_document(store, draft.sha256, arrival.name, case), True, None
    if not disposed_at:
        keep_original(store, draft)
    if to_analyse:
        jobs.enqueue(store, document_id)
    _add_arrival(store, document_id, arrival, draft.sha256, case)
    return int(document_id)


def record_refusal(store: Store, arrival: Arrival, case: str | None, cause: str) -> int:
    """A failed document for a file whose bytes could not be taken."""
    document_id = _add_document(store, None, arrival.name, case := _unless_disposed(store, case))
    _add_arrival(store, document_id, arrival, None, case)
    jobs.fail(store, document_id, cause)
    return document_id


def _unless_disposed(store: Store, case: str | None) -> str | None:
    """What is new to a case that has been disposed of waits in the tray."""
    return None if store.value("SELECT 1 FROM cases JOIN disposals USING (id) WHERE name = ?", case) else case


def _add_document(store: Store, sha256: str | None, name: str, case: str | None) -> int:
    if case:
        store.rows("INSERT OR IGNORE INTO cases (name) VALUES (?)", case)
    insert = """INSERT INTO documents (sha256, case_id, name, state)
                VALUES (?, (SELECT id FROM cases WHERE name = ?), ?, 'queued') RETURNING id"""
    return int(store.value(insert, sha256, case, name))


def _add_arrival(store: Store, document_id: int, arrival: Arrival, sha256: str | None, case: str | None) -> None:
    arrival_id = store.insert(
        "arrivals",
        document_id=document_id,
        source=arrival.source,
        name=arrival.name,
        device=arrival.device,
        settings=json.dumps(arrival.settings),
        scan_request_id=arrival.scan_request_id,
        arrived_at=now(),
    )
    rows: list[audit.Row] = [("document", document_id), ("arrival", arrival_id)]
    audit.record(
        store, arrival.who or arrival.source, "arrived", document_id, rows, name=arrival.name, sha256=sha256, case=case
    )
