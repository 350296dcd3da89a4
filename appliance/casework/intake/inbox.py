"""What was taken from each path of the inbox, and which documents are earlier versions of which."""

import functools
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from inkstand.casework import cases
from inkstand.casework.intake import arrivals
from inkstand.casework.storage import audit
from inkstand.casework.storage.files import Draft, drafted, original_path
from inkstand.casework.storage.store import Store, as_text
from inkstand.drivers.folder import CHUNK_BYTES, Entry, Listing

WHO = "folder"
STILL_HELD = """SELECT 1 FROM inbox_files WHERE document_id = ? AND NOT gone
                UNION SELECT 1 FROM arrivals WHERE document_id = ? AND source != 'folder'"""
ASSIGNED_CASE = """SELECT c.name FROM inbox_files JOIN documents d ON d.id = document_id JOIN cases c ON c.id = case_id
                   WHERE path = ? AND NOT gone"""
# Those that had this name, and those whose file has gone and left its inode to this one.
KIN = """
    WITH renamed AS (SELECT document_id FROM inbox_files WHERE gone AND inode = ?)
    SELECT id, sha256, case_id IS NULL AS in_tray, id IN renamed AS was_renamed FROM documents
    WHERE (name = ? OR id IN renamed) AND superseded_by IS NULL AND disposed_at IS NULL AND sha256 NOT NULL
"""


@dataclass(frozen=True)
class Survey:
    """`away` are empty folders that held files on another disk, as the mount point of a share does."""

    new: dict[str, Entry]
    away: set[str]


def survey(store: Store, listing: Listing) -> Survey:
    """A file counts as deleted only if its folder was listed, and is not away."""

    @functools.cache
    def is_empty(folder: str) -> bool:
        return not any(path.startswith(folder) for path in listing.files)

    new, away, changes = dict(listing.files), set(), list[tuple[str | None, bool, bytes]]()
    for raw_path, signature, disk in store.rows("SELECT path, signature, disk FROM inbox_files WHERE NOT gone"):
        if entry := listing.files.get(path := os.fsdecode(raw_path)):
            if entry.signature == signature:
                del new[path]
            changes += [(entry.disk, False, raw_path)] if entry.disk != disk else []
        elif listed := listing.disks[folder := listing.nearest_folder(path)]:
            if disk in (listed, None) or not is_empty(folder):
                changes.append((disk, True, raw_path))
            else:
                away.add(folder)
    if changes:
        with store.transaction():
            for change in changes:
                store.rows("UPDATE inbox_files SET disk = ?, gone = ? WHERE path = ?", *change)
    return Survey(new, away)


def forget_gone(store: Store) -> None:
    """A later file under one of these names is another exhibit, not a new version."""
    if store.value("SELECT 1 FROM inbox_files WHERE gone"):
        store.rows("DELETE FROM inbox_files WHERE gone")


def receive(store: Store, path: str, entry: Entry, chunks: Iterable[bytes]) -> None:
    # A file outside any case's folder stays in the case that someone has since put it in.
    name, case = as_text(path), _case_of(store, path) or store.value(ASSIGNED_CASE, os.fsencode(path))
    with drafted(store, chunks) as draft:
        kin = store.rows(KIN, entry.inode, name)
        outgrown = [row["id"] for row in kin if _is_outgrown(store, row["sha256"], row["in_tray"], draft)]
        with store.transaction():
            document_id = arrivals.record(store, draft, arrivals.Arrival(WHO, name), case)
            if document_id in [row["id"] for row in kin if row["was_renamed"]]:
                store.rows("UPDATE documents SET name = ? WHERE id = ?", name, document_id)
                audit.record(store, WHO, "renamed", document_id, [("document", document_id)], name=name)
            _remember(store, path, entry.signature, entry, document_id, outgrown)


def refuse(store: Store, path: str, entry: Entry, cause: str) -> None:
    """Lists a file whose bytes could not be taken as failed, once. With no signature, it is tried again."""
    earlier = "SELECT error FROM inbox_files JOIN documents ON id = document_id WHERE path = ? AND NOT gone"
    if store.value(earlier, os.fsencode(path)) != cause:
        with store.transaction():
            document_id = arrivals.record_refusal(
                store, arrivals.Arrival(WHO, as_text(path)), _case_of(store, path), cause
            )
            _remember(store, path, "", entry, document_id, [])


def _case_of(store: Store, path: str) -> str | None:
    return cases.case_name(store, as_text(path.split("/")[0])) if "/" in path else None


def _is_outgrown(store: Store, sha256: str, in_tray: bool, draft: Draft) -> bool:
    if sha256 == draft.sha256:
        return in_tray  # a whole document that is moved out of one case's folder stays in that case
    return _is_unfinished(original_path(store, sha256), draft.path)


def _is_unfinished(earlier_path: Path, path: Path) -> bool:
    """Whether the earlier bytes are these, but cut short or with zeros for what had not yet come."""
    try:
        with earlier_path.open("rb") as earlier, path.open("rb") as whole:
            while part := earlier.read(CHUNK_BYTES):
                if len(later := whole.read(len(part))) < len(part) or int.from_bytes(part) & ~int.from_bytes(later):
                    return False
    except FileNotFoundError:
        return False
    return True


def _remember(store: Store, path: str, signature: str, entry: Entry, document_id: int, outgrown: list[int]) -> None:
    """The path's earlier content is superseded, unless it also came in some other way."""
    raw_path = os.fsencode(path)
    replaced = store.rows("SELECT document_id FROM inbox_files WHERE path = ? AND NOT gone", raw_path)
    remember = "REPLACE INTO inbox_files (path, signature, document_id, disk, inode) VALUES (?, ?, ?, ?, ?)"
    store.rows(remember, raw_path, signature, document_id, entry.disk, entry.inode)
    for earlier in sorted({*outgrown, *(row["document_id"] for row in replaced)} - {document_id}):
        if not store.value(STILL_HELD, earlier, earlier):
            arrivals.supersede(store, earlier, document_id, WHO)
