"""Looks documents up."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from appliance.casework.store import Store

SELECT = """
    SELECT d.id, d.name, sha256, state, error, c.name AS "case", superseded_by,
        (SELECT count(*) FROM pages WHERE document_id = d.id) AS pages,
        (SELECT group_concat(DISTINCT style) FROM pages WHERE document_id = d.id) AS styles,
        (SELECT max(arrived_at) FROM arrivals WHERE document_id = d.id) AS arrived_at
    FROM documents d LEFT JOIN cases c ON c.id = case_id WHERE disposed_at IS NULL
"""
STILL_FAILED = "state = 'failed' AND superseded_by IS NULL AND dismissed_at IS NULL"


@dataclass(frozen=True)
class Document:
    id: int
    name: str
    sha256: str | None
    state: Literal["queued", "done", "failed"]
    pages: int
    error: str | None
    case: str | None
    superseded_by: int | None
    styles: tuple[str, ...]
    arrived_at: str


def _select(store: Store, clause: str, *values: object) -> list[Document]:
    rows: list[dict[str, Any]] = [dict(row) for row in store.rows(f"{SELECT} {clause}", *values)]
    for row in rows:
        row["styles"] = tuple(sorted(row["styles"].split(","))) if row["styles"] else ()
    return [Document(**row) for row in rows]


def every(store: Store, superseded: bool = True) -> list[Document]:
    return _select(store, "AND (? OR superseded_by IS NULL) ORDER BY d.id", superseded)


def get(store: Store, document_id: int) -> Document | None:
    return next(iter(_select(store, "AND d.id = ?", document_id)), None)


def latest(store: Store, count: int, skip: int = 0, only_failed: bool = False) -> list[Document]:
    """By last arrival, so that a page which comes in again shows at the top."""
    chosen = f"AND {STILL_FAILED}" if only_failed else "AND superseded_by IS NULL"
    order = "ORDER BY (SELECT max(id) FROM arrivals WHERE document_id = d.id) DESC"
    return _select(store, f"{chosen} {order} LIMIT ? OFFSET ?", count, skip)


def count_failed(store: Store) -> int:
    return int(store.value(f"SELECT count(*) FROM documents WHERE {STILL_FAILED}"))


def of_scan(store: Store, request_id: int) -> list[Document]:
    return _select(store, "AND d.id IN (SELECT document_id FROM arrivals WHERE scan_request_id = ?)", request_id)


def earlier_versions(store: Store, document_id: int) -> list[Document]:
    return _select(store, "AND superseded_by = ? ORDER BY d.id", document_id)


def arrivals(store: Store, document_id: int) -> list[dict[str, Any]]:
    rows = store.rows("SELECT * FROM arrivals WHERE document_id = ? ORDER BY id", document_id)
    return [dict(row) | {"settings": json.loads(row["settings"])} for row in rows]
