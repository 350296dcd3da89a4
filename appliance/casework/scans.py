"""Requests to scan, from the page or the command line to the process that owns the scanner."""

from dataclasses import dataclass
from typing import Literal

from appliance.casework.store import Store, now


@dataclass(frozen=True)
class ScanRequest:
    id: int
    state: Literal["waiting", "scanning", "done", "failed"]
    error: str | None

    @property
    def open(self) -> bool:
        return self.state in ("waiting", "scanning")


def request(store: Store) -> int:
    """A second press of the button joins the scan in progress."""
    with store.transaction():
        if (last := latest(store)) and last.open:
            return last.id
        return int(store.value("INSERT INTO scan_requests VALUES (NULL, 'waiting', NULL, ?) RETURNING id", now()))


def get(store: Store, request_id: int) -> ScanRequest:
    return ScanRequest(*store.rows("SELECT id, state, error FROM scan_requests WHERE id = ?", request_id)[0])


def latest(store: Store) -> ScanRequest | None:
    request_id = store.value("SELECT max(id) FROM scan_requests")
    return get(store, request_id) if request_id else None


def claim(store: Store) -> int | None:
    if (last := latest(store)) is None or last.state != "waiting":
        return None
    store.rows("UPDATE scan_requests SET state = 'scanning' WHERE id = ?", last.id)
    return last.id


def close(store: Store, error: str | None = None) -> None:
    """Ends the open request, if there is one."""
    ended = "UPDATE scan_requests SET state = ?, error = ? WHERE state IN ('waiting', 'scanning')"
    store.rows(ended, "failed" if error else "done", error)
