"""The audit log. Each entry's hash covers the entry before it, and the rows that its action wrote."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, replace
from typing import Any, Literal, TypeAlias

from inkstand.casework.storage.clock import now
from inkstand.casework.storage.store import Store

Kind: TypeAlias = Literal[
    "document",
    "arrival",
    "correction",
    "run",
    "pages",
    "pairing",
    "writer",
    "exhibit",
    "note",
    "report",
    "account",
    "disposal",
    "reference collection",
    "case reference",
    "run reference",
]
Row: TypeAlias = tuple[Kind, int]

START = "0" * 64
# Who makes and restores backups.
BACKUP = "the backup"
# The action of the entries with which 0.1.0 and 0.2.0 sealed a store that had no log.
ADOPTED = "adopted"
SELECT = "SELECT id, at, who, action, document_id, case_id, details, hash FROM audit"
# What a seal covers, each with its id first. These are part of the store format.
SEALED: dict[Kind, str] = {
    "document": """SELECT id, sha256, name, (SELECT name FROM cases WHERE id = case_id) AS case_name, superseded_by,
                       disposed_at, exhibit_id FROM documents""",
    "arrival": "SELECT id, document_id, source, name, device, settings, arrived_at FROM arrivals",
    "correction": "SELECT id, document_id, page, who, change, made_at FROM corrections",
    "run": """SELECT id, kind, document_id, page, corrections, software_version, model_version, made_at, result,
                  (SELECT group_concat(side || input_run_id) FROM run_inputs WHERE run_id = id) AS inputs FROM runs""",
    "pages": """SELECT id, (SELECT group_concat(number || ' ' || run_id || style) FROM pages WHERE document_id = id)
                AS pages FROM documents WHERE id IN (SELECT document_id FROM pages)""",
    "pairing": "SELECT id, questioned_id, writer_id, subject FROM pairings",
    "writer": "SELECT id, case_id, name FROM writers",
    "exhibit": "SELECT id, case_id, label, description, writer_id FROM exhibits",
    "note": "SELECT id, subject, kind, who, text, run_id, opinion_id, made_at FROM notes",
    "report": "SELECT id, reference, case_id, sha256, run_ids, amends, who, issued_at FROM reports",
    "account": "SELECT id, name, full_name, role, password_hash, disabled FROM accounts",
    "disposal": "SELECT id, who, reason, disposed_at FROM disposals",
    "reference collection": "SELECT id FROM reference_collections",
    "case reference": "SELECT id, collection_id FROM case_references",
    "run reference": "SELECT id, collection_id, analyses FROM run_references",
}


@dataclass(frozen=True)
class Entry:
    id: int
    at: str
    who: str
    action: str
    document_id: int | None
    case_id: int | None
    details: str
    hash: str

    @property
    def digest(self) -> str:
        """Of this entry alone, so that a chain can be shown without what its other entries say."""
        return digest_of(astuple(self)[:-1])

    @property
    def particulars(self) -> dict[str, Any]:
        """For people to read."""
        return {
            name: value for name, value in json.loads(self.details).items() if name != "seals" and value is not None
        }


def digest_of(values: Iterable[object]) -> str:
    return hashlib.sha256(json.dumps(list(values), separators=(",", ":"), default=repr).encode()).hexdigest()


def chained(previous_hash: str, digest: str) -> str:
    return hashlib.sha256(f"{previous_hash}{digest}".encode()).hexdigest()


def record(
    store: Store,
    who: str,
    action: str,
    document_id: int | None = None,
    rows: Iterable[Row] = (),
    case_id: int | None = None,
    **details: Any,
) -> None:
    """Call it in the transaction that made the change."""
    with store.transaction():
        if seals := {f"{kind} {id_}": _seal(store, kind, id_) for kind, id_ in rows}:
            details["seals"] = seals
        last_id, last_hash = head(store)
        entry = Entry(last_id + 1, now(), who, action, document_id, case_id, json.dumps(details), "")
        store.insert("audit", **vars(replace(entry, hash=chained(last_hash, entry.digest))))


def _seal(store: Store, kind: Kind, id_: int) -> str:
    (row,) = sealed_rows(store, kind, "id = ?", id_)
    return digest_of(row)


def sealed_rows(store: Store, kind: Kind, condition: str, *values: object) -> list[sqlite3.Row]:
    return store.rows(f"SELECT sealed.* FROM ({SEALED[kind]}) sealed WHERE {condition} ORDER BY id", *values)


def head(store: Store) -> tuple[int, str]:
    """The last entry's number and hash."""
    rows = store.rows("SELECT id, hash FROM audit ORDER BY id DESC LIMIT 1")
    return (rows[0]["id"], rows[0]["hash"]) if rows else (0, START)


def entries(store: Store, document_id: int | None = None) -> Iterator[Entry]:
    if document_id is None:
        rows = store.stream(f"{SELECT} ORDER BY id")
    else:
        rows = store.stream(f"{SELECT} WHERE document_id = ? ORDER BY id", document_id)
    return (Entry(**row) for row in rows)


def latest_of_case(store: Store, case_id: int, count: int, skip: int) -> list[Entry]:
    query = f"""{SELECT} WHERE case_id = ? OR document_id IN (SELECT id FROM documents WHERE case_id = ?)
               ORDER BY id DESC LIMIT ? OFFSET ?"""
    return [Entry(**row) for row in store.rows(query, case_id, case_id, count, skip)]


def latest_by_backup(store: Store, actions: tuple[str, str]) -> Entry | None:
    # The name is in the statement, so that SQLite uses the index of these entries.
    query = f"{SELECT} WHERE who = '{BACKUP}' AND action IN (?, ?) ORDER BY id DESC LIMIT 1"
    return next((Entry(**row) for row in store.rows(query, *actions)), None)


def hash_at(store: Store, entry_id: int) -> str:
    return str(store.value("SELECT hash FROM audit WHERE id = ?", entry_id) or START)


def latest_time(store: Store) -> str | None:
    """Among the last entries, whose order is not the clock's if that has gone back."""
    latest: str | None = store.value("SELECT max(at) FROM (SELECT at FROM audit ORDER BY id DESC LIMIT 100)")
    return latest
