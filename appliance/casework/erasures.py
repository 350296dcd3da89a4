"""Takes off the disk what a disposal has listed, and nothing else. What cannot go at once is tried again."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

from inkstand.casework.storage.files import is_kept, original_path
from inkstand.casework.storage.store import PAGES, Store
from inkstand.drivers.errors import UnreadableFileError
from inkstand.drivers.folder import StillChangingError, erase_if_it_holds

# A document's hash that names no original is damaged, and may once have named the one that is to go.
DAMAGED = "SELECT 1 FROM documents WHERE sha256 NOT IN (SELECT sha256 FROM originals) AND disposed_at IS NULL"
LEFT = {
    "original": "Originals that are not erased yet: {}. Check the disk, and run `inkstand verify`.",
    "inbox file": "Files that Inkstand cannot delete from the inbox: {}. Delete them there.",
    "journal": "Its notes and results are on the disk until another program stops reading the store.",
}


def left(store: Store) -> list[str]:
    """What has still to go, in words."""
    counts = Counter(store.column("SELECT kind FROM erasures"))
    return [words.format(counts[kind]) for kind, words in LEFT.items() if counts[kind]]


def carry_out(store: Store, inbox: Path) -> None:
    """Call it under `files_lock`."""
    may_erase_originals = not store.value(DAMAGED)
    for id_, kind, sha256, path in store.rows("SELECT id, kind, sha256, path FROM erasures ORDER BY kind = 'journal'"):
        with suppress(OSError, UnreadableFileError):
            if kind == "original":
                is_done = may_erase_originals and _erase_original(store, sha256)
            else:
                is_done = store.empty_journal() if kind == "journal" else _erase_drop(store, inbox, path, sha256)
            if is_done:
                store.rows("DELETE FROM erasures WHERE id = ?", id_)


def _erase_original(store: Store, sha256: str) -> bool:
    """Unless another case holds it, or it has come in again."""
    with store.transaction():
        if not is_kept(store, sha256):
            for file in (*(store.folder / PAGES / sha256[:2]).glob(f"{sha256}-*"), original_path(store, sha256)):
                file.unlink(missing_ok=True)
    return True


def _erase_drop(store: Store, inbox: Path, path: bytes, sha256: str) -> bool:
    """A file that seems absent may be on a share that is away, so the watcher must have seen it go."""
    try:
        if erase_if_it_holds(inbox, os.fsdecode(path), sha256):
            store.rows("DELETE FROM inbox_files WHERE path = ?", path)
    except StillChangingError:
        return not store.value("SELECT 1 FROM inbox_files WHERE path = ? AND NOT gone", path)
    return True
