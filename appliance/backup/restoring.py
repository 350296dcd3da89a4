"""Checks a backup, and brings a store or single files back from it. The backup is only read."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from inkstand.backup.folder import Backup, BackupError, copy_whole, sync
from inkstand.backup.making import Progress
from inkstand.casework import cases
from inkstand.casework.queue import jobs
from inkstand.casework.storage import audit
from inkstand.casework.storage.clock import now
from inkstand.casework.storage.database import STORAGE_OR_DAMAGE_ERRORS
from inkstand.casework.storage.errors import StoreError
from inkstand.casework.storage.files import damaged_pictures, kept_hashes, original_place, sha256_of
from inkstand.casework.storage.locks import daemon_lock, files_lock
from inkstand.casework.storage.store import (
    DATABASE,
    INDEX,
    JOURNAL,
    ORIGINALS,
    PAGES,
    RESTORING,
    Store,
    as_text,
    lacks_database,
    open_copy,
)
from inkstand.casework.storage.verifying import Fault, record_faults

# The database leaves first and comes last, so that it is never there without its files.
CONTENTS = DATABASE, JOURNAL, f"{DATABASE}-shm", ORIGINALS, PAGES, INDEX


def backup_faults(backup: Backup, heads: Sequence[str] = (), progress: Progress = iter) -> list[Fault]:
    with tempfile.TemporaryDirectory() as scratch, _writing(Path(scratch)), _database(backup, Path(scratch)) as store:
        faults = list(_faults_of_records(backup, store, heads))
    files = backup.manifest.files
    return faults + [
        _lost(path) for path in progress(list(files)) if sha256_of(backup.file(files[path])) != files[path]
    ]


def restore(backup: Backup, folder: Path, replace: bool, progress: Progress = iter) -> tuple[list[Fault], Path | None]:
    """What could not be brought back, and where the store that was there has been put. Nothing is deleted."""
    with _writing(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with daemon_lock(folder), files_lock(folder):
            if not replace and _holds_casework(folder):
                raise BackupError(f"{folder} holds a store. Add --replace to set it aside, or --repair to mend it.")
            shutil.rmtree(draft := folder / RESTORING, ignore_errors=True)
            draft.mkdir()
            try:
                faults = _bring_back(backup, draft, progress)
                return faults, _exchange(folder, draft)
            finally:
                shutil.rmtree(draft, ignore_errors=True)


def repair(backup: Backup, store: Store, progress: Progress = iter) -> tuple[list[Fault], int]:
    """Puts back damaged or missing originals and pictures. Returns those still wanting, and how many came."""
    with _writing(store.folder), files_lock(store.folder):
        for picture in damaged_pictures(store):
            picture.unlink()
        kept, faults, mended = kept_hashes(store), list[Fault](), list[str]()
        pictures = [path for path in backup.manifest.files if path.startswith(PAGES) and Path(path).name[:64] in kept]
        for path in progress([*map(original_place, sorted(kept)), *pictures]):
            target = store.folder / path
            if target.exists() if path.startswith(PAGES) else sha256_of(target) == target.name:
                continue
            if _copy_back(backup, backup.manifest.files[path] if path.startswith(PAGES) else target.name, target):
                mended.append(path)
            else:
                faults.append(_lost(path))
        if mended:
            sync(store.folder)
            with store.transaction():
                audit.record(store, audit.BACKUP, "put files back", backup=as_text(str(backup.folder)), files=mended)
                for path in mended:
                    jobs.after_mending(store, Path(path).name)
    return faults, len(mended)


def _bring_back(backup: Backup, draft: Path, progress: Progress) -> list[Fault]:
    files = backup.manifest.files
    with _database(backup, draft) as store:
        faults = list(_faults_of_records(backup, store, ()))
        faults += [_lost(path) for path in progress(list(files)) if not _copy_back(backup, files[path], draft / path)]
        audit.record(store, audit.BACKUP, "restored the store", backup=as_text(str(backup.folder)), faults=len(faults))
    sync(draft)
    return faults


def _database(backup: Backup, folder: Path) -> Store:
    """A copy, since opening an earlier format upgrades it."""
    if sha256_of(source := backup.folder / DATABASE) != backup.manifest.database:
        raise BackupError(f"The database in {backup.folder} is damaged or missing. Name another of the dated folders.")
    return open_copy(source, folder)


def _faults_of_records(backup: Backup, store: Store, heads: Sequence[str]) -> Iterator[Fault]:
    yield from record_faults(store, [backup.manifest.head, *heads])
    for sha256 in sorted(kept_hashes(store)):
        if backup.manifest.files.get(path := original_place(sha256)) != sha256:
            yield _lost(path)


def _lost(path: str) -> Fault:
    return {"file": path, "fault": "The backup's copy is damaged or missing."}


def _copy_back(backup: Backup, sha256: str, target: Path) -> bool:
    if sha256_of(source := backup.file(sha256)) != sha256:
        return False
    with source.open("rb") as file:
        copy_whole(file, target)
    target.chmod(0o400)
    return True


def _holds_casework(folder: Path) -> bool:
    """A store that cannot be opened may."""
    with suppress(StoreError, *STORAGE_OR_DAMAGE_ERRORS), Store(folder) as store:
        return cases.has_any(store)
    return not lacks_database(folder)


def _exchange(folder: Path, draft: Path) -> Path | None:
    """Within the folder, since that may be a mount point."""
    aside = None
    if present := [name for name in CONTENTS if (folder / name).exists()]:
        aside = Path(tempfile.mkdtemp(prefix=f"replaced-{now()[:10]}-", dir=folder))
        for name in present:
            (folder / name).rename(aside / name)
    for name in reversed(CONTENTS):
        if (draft / name).exists():
            (draft / name).rename(folder / name)
    sync(folder)
    return aside


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except STORAGE_OR_DAMAGE_ERRORS as error:
        raise BackupError(f"The backup cannot be copied to {folder}: {error}.") from error
