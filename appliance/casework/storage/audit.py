"""The audit log. Each entry's hash covers the entry before it, and the rows that its action wrote."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from inkstand.casework.storage.clock import now

if TYPE_CHECKING:  # the store logs its own upgrades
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
]
Row: TypeAlias = tuple[Kind, int]

START, ADOPTED = "0" * 64, "adopted"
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
    store: "Store",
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
        store.rows(
            "INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *astuple(entry)[:-1], chained(last_hash, entry.digest)
        )


def _seal(store: "Store", kind: Kind, id_: int) -> str:
    return digest_of(store.rows(f"SELECT * FROM ({SEALED[kind]}) WHERE id = ?", id_)[0])


def head(store: "Store") -> tuple[int, str]:
    """The last entry's number and hash."""
    rows = store.rows("SELECT id, hash FROM audit ORDER BY id DESC LIMIT 1")
    return (rows[0][0], rows[0][1]) if rows else (0, START)


def entries(store: "Store", document_id: int | None = None) -> Iterator[Entry]:
    chosen = ("", ()) if document_id is None else ("WHERE document_id = ?", (document_id,))
    return (Entry(*row) for row in store.stream(f"SELECT * FROM audit {chosen[0]} ORDER BY id", *chosen[1]))


def latest_of_case(store: "Store", case_id: int, count: int, skip: int) -> list[Entry]:
    query = """SELECT * FROM audit WHERE case_id = ? OR document_id IN (SELECT id FROM documents WHERE case_id = ?)
               ORDER BY id DESC LIMIT ? OFFSET ?"""
    return [Entry(*row) for row in store.rows(query, case_id, case_id, count, skip)]


def adopt(store: "Store") -> None:
    """Seals what a store held before it had a log."""
    for kind, query in SEALED.items():
        for row in store.rows(f"SELECT id FROM ({query})"):
            record(store, "upgrade", ADOPTED, rows=[(kind, row[0])])
