"""Whether the clock can be believed. An offline box cannot ask the time, but it can see its clock go back or leap."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from inkstand.casework.storage import audit
from inkstand.casework.storage.clock import now, time_text
from inkstand.casework.storage.store import Store

SLACK = timedelta(minutes=2)
CONFIRMED = "confirmed the clock"
# The action is in the statement, so that SQLite uses the index of these entries.
LAST_CONFIRMED = f"SELECT ifnull(max(id), 0) FROM audit WHERE action = '{CONFIRMED}'"
REMEDY = "Set it with `timedatectl`. If it is right, an administrator can confirm that on the status page."


def clock_fault(store: Store | None) -> str | None:
    shown, latest = f"It is {time_text(now())}", now(SLACK)
    if (installed := datetime.fromtimestamp(Path(__file__).stat().st_mtime, UTC).isoformat()) > latest:
        return f"{shown}, but Inkstand was installed at {time_text(installed)}. Set the clock with `timedatectl`."
    if store is None:
        return None
    since = store.value(LAST_CONFIRMED)
    if logged := store.value(
        "SELECT max(at) FROM audit INDEXED BY audit_by_time WHERE at > ? AND id >= ?", latest, since
    ):
        return f"{shown}, but the log has an entry at {time_text(logged)}. Check the clock. {REMEDY}"
    if leap := store.value("SELECT max(id) FROM clock_leaps WHERE id > ?", since):
        before = store.value("SELECT at FROM audit WHERE id = ?", leap - 1)
        return f"{shown}, and the log leaps more than a year after {time_text(before)}. Check the clock. {REMEDY}"
    return None


def confirm(store: Store, who: str) -> None:
    """The times in the log up to here no longer count against the clock."""
    with store.transaction():
        if doubt := clock_fault(store):
            audit.record(store, who, CONFIRMED, doubt=doubt.partition(". ")[0])
