"""Takes files into the store, from whatever source."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from appliance.casework import audit, jobs
from appliance.casework.clock import now
from appliance.casework.files import Draft, drafted, keep_original
from appliance.casework.store import Store

IN_CASE = "FROM documents d LEFT JOIN cases c ON c.id = case_id WHERE sha256 = ? AND c.name IS ?"


@dataclass(frozen=True)
class Arrival:
    source: str
    name: str
    device: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    scan_request_id: int | None = None
    who: str | None = None


def receive(store: Store, data: bytes, arrival: Arrival, case: str | None = None) -> int:
    """Returns the document's id. Bytes that the case already has only gain an arrival."""
    kept = keep(store, [data], case)
    with store.transaction():
        return record(store, kept, arrival, case)


def supersede(store: Store, earlier_id: int, later_id: int, who: str) -> None:
    store.rows("UPDATE documents SET superseded_by = ? WHERE id = ?", later_id, earlier_id)
    audit.record(store, who, "superseded", earlier_id, [("document", earlier_id)], by=later_id)


def keep(store: Store, chunks: Iterable[bytes], case: str | None) -> Draft:
    """The bytes are on disk before any row speaks of them, and the database is not locked meanwhile."""
    with drafted(store, chunks) as draft:
        if not store.value(f"SELECT disposed_at {IN_CASE}", draft.sha256, case):
            keep_original(store, draft)
    return draft


def record(store: Store, kept: Draft, arrival: Arrival, case: str | None) -> int:
    if known := store.rows(f"SELECT d.id, state = 'failed' AND disposed_at IS NULL {IN_CASE}", kept.sha256, case):
        document_id, to_analyse = known[0]
        store.rows("UPDATE documents SET superseded_by = NULL WHERE id = ?", document_id)
    else:
        store.rows("INSERT OR IGNORE INTO originals VALUES (?, ?)", kept.sha256, kept.size_bytes)
        document_id, to_analyse = _add_document(store, kept.sha256, arrival.name, case), True
    if to_analyse:
        jobs.enqueue(store, document_id)
    _add_arrival(store, document_id, arrival, kept.sha256, case)
    return int(document_id)


def record_refusal(store: Store, arrival: Arrival, case: str | None, cause: str) -> int:
    """A failed document for a file whose bytes could not be taken."""
    document_id = _add_document(store, None, arrival.name, case)
    _add_arrival(store, document_id, arrival, None, case)
    jobs.fail(store, document_id, cause)
    return document_id


def _add_document(store: Store, sha256: str | None, name: str, case: str | None) -> int:
    if case:
        store.rows("INSERT OR IGNORE INTO cases (name) VALUES (?)", case)
    insert = """INSERT INTO documents (sha256, case_id, name, state)
                VALUES (?, (SELECT id FROM cases WHERE name = ?), ?, 'queued') RETURNING id"""
    return int(store.value(insert, sha256, case, name))


def _add_arrival(store: Store, document_id: int, arrival: Arrival, sha256: str | None, case: str | None) -> None:
    arrival_id = store.value(
        "INSERT INTO arrivals VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        *(document_id, arrival.source, arrival.name, arrival.device, json.dumps(arrival.settings)),
        *(arrival.scan_request_id, now()),
    )
    rows: list[audit.Row] = [("document", document_id), ("arrival", arrival_id)]
    audit.record(
        store, arrival.who or arrival.source, "arrived", document_id, rows, name=arrival.name, sha256=sha256, case=case
    )
