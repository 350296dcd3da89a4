"""When to look at the watched folder, and when a file in it has stopped changing.

Events are only a wake-up, and a fresh listing is the truth: inotify misses writes to a network mount, and
stops without notice when the folder is replaced.
"""

import contextlib
import threading
import time
from collections.abc import Mapping
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


class Stillness:
    def __init__(self) -> None:
        self._since: dict[tuple[str, str], float] = {}

    def seconds(self, signatures: Mapping[str, str], now_s: float) -> dict[str, float]:
        """For how long each file has been seen with this signature."""
        self._since = {file: self._since.get(file, now_s) for file in signatures.items()}
        return {path: now_s - since for (path, _), since in self._since.items()}


class Waker(events.FileSystemEventHandler):
    """Sleeps until something changes under a folder."""

    def __init__(self, root: Path) -> None:
        self._root, self._changed = root, threading.Event()
        self._watched: tuple[int, int] | None = None
        self._observer = Observer()
        self._observer.start()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._changed.set()

    def wait(self, timeout_s: float) -> None:
        # With the folder missing or inotify exhausted, the timeout alone paces the listings.
        with contextlib.suppress(OSError):
            status = self._root.stat()
            if self._watched != (status.st_dev, status.st_ino):
                self._watched = (status.st_dev, status.st_ino)
                self._observer.unschedule_all()
                self._observer.schedule(self, str(self._root), recursive=True, event_filter=CHANGES)
                return  # files may have come before the watch began
        if self._changed.wait(timeout_s):
            time.sleep(0.05)  # one listing serves a burst of events
        self._changed.clear()
