"""Work of which only one piece may run at a time. The kernel frees a lock when its holder ends."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from inkstand.drivers.errors import RefusalError


class BusyError(RefusalError):
    pass


@contextmanager
def locked(path: Path, if_busy: str) -> Iterator[None]:
    """`path` is a folder, or a file that is made for the purpose."""
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_WRONLY | os.O_CREAT, 0o666)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise BusyError(if_busy) from error
        yield
    finally:
        os.close(descriptor)


def daemon_lock(data_folder: Path) -> AbstractContextManager[None]:
    """Only one supervisor, and so one owner of the scanner, runs on a store."""
    return locked(data_folder / "daemon.lock", f"Inkstand is already running on {data_folder}. Stop it first.")


def files_lock(data_folder: Path) -> AbstractContextManager[None]:
    """No file goes while a backup counts on it. The folder itself is locked, which a read-only disk allows."""
    return locked(data_folder, "A backup, restore or disposal is under way. Try again when it ends.")
