"""Takes files into the store, from the scanner or the inbox."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from appliance.casework import jobs
from appliance.casework.files import keep_original
from appliance.casework.store import Store, as_text, now

IN_CASE = "FROM documents d LEFT JOIN cases c ON c.id = case_id WHERE sha256 = ? AND c.name IS ?"


@dataclass(frozen=True)
class Arrival:
    source: str
    name: str
    device: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    scan_request_id: int | None = None


def receive(store: Store, data: bytes, arrival: Arrival, case: str | None = None) -> int:
    """Returns the document's id. Bytes that the case already has only gain an arrival."""
    sha256 = _keep(store, data, case)
    with store.transaction():
        return _record(store, sha256, len(data), arrival, case)


def _keep(store: Store, data: bytes, case: str | None) -> str:
    """The bytes are on disk before any row speaks of them, and the database is not locked meanwhile."""
    sha256 = hashlib.sha256(data).hexdigest()
    if not store.value(f"SELECT disposed_at {IN_CASE}", sha256, case):
        keep_original(store, sha256, data)
    return sha256


def _record(store: Store, sha256: str, size_bytes: int, arrival: Arrival, case: str | None) -> int:
    if known := store.rows(f"SELECT d.id, state = 'failed' AND disposed_at IS NULL {IN_CASE}", sha256, case):
        document_id, to_analyse = known[0]
        store.rows("UPDATE documents SET superseded_by = NULL WHERE id = ?", document_id)
    else:
        store.rows("INSERT OR IGNORE INTO originals VALUES (?, ?)", sha256, size_bytes)
        document_id, to_analyse = _add_document(store, sha256, arrival.name, case), True
    if to_analyse:
        jobs.enqueue(store, document_id)
    _add_arrival(store, document_id, arrival)
    return int(document_id)


def _add_document(store: Store, sha256: str | None, name: str, case: str | None) -> int:
    if case:
        store.rows("INSERT OR IGNORE INTO cases (name) VALUES (?)", case)
    insert = """INSERT INTO documents (sha256, case_id, name, state)
                VALUES (?, (SELECT id FROM cases WHERE name = ?), ?, 'queued') RETURNING id"""
    return int(store.value(insert, sha256, case, name))


def _add_arrival(store: Store, document_id: int, arrival: Arrival) -> None:
    store.rows(
        "INSERT INTO arrivals VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        *(document_id, arrival.source, arrival.name, arrival.device, json.dumps(arrival.settings)),
        *(arrival.scan_request_id, now()),
    )


def inbox_signatures(store: Store) -> dict[str, str]:
    """The signature that each path had when it was last taken."""
    return {os.fsdecode(path): signature for path, signature in store.rows("SELECT path, signature FROM inbox_files")}


def forget_inbox_files(store: Store, paths: Iterable[str]) -> None:
    """A later file under one of these names is another exhibit, not a new version."""
    for path in paths:
        store.rows("DELETE FROM inbox_files WHERE path = ?", os.fsencode(path))


def receive_from_inbox(store: Store, path: str, signature: str, data: bytes) -> None:
    arrival, case = Arrival("folder", as_text(path)), _case_of(path)
    sha256 = _keep(store, data, case)
    with store.transaction():
        _remember(store, path, signature, _record(store, sha256, len(data), arrival, case))


def refuse_from_inbox(store: Store, path: str, cause: str) -> None:
    """Lists a file whose bytes could not be taken as failed, once. With no signature, it is tried again."""
    earlier = "SELECT error FROM inbox_files JOIN documents ON id = document_id WHERE path = ?"
    if store.value(earlier, os.fsencode(path)) != cause:
        with store.transaction():
            document_id = _add_document(store, None, as_text(path), _case_of(path))
            _add_arrival(store, document_id, Arrival("folder", as_text(path)))
            jobs.fail(store, document_id, cause)
            _remember(store, path, "", document_id)


def _case_of(path: str) -> str | None:
    return as_text(path.split("/")[0]) if "/" in path else None


def _remember(store: Store, path: str, signature: str, document_id: int) -> None:
    """The path's earlier content is superseded, unless it also came in some other way."""
    earlier = store.value("SELECT document_id FROM inbox_files WHERE path = ?", os.fsencode(path))
    store.rows("INSERT OR REPLACE INTO inbox_files VALUES (?, ?, ?)", os.fsencode(path), signature, document_id)
    still_held = """SELECT 1 FROM inbox_files WHERE document_id = ?
                    UNION SELECT 1 FROM arrivals WHERE document_id = ? AND source != 'folder'"""
    if earlier and not store.value(still_held, earlier, earlier):
        store.rows("UPDATE documents SET superseded_by = ? WHERE id = ?", document_id, earlier)
