"""Lists and reads the watched folder. Only a case's disposal deletes anything in it."""

import hashlib
import os
import re
import stat
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import msgspec

from inkstand.drivers.errors import UnreadableFileError
from inkstand.drivers.limits import MAX_FILE_BYTES, require_within
from inkstand.drivers.tails import tail_of

IGNORED_FOLDER = re.compile(
    r"\..*|__macosx|@eadir|[#@$]recycle(\.bin)?|system volume information|lost\+found"
    r"|.*\.(download|thumbnails|highlights|textconversion)",
    re.IGNORECASE | re.DOTALL,
)
TEMPORARY = r"(\.|~\$|~syncthing~).*|.*(~|\.(tmp|temp|part|partial|filepart|crdownload|download|swp|lock|!sync))"
# Of Windows and macOS, of photo and checksum tools, and of a reMarkable's own folder.
SIDECAR = (
    r"(eh)?thumbs\.db|desktop\.ini|icon\r|.*(zone\.identifier|-metadata\.json)"
    r"|.*\.(xmp|aae|md5|sha1|sha256|metadata|content|pagedata|local)"
)
IGNORED_FILE = re.compile(f"{TEMPORARY}|{SIDECAR}", re.IGNORECASE | re.DOTALL)
CHUNK_BYTES, TAIL_BYTES = 1 << 20, 4096
OUTSIDE = "This is a link that leads out of the inbox, and is not followed. Drop the file itself."
NOT_A_FILE = "This is a special file or a link to a folder, and is not read. Drop the files themselves."


class StillChangingError(Exception):
    """The file has changed or gone since it was listed."""


class Entry(msgspec.Struct, frozen=True):
    """`disk` and `inode` stay the same when the file is renamed."""

    size_bytes: int
    modified_ns: int
    changed_ns: int
    disk: str
    inode: str

    @classmethod
    def of(cls, status: os.stat_result) -> "Entry":
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns, str(status.st_dev), str(status.st_ino))

    @property
    def signature(self) -> str:
        """The change time catches a copy that sets the size and the modification time before the content."""
        return f"{self.size_bytes} {self.modified_ns} {self.changed_ns}"


@dataclass
class Listing:
    """By relative path: the files, and the disk of each folder that could be listed, or else None."""

    files: dict[str, Entry] = field(default_factory=dict)
    disks: dict[str, str | None] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    ignored: int = 0

    def nearest_folder(self, path: str) -> str:
        folders = (path[: slash.end()] for slash in reversed(list(re.finditer("/", path))))
        return next((folder for folder in folders if folder in self.disks), "")


def list_folder(root: Path, known: Container[str] = ()) -> Listing:
    """`known` are files of an earlier listing, whose names need not be judged again."""
    listing, folders = Listing(), [""]
    while folders:
        listing.disks[folder := folders.pop()] = None
        try:
            with _scanned(root / folder) as entries:
                for entry in entries:
                    path = folder + entry.name
                    if entry.is_dir(follow_symlinks=False):
                        if IGNORED_FOLDER.fullmatch(entry.name):
                            listing.ignored += 1
                        else:
                            folders.append(f"{path}/")
                    elif path not in known and IGNORED_FILE.fullmatch(entry.name):
                        listing.ignored += 1
                    elif status := _status(entry, root, folder):
                        listing.files[path] = Entry.of(status)
            listing.disks[folder] = str((root / folder).stat().st_dev)
        except OSError as error:
            if not (folder and isinstance(error, FileNotFoundError)):  # a sub-folder may be renamed meanwhile
                listing.faults.append(f"{root / folder}: {error.strerror}")
    return listing


@contextmanager
def _scanned(folder: Path) -> Iterator[Iterator[os.DirEntry[str]]]:
    """Through a descriptor, so that the kernel need not walk the whole path again for each file."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with os.scandir(descriptor) as entries:
            yield entries
    finally:
        os.close(descriptor)


def _status(entry: os.DirEntry[str], root: Path, folder: str) -> os.stat_result | None:
    if entry.is_symlink() and Path(os.path.realpath(root / folder / entry.name)).is_relative_to(os.path.realpath(root)):
        with suppress(OSError):
            return entry.stat()
    try:
        return entry.stat(follow_symlinks=False)
    except FileNotFoundError:
        return None


def read_unchanged(root: Path, path: str, listed: Entry) -> Iterator[bytes]:
    """The file, in chunks. Raises `StillChangingError` after the last if they may not be one version of it."""
    with _opened(root, path) as file:
        for _ in range(0, listed.size_bytes, CHUNK_BYTES):
            yield file.read(CHUNK_BYTES)
        if file.tell() != listed.size_bytes or Entry.of(os.fstat(file.fileno())).signature != listed.signature:
            raise StillChangingError


def erase_if_it_holds(root: Path, path: str, sha256: str) -> bool:
    """False if the file holds something else. Raises `StillChangingError` if it is not there, or is being written."""
    with _opened(root, path) as file:
        before = Entry.of(os.fstat(file.fileno()))
        if not os.access((root / path).parent, os.W_OK):
            raise UnreadableFileError("Its folder cannot be written.")
        if hashlib.file_digest(file, "sha256").hexdigest() != sha256:  # type: ignore[call-overload]
            return False
        if Entry.of((root / path).stat()) != before:
            raise StillChangingError
        (root / path).unlink()
    return True


def looks_unfilled(root: Path, path: str) -> bool:
    """Windows gives a file its full size before it copies the content."""
    with _opened(root, path) as file:
        return not any(tail_of(file, TAIL_BYTES))


@contextmanager
def _opened(root: Path, path: str) -> Iterator[BinaryIO]:
    """The kernel says where the open file really is, so a link that is swapped in meanwhile leads nowhere."""
    try:
        with _held(root / path) as held:
            if not held.readlink().is_relative_to(root.resolve()):
                raise UnreadableFileError(OUTSIDE)
            if not stat.S_ISREG((status := held.stat()).st_mode):
                raise UnreadableFileError(NOT_A_FILE)
            require_within(status.st_size, MAX_FILE_BYTES, "bytes in a file")
            with held.open("rb") as file:
                yield file
    except FileNotFoundError as error:
        if (root / path).is_symlink():
            raise UnreadableFileError("This is a link to nothing. Drop the file itself.") from error
        raise StillChangingError from error
    except OSError as error:
        remedy = "Close it in other programs and check its permissions; it is tried again by itself."
        raise UnreadableFileError(f"The file cannot be read: {error.strerror}. {remedy}") from error


@contextmanager
def _held(path: Path) -> Iterator[Path]:
    descriptor = os.open(path, os.O_PATH)  # this does not open a device or wait on a pipe
    try:
        yield Path(f"/proc/self/fd/{descriptor}")
    finally:
        os.close(descriptor)
