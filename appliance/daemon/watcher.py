"""The process that takes settled files from the inbox into the store."""

import contextlib
import time
from pathlib import Path

from appliance.casework import intake, status
from appliance.casework.store import STORAGE_ERRORS, Store
from appliance.daemon.settings import Settings
from drivers.errors import UnreadableFileError
from drivers.folder import Settling, Waker, list_folder, read_unchanged


def watch_inbox(settings: Settings) -> None:
    root = settings.inbox_folder
    with contextlib.suppress(OSError):  # the listing reports it
        root.mkdir(parents=True, exist_ok=True)
    store, settling, waker = Store(settings.data_folder), Settling(settings.inbox.settle_s), Waker(root)
    while True:
        try:
            arriving = take_settled_files(store, root, settling)
        except STORAGE_ERRORS as error:
            arriving = 0
            status.report(store, "inbox", "fault", f"Files cannot be stored ({error}). They wait in the inbox.")
        waker.wait(min(settings.inbox.rescan_s, settings.inbox.settle_s / 4) if arriving else settings.inbox.rescan_s)


def take_settled_files(store: Store, root: Path, settling: Settling) -> int:
    """One pass over the inbox. Returns how many files are still arriving."""
    listing, taken = list_folder(root), intake.inbox_signatures(store)
    if not listing.faults:
        intake.forget_inbox_files(store, taken.keys() - listing.signatures.keys())
    new = {path: signature for path, signature in listing.signatures.items() if taken.get(path) != signature}
    arriving = len(new)
    for path in settling.settled(new, time.monotonic()):
        try:
            if (data := read_unchanged(root / path, new[path])) is None:
                continue
            intake.receive_from_inbox(store, path, new[path], data)
        except UnreadableFileError as error:
            intake.refuse_from_inbox(store, path, str(error))
        arriving -= 1
    if listing.faults:
        status.report(store, "inbox", "fault", f"Cannot list {listing.faults[0]}. Check that it is there and readable.")
    elif arriving:
        status.report(store, "inbox", "busy", f"{arriving} arriving in {root}")
    else:
        status.report(store, "inbox", "ready", f"Watching {root}")
    return arriving
