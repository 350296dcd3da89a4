"""Takes files into the store, from whatever source."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from inkstand.casework import cases, documents
from inkstand.casework.queue import jobs
from inkstand.casework.storage import audit
from inkstand.casework.storage.clock import now
from inkstand.casework.storage.files import Draft, is_kept, keep_original
from inkstand.casework.storage.store import Store


@dataclass(frozen=True)
class Arrival:
    source: str
    name: str
    device: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    scan_request_id: int | None = None
    who: str | None = None


def record(store: Store, draft: Draft, arrival: Arrival, case: str | None) -> int:
    """Call it in a transaction. Returns the document's id. Bytes that the case already has only gain an arrival."""
    case = _unless_disposed(store, case)
    case_id = store.value("SELECT id FROM cases WHERE name = ?", case)
    known = documents.holding(store, draft.sha256, case_id) if case_id or not case else None
    keep(store, draft, arrival.who or arrival.source)
    document_id = known.id if known else _add_document(store, draft.sha256, arrival.name, case)
    if not known or known.state == "failed":
        jobs.enqueue(store, document_id)
    _add_arrival(store, document_id, arrival, draft.sha256, case)
    return document_id


def keep(store: Store, draft: Draft, who: str) -> None:
    """A sound copy takes the place of a damaged or missing original."""
    was_kept = is_kept(store, draft.sha256)
    store.rows("INSERT OR IGNORE INTO originals (sha256, size_bytes) VALUES (?, ?)", draft.sha256, draft.size_bytes)
    if keep_original(store, draft) and was_kept:
        audit.record(store, who, "put back a damaged original", sha256=draft.sha256)
        jobs.after_mending(store, draft.sha256)


def record_refusal(store: Store, arrival: Arrival, case: str | None, cause: str) -> int:
    """A failed document for a file whose bytes could not be taken."""
    document_id = _add_document(store, None, arrival.name, case := _unless_disposed(store, case))
    _add_arrival(store, document_id, arrival, None, case)
    jobs.fail(store, document_id, cause)
    return document_id


def _unless_disposed(store: Store, case: str | None) -> str | None:
    """What is new to a case that has been disposed of waits in the tray."""
    return None if cases.is_disposed(store, case) else case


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
    is_new = not audit.latest_seal(store, f"document {document_id}")[0]
    rows = [*audit.rows_of("document", [document_id] * is_new), *audit.rows_of("arrival", [arrival_id])]
    audit.record(
        store, arrival.who or arrival.source, "arrived", document_id, rows, name=arrival.name, sha256=sha256, case=case
    )
