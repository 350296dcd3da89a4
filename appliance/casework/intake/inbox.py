"""What was taken from each path of the inbox. The inbox adds to the tray, and changes no exhibit."""

import functools
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from inkstand.casework import cases, documents
from inkstand.casework.intake import arrivals, later_files
from inkstand.casework.intake.later_files import WHO
from inkstand.casework.queue import jobs
from inkstand.casework.storage import audit
from inkstand.casework.storage.files import Draft, drafted, is_kept, original_path
from inkstand.casework.storage.store import Store, as_text
from inkstand.drivers.folder import Entry, Listing

# Each tablet's account sees only its own folder in this one.
TABLETS = "@tablets"
BLOCK_BYTES = 4096
DISPOSED_OF = "This very file was disposed of with its case. If it is wanted again, upload it."
# Those that had this name, and those whose file has gone and left its inode to this one.
KIN = """
    WITH renamed AS (SELECT document_id FROM inbox_files WHERE gone AND inode = ?)
    SELECT id, sha256, id IN renamed AS was_renamed FROM documents
    WHERE (name = ? OR id IN renamed) AND superseded_by IS NULL AND disposed_at IS NULL AND sha256 NOT NULL
"""


@dataclass(frozen=True)
class Drop:
    """What a path says of its file."""

    arrival: arrivals.Arrival
    case: str | None

    @classmethod
    def at(cls, store: Store, path: str) -> "Drop":
        tablet, parts = None, as_text(path).split("/")
        if parts[0] == TABLETS and parts[2:]:
            _, tablet, *parts = parts
        case = cases.present_name(store, parts[0]) if parts[1:] else None
        if cases.is_disposed(store, case):  # it goes to the tray, and on to some other case
            parts = parts[1:]
        return cls(arrivals.Arrival(WHO, "/".join(parts), tablet), case or None)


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


def count_disposed(store: Store) -> int:
    """Of the files in the inbox, those that are not taken because they were disposed of."""
    query = """SELECT count(*) FROM documents CROSS JOIN inbox_files ON id = document_id
               WHERE disposed_at NOT NULL AND NOT gone"""
    return int(store.value(query))


def receive(store: Store, path: str, entry: Entry, chunks: Iterable[bytes]) -> None:
    with drafted(store, chunks) as draft:
        kin = store.rows(KIN, entry.inode, Drop.at(store, path).arrival.name)
        outgrown = [row["id"] for row in kin if _is_unfinished(original_path(store, row["sha256"]), draft.path)]
        with store.transaction():
            drop = Drop.at(store, path)
            document_id = _taken_before(store, path, draft, drop)
            if is_new := not document_id:
                document_id = _take(store, path, draft, drop)
                if document_id in [row["id"] for row in kin if row["was_renamed"]]:
                    _rename(store, document_id, drop.arrival.name)
            if (earlier_id := _remember(store, path, entry.signature, entry, document_id)) and is_new:
                later_files.note(store, earlier_id, document_id)
            for earlier_id in outgrown:
                later_files.give_way(store, earlier_id, document_id)


def _taken_before(store: Store, path: str, draft: Draft, drop: Drop) -> int:
    """The document that these bytes became, wherever a person has put it since, or 0."""
    from_this_path = "SELECT document_id FROM inbox_history WHERE path = ? AND sha256 = ?"
    if not (document_id := store.value(from_this_path, os.fsencode(path), draft.sha256)):
        tombstone = """SELECT d.id FROM documents d JOIN cases c ON c.id = case_id
                       WHERE sha256 = ? AND c.name = ? AND c.id IN (SELECT id FROM disposals)"""
        return int(store.value(tombstone, draft.sha256, drop.case) or 0)
    if (document := documents.get(store, document_id)) and document.sha256:
        arrivals.keep(store, draft, WHO)
        jobs.retry(store, document_id, WHO)
    return int(document_id)


def _take(store: Store, path: str, draft: Draft, drop: Drop) -> int:
    """Only a case's own folder can ask for bytes again that have been erased."""
    tombstone = "SELECT 1 FROM documents WHERE sha256 = ? AND disposed_at NOT NULL"
    was_erased = store.value(tombstone, draft.sha256) and not is_kept(store, draft.sha256)
    if was_erased and (not drop.case or cases.is_disposed(store, drop.case)):
        document_id = arrivals.record_refusal(store, drop.arrival, None, DISPOSED_OF)
    else:
        document_id = arrivals.record(store, draft, drop.arrival, drop.case)
    store.insert("inbox_history", path=os.fsencode(path), sha256=draft.sha256, document_id=document_id)
    return document_id


def _rename(store: Store, document_id: int, name: str) -> None:
    if (document := documents.get(store, document_id)) and not document.exhibit_id and document.name != name:
        audit.require_sound(store, rows := audit.rows_of("document", [document_id]))
        store.rows("UPDATE documents SET name = ? WHERE id = ?", name, document_id)
        audit.record(store, WHO, "renamed", document_id, rows, **audit.changes(name=(document.name, name)))


def refuse(store: Store, path: str, entry: Entry, cause: str) -> None:
    """Lists a file whose bytes could not be taken as failed, once. With no signature, it is tried again."""
    earlier = "SELECT error FROM inbox_files JOIN documents ON id = document_id WHERE path = ? AND NOT gone"
    if store.value(earlier, os.fsencode(path)) != cause:
        with store.transaction():
            drop = Drop.at(store, path)
            document_id = arrivals.record_refusal(store, drop.arrival, drop.case, cause)
            if earlier_id := _remember(store, path, "", entry, document_id):
                later_files.note(store, earlier_id, document_id)


def _is_unfinished(earlier_path: Path, path: Path) -> bool:
    """Whether the earlier bytes are these: whole, cut short, or with zeros for what had not yet come."""
    try:
        with earlier_path.open("rb") as earlier, path.open("rb") as whole:
            while part := earlier.read(BLOCK_BYTES):
                if len(later := whole.read(len(part))) < len(part) or not later.startswith(part.rstrip(b"\0")):
                    return False
    except FileNotFoundError:
        return False
    return True


def _remember(store: Store, path: str, signature: str, entry: Entry, document_id: int) -> int | None:
    """Returns the other document that the path held, if any. A refusal of its bytes gives way."""
    raw_path = os.fsencode(path)
    held = "SELECT document_id FROM inbox_files WHERE path = ? AND NOT gone AND document_id != ?"
    earlier_id: int | None = store.value(held, raw_path, document_id)
    remember = "REPLACE INTO inbox_files (path, signature, document_id, disk, inode) VALUES (?, ?, ?, ?, ?)"
    store.rows(remember, raw_path, signature, document_id, entry.disk, entry.inode)
    if earlier_id and not store.value("SELECT sha256 FROM documents WHERE id = ?", earlier_id):
        later_files.give_way(store, earlier_id, document_id)
    return earlier_id
