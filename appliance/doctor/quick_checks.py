"""The checks that are quick enough for each view of the status page."""

import json
import os
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path

from inkstand.backup.folder import FAILED, MADE
from inkstand.casework import erasures
from inkstand.casework.queue.checks import Finding
from inkstand.casework.queue.status import Part, Status
from inkstand.casework.storage import audit
from inkstand.casework.storage.clock import now, time_text
from inkstand.casework.storage.files import room_bytes
from inkstand.casework.storage.store import Store
from inkstand.casework.timekeeping import clock_fault
from inkstand.drivers.folder import list_folder
from inkstand.settings import Settings

# Some hundreds of colour pages.
LOW_BYTES = 5_000_000_000
TIME_SOURCES = Path("/run/systemd/timesync/synchronized"), Path("/sys/class/rtc/rtc0"), Path("/run/chrony")
STALE_BACKUP = timedelta(days=2)


def of_intake(parts: Mapping[Part, Status]) -> list[Finding]:
    return [of_part(name, parts[name]) for name in ("scanner", "inbox")]


def of_box(settings: Settings, store: Store | None) -> list[Finding]:
    return [_disk(settings.data_folder), _clock(store), *([_backup(store), *_disposals(store)] if store else [])]


def of_part(name: str, said: Status) -> Finding:
    """Running with no scanner is allowed, but not with an inbox that is away."""
    if said.state in ("ready", "busy"):
        return Finding(name, "ok", said.detail)
    is_fault = said.state == "fault" or (name, said.state) == ("inbox", "absent")
    return Finding(name, "fault" if is_fault else "warning", said.detail or "It is starting.")


def unwatched_inbox(folder: Path) -> Finding:
    if not folder.exists():
        return Finding("inbox", "warning", f"{folder} is not there. Mount it, or let the daemon make it.")
    if (listing := list_folder(folder)).faults:
        return Finding("inbox", "fault", f"Cannot list {listing.faults[0]}.")
    return Finding("inbox", "ok", f"{folder} can be read. Files in it: {len(listing.files):,}.")


def _disk(data_folder: Path) -> Finding:
    folder = next(each for each in (data_folder, *data_folder.parents) if os.access(each, os.F_OK))
    if not os.access(folder, os.W_OK):
        return Finding("disk", "fault", f"{folder} cannot be written. Check its disk, and who owns it.")
    if (room := room_bytes(folder)) <= 0:
        return Finding("disk", "fault", f"The disk of {folder} is full, so intake is paused. Free some space.")
    return Finding("disk", "ok" if room > LOW_BYTES else "warning", f"{room / 1e9:,.1f} GB of room in {folder}.")


def _clock(store: Store | None) -> Finding:
    if fault := clock_fault(store):
        return Finding("clock", "fault", fault)
    shown = f"It is {time_text(now())[:16]} UTC"
    if not any(map(os.path.exists, TIME_SOURCES)):
        return Finding("clock", "warning", f"{shown}. With no time server or battery clock, check it after each start.")
    return Finding("clock", "ok", f"{shown}.")


def _disposals(store: Store) -> list[Finding]:
    return [Finding("disposal", "warning", " ".join(left))] if (left := erasures.left(store)) else []


def _backup(store: Store) -> Finding:
    if not (latest := audit.latest_by_backup(store, (MADE, FAILED))):
        return Finding("backup", "warning", "There is none yet. `inkstand backup` makes one.")
    at, said = latest.at, json.loads(latest.details)
    if latest.action == FAILED:
        return Finding("backup", "fault", f"That of {time_text(at)} failed. {said['cause']}")
    made = f"Made {time_text(at)} in {said['folder']}."
    if said["faults"]:
        return Finding("backup", "fault", f"{made} It found the store damaged: run `inkstand verify`.")
    if at < now(-STALE_BACKUP):
        return Finding("backup", "warning", f"{made} Make a newer one.")
    if said["same_disk"]:
        return Finding("backup", "warning", f"{made} That is the store's own disk: set `backup.folder` to another.")
    return Finding("backup", "ok", made)
