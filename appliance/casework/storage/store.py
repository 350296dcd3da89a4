"""Makes, opens and upgrades the data folder. Each process, or web request, has its own `Store`."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from inkstand.casework.storage import audit
from inkstand.casework.storage.database import DATABASE_ERRORS, STORAGE_OR_DAMAGE_ERRORS, Database
from inkstand.casework.storage.errors import StoreError

OLDEST_FORMAT, FORMAT_VERSION = 2, 5
SCHEMA = Path(__file__).with_name("schema")
DATABASE, JOURNAL = "inkstand.sqlite3", "inkstand.sqlite3-wal"
DRAFTS, ORIGINALS, PAGES, INDEX, RESTORING = "drafts", "originals", "pages", "index", "restoring"


def as_text(file_name: str) -> str:
    """A file name that can be stored and shown, even if its bytes are not UTF-8."""
    return os.fsencode(file_name).decode(errors="backslashreplace")


class Store(Database):
    def __init__(self, folder: Path, database: Path | None = None) -> None:
        """`database` is a copy, to be read in place of the folder's own."""
        self.folder = folder
        if lacks_database(folder):  # before SQLite sees it, and deletes the journal as a stray
            _require_nothing_lost(folder)
        if not os.access(folder / DATABASE, os.R_OK):
            raise StoreError(f"There is no readable store in {folder}. Name its folder with --data.")
        try:
            super().__init__(database or folder / DATABASE)
            try:
                self._prepare()
            except BaseException:
                self.close()
                raise
        except DATABASE_ERRORS as error:
            raise StoreError(f"The store in {folder} cannot be opened: {error}.") from error

    def _prepare(self) -> None:
        # With `secure_delete` always on, no page keeps an old copy of what a disposal later erases.
        self.rows("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
        if OLDEST_FORMAT <= self.value("PRAGMA user_version") < FORMAT_VERSION:
            self._upgrade()
        if not (version := self.value("PRAGMA user_version")):
            _require_nothing_lost(self.folder)
        if version != FORMAT_VERSION:
            cause = f"The store in {self.folder} has format {version}; this Inkstand reads format {FORMAT_VERSION}."
            remedy = " Open it once with Inkstand 0.2.0, as `inkstand list` does, and that upgrades it."
            raise StoreError(cause + remedy if version == 1 else cause)

    def _upgrade(self) -> None:
        """All or nothing. Each script leads from the format before it."""
        with self.transaction():
            found = self.value("PRAGMA user_version")
            for version in range(found + 1, FORMAT_VERSION + 1):
                self.rows((SCHEMA / f"{version}.sql").read_text())
            if found < 5 and (run_ids := self.column("SELECT id FROM pairings")):
                bases: list[audit.Row] = [("basis", run_id) for run_id in run_ids]
                audit.record(self, "upgrade", "recorded each comparison's basis", rows=bases)


def create_store(folder: Path) -> None:
    """Leaves an existing store as it is."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (folder / "create.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if lacks_database(folder):
                _require_nothing_lost(folder)
                (folder / DATABASE).touch(0o600)  # SQLite gives its journal files the same permissions
            with Database(folder / DATABASE) as database:
                if not database.value("PRAGMA user_version"):
                    _require_nothing_lost(folder)
                    schema = (SCHEMA / f"{OLDEST_FORMAT}.sql").read_text()
                    database.rows(f"PRAGMA journal_mode = WAL; BEGIN; {schema} COMMIT;")
    except STORAGE_OR_DAMAGE_ERRORS as error:
        raise StoreError(f"The data folder {folder} cannot be used: {error}.") from error


def lacks_database(folder: Path) -> bool:
    """Whether it is missing or empty."""
    try:
        return not (folder / DATABASE).stat().st_size
    except OSError as error:
        return isinstance(error, FileNotFoundError)


def _require_nothing_lost(folder: Path) -> None:
    """A new, empty store in place of a lost one would look healthy."""
    if any(folder.glob(f"{ORIGINALS}/*/*")) or (folder / RESTORING).exists():
        cause = f"{folder} holds a store's files, but its database is missing or empty."
        raise StoreError(f"{cause} Bring it back from a backup with `inkstand restore`.")


def open_copy(database: Path, folder: Path) -> Store:
    """Makes a store in the folder from what `Store.copy_to` wrote, which is only read."""
    (folder / DATABASE).touch(0o600)
    shutil.copyfile(database, folder / DATABASE)
    with Database(folder / DATABASE) as copy:
        copy.rows("PRAGMA journal_mode = WAL")
    return Store(folder)


@contextmanager
def opened_to_read(folder: Path) -> Iterator[Store]:
    """Even on a disk that has become read-only. SQLite must write beside a database, so it then reads a copy."""
    if os.access(folder, os.W_OK) or not os.access(folder / DATABASE, os.R_OK):
        with Store(folder) as store:
            yield store
        return
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copyfile(folder / DATABASE, Path(scratch, DATABASE))
        with suppress(FileNotFoundError):
            shutil.copyfile(folder / JOURNAL, Path(scratch, JOURNAL))
        with Store(folder, copy) as store:
            yield store
