"""The watched folder. Nothing here changes or deletes anything in it.

Events are only a wake-up, and a fresh listing is the truth: inotify misses writes to a network mount, and
stops without notice when the folder is replaced.
"""

import contextlib
import os
import stat
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from drivers.errors import UnreadableFileError
from drivers.limits import MAX_FILE_BYTES, require_within

TEMPORARY_STARTS = (".", "~$", "~syncthing~")
TEMPORARY_ENDS = (".tmp", ".part", ".partial", ".filepart", ".crdownload", "~")
SIDECARS = ("thumbs.db", "desktop.ini")
CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


@dataclass(frozen=True)
class Listing:
    """Each file's signature by relative path, and the causes for folders that could not be listed."""

    signatures: dict[str, str]
    faults: list[str]


def _signature(status: os.stat_result) -> str:
    # The change time catches a copy that sets the size and the modification time before the content.
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def list_folder(root: Path) -> Listing:
    listing, folders = Listing({}, []), [""]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(root / folder) as entries:
                for entry in entries:
                    name = entry.name.lower()
                    if name.startswith(TEMPORARY_STARTS) or name.endswith(TEMPORARY_ENDS) or name in SIDECARS:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(f"{folder}{entry.name}/")
                    else:
                        listing.signatures[folder + entry.name] = _signature(entry.stat(follow_symlinks=False))
        except OSError as error:
            listing.faults.append(f"{root / folder}: {error.strerror}")
    return listing


def read_unchanged(path: Path, signature: str) -> bytes | None:
    """None if the file has changed or gone since it was listed."""
    try:
        if not stat.S_ISREG(path.lstat().st_mode):
            raise UnreadableFileError("This is a link or a special file, and is not followed. Drop the file itself.")
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK)) as file:
            require_within(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES, "bytes in a file")
            data = file.read()
            return data if _signature(os.fstat(file.fileno())) == signature else None
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UnreadableFileError(f"The file cannot be opened: {error.strerror}. It will be tried again.") from error


class Settling:
    """Decides when a file has stopped changing."""

    def __init__(self, settle_s: float) -> None:
        self._settle_s = settle_s
        self._since: dict[tuple[str, str], float] = {}

    def settled(self, signatures: dict[str, str], now_s: float) -> list[str]:
        self._since = {file: self._since.get(file, now_s) for file in signatures.items()}
        return sorted(path for (path, _), since in self._since.items() if now_s - since >= self._settle_s)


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
            time.sleep(0.1)  # one listing serves a burst of events
        self._changed.clear()
