"""The process that takes settled files from the inbox into the store."""

import contextlib
import math
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from inkstand.casework import erasures
from inkstand.casework.intake import inbox
from inkstand.casework.queue import jobs, status
from inkstand.casework.storage.database import STORAGE_ERRORS
from inkstand.casework.storage.files import require_room
from inkstand.casework.storage.locks import BusyError, files_lock
from inkstand.casework.storage.store import Store
from inkstand.daemon.child_config import ChildConfig
from inkstand.daemon.deadline import deadline
from inkstand.drivers.errors import UnreadableFileError
from inkstand.drivers.folder import Entry, Listing, StillChangingError, list_folder, looks_unfilled, read_unchanged
from inkstand.drivers.folder_changes import Stillness, Waker

# A share whose server has gone can block a call for ever.
STALLED_S = 120.0
UNFILLED_IN_SETTLINGS = 5


def watch_inbox(child: ChildConfig) -> None:
    settings = child.settings
    root, settle_s, rescan_s = settings.inbox_folder, settings.inbox.settle_s, settings.inbox.rescan_s
    with contextlib.suppress(OSError):  # the listing reports it
        root.mkdir(parents=True, exist_ok=True)
    watcher, waker = Watcher(Store(settings.data_folder), root, settle_s), Waker(root)
    with deadline(STALLED_S + rescan_s) as renew:
        while True:
            waker.wait(
                min(rescan_s, settle_s / 4, watcher.next_settles_in_s) if watcher.take_settled(renew) else rescan_s
            )
            renew()


def _reporting(chunks: Iterable[bytes], progressed: Callable[[], None]) -> Iterator[bytes]:
    for chunk in chunks:
        progressed()
        yield chunk


class Watcher:
    def __init__(self, store: Store, root: Path, settle_s: float) -> None:
        self._store, self._root, self._settle_s = store, root, settle_s
        self._stillness = Stillness()
        self._listing, self._survey = Listing(), inbox.Survey({}, set())
        self._next_settles_at_s = math.inf

    @property
    def next_settles_in_s(self) -> float:
        return max(self._next_settles_at_s - time.monotonic(), 0)

    def take_settled(self, progressed: Callable[[], None] = lambda: None) -> int:
        """One pass over the inbox. Returns how many files are still arriving."""
        try:
            return self._take_settled(progressed)
        except STORAGE_ERRORS as error:
            status.report(self._store, "inbox", "fault", status.cannot_store(error, "Files wait in the inbox"))
            return 0

    def _take_settled(self, progressed: Callable[[], None]) -> int:
        listing, now_s = list_folder(self._root, self._listing.files), time.monotonic()
        if self._survey.new or listing != self._listing:
            self._survey, self._listing = inbox.survey(self._store, listing), listing
        survey, arriving, unstored = self._survey, 0, None
        stillness = self._stillness.seconds({path: entry.signature for path, entry in survey.new.items()}, now_s)
        unsettled = [still_s for still_s in stillness.values() if still_s < self._settle_s]
        self._next_settles_at_s = now_s + self._settle_s - max(unsettled, default=-math.inf)
        if unsettled:
            jobs.expect(self._store)
        for path, still_s in sorted(stillness.items()):
            try:
                arriving += not self._take(path, survey.new[path], still_s, progressed)
            except OSError as error:  # a smaller file may still fit
                unstored = error
        if unstored:
            raise unstored
        if not arriving:
            inbox.forget_gone(self._store)
            self._finish_disposals()
        state: status.State = "busy" if arriving else "ready"
        detail = f"{arriving} arriving in {self._root}" if arriving else f"Watching {self._root}"
        if listing.faults:
            state, detail = "fault", f"Cannot list {listing.faults[0]}. Check that it is there and readable."
        elif survey.away:
            state, detail = "absent", f"{self._root / min(survey.away)} is empty and on another disk. Mount its share."
        elif listing.ignored and not arriving:
            detail += f". Hidden, temporary and sidecar files ignored: {listing.ignored}."
        if state == "ready" and (disposed := inbox.count_disposed(self._store)):
            detail = f"{detail.rstrip('.')}. Files of disposed cases, which are not taken: {disposed}."
        status.report(self._store, "inbox", state, detail)
        return arriving

    def _finish_disposals(self) -> None:
        if erasures.left(self._store):
            with contextlib.suppress(BusyError), files_lock(self._store.folder):
                erasures.carry_out(self._store, self._root)

    def _take(self, path: str, entry: Entry, still_s: float, progressed: Callable[[], None]) -> bool:
        if still_s < self._settle_s:
            return False
        try:
            if looks_unfilled(self._root, path) and still_s < UNFILLED_IN_SETTLINGS * self._settle_s:
                return False
            require_room(self._store, entry.size_bytes)
            inbox.receive(self._store, path, entry, _reporting(read_unchanged(self._root, path, entry), progressed))
        except StillChangingError:
            return False
        except UnreadableFileError as error:
            inbox.refuse(self._store, path, entry, str(error))
        return True
