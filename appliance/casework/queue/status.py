"""What each part of the daemon says of itself, for the status page."""

import errno
import logging
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from inkstand.casework.storage.database import STORAGE_ERRORS
from inkstand.casework.storage.store import Store, as_text

State: TypeAlias = Literal["starting", "ready", "busy", "absent", "fault"]
Part: TypeAlias = Literal["scanner", "inbox", "analysis", "page"]
PARTS: tuple[Part, ...] = get_args(Part)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Status:
    state: State
    detail: str


def report(store: Store, part: Part, state: State, detail: str = "") -> None:
    """Writes and logs only a change, so an idle box does neither."""
    detail = as_text(detail)
    if read(store)[part] != Status(state, detail):
        if state != "busy":
            log.log(logging.ERROR if state == "fault" else logging.INFO, "%s: %s. %s", part, state, detail)
        with suppress(*STORAGE_ERRORS):  # the page sees a full disk for itself
            store.rows("REPLACE INTO status (part, state, detail) VALUES (?, ?, ?)", part, state, detail)


def cannot_store(error: Exception, meanwhile: str) -> str:
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "disk is full" in str(error):
        return f"The store's disk is full, so intake is paused. Free some space. {meanwhile}."
    return f"The store cannot be written ({error}). Check its disk. {meanwhile}."


def read(store: Store) -> dict[Part, Status]:
    rows = store.rows("SELECT part, state, detail FROM status")
    reported = {row["part"]: Status(row["state"], row["detail"]) for row in rows}
    return {part: reported.get(part, Status("starting", "")) for part in PARTS}


def clear(store: Store) -> None:
    store.rows("DELETE FROM status")
