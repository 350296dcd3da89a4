"""The files of a store: originals under their SHA-256, and the pictures of their pages."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from appliance.casework.store import Store, StoreError


def original_path(store: Store, sha256: str) -> Path:
    return store.folder / "originals" / sha256[:2] / sha256


def picture_path(store: Store, sha256: str, page: int, kind: str) -> Path:
    return store.folder / "pages" / sha256[:2] / f"{sha256}-{page}-{kind}.png"


def write_whole(path: Path, data: bytes) -> None:
    """After a power cut the file is either complete or absent. It is read-only, and private to this user."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as scratch:
        with (draft := Path(scratch, "draft")).open("wb") as file:
            file.write(data)
            file.flush()
            os.fchmod(file.fileno(), 0o400)
            os.fsync(file.fileno())
        draft.replace(path)
    for folder in path.parents[:3]:  # these may be new as well
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def keep_original(store: Store, sha256: str, data: bytes) -> None:
    if not (path := original_path(store, sha256)).exists():
        write_whole(path, data)


def read_original(store: Store, sha256: str) -> bytes:
    """Checked against its hash, so that nothing is measured on, or handed out as, altered evidence."""
    try:
        data = original_path(store, sha256).read_bytes()
    except OSError as error:
        raise StoreError(f"The stored original cannot be read ({error.strerror}). Restore it from a backup.") from error
    if hashlib.sha256(data).hexdigest() != sha256:
        raise StoreError("The stored original no longer matches its SHA-256. Restore it from a backup.")
    return data


def faults(store: Store) -> Iterator[dict[str, str]]:
    for (finding,) in store.rows("PRAGMA integrity_check"):
        if finding != "ok":
            yield {"fault": f"The database is damaged: {finding}"}
    for (sha256,) in store.rows("SELECT sha256 FROM originals"):
        try:
            read_original(store, sha256)
        except StoreError as error:
            yield {"sha256": sha256, "fault": str(error)}
