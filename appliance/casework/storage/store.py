"""Opens the data folder and its SQLite database. Each process, or web request, has its own `Store`."""

import fcntl
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from inkstand.drivers.errors import RefusalError

OLDEST_FORMAT, FORMAT_VERSION = 2, 4
SCHEMA = Path(__file__).with_name("schema")
DATABASE = "inkstand.sqlite3"
# What a full or failing disk raises.
STORAGE_ERRORS = (OSError, sqlite3.OperationalError)
# The same, and what a damaged database raises.
STORAGE_OR_DAMAGE_ERRORS = (OSError, sqlite3.DatabaseError)


class StoreError(RefusalError):
    pass


def as_text(file_name: str) -> str:
    """A file name that can be stored and shown, even if its bytes are not UTF-8."""
    return os.fsencode(file_name).decode(errors="backslashreplace")


def create_store(folder: Path) -> None:
    """Leaves an existing store as it is."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (folder / "create.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            # SQLite gives its journal files the database's own permissions.
            os.close(os.open(folder / DATABASE, os.O_CREAT | os.O_RDWR, 0o600))
            connection = sqlite3.connect(folder / DATABASE)
            if not connection.execute("PRAGMA user_version").fetchone()[0]:
                schema = (SCHEMA / f"{OLDEST_FORMAT}.sql").read_text()
                connection.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {schema} COMMIT;")
            connection.close()
    except STORAGE_OR_DAMAGE_ERRORS as error:
        raise StoreError(f"The data folder {folder} cannot be used: {error}.") from error


def open_copy(database: Path, folder: Path) -> "Store":
    """Makes a store in the folder from what `Store.copy_to` wrote, which is only read."""
    (folder / DATABASE).touch(0o600)
    shutil.copyfile(database, folder / DATABASE)
    with closing(sqlite3.connect(folder / DATABASE)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    return Store(folder)


class Store:
    def __init__(self, folder: Path) -> None:
        if not os.access(folder / DATABASE, os.R_OK):
            raise StoreError(f"There is no readable store in {folder}. Name its folder with --data.")
        self.folder = folder
        self._connection = sqlite3.connect(folder / DATABASE, timeout=30, isolation_level=None)
        self._connection.row_factory = sqlite3.Row
        # SQLite itself folds the case of ASCII letters alone.
        self._connection.create_function("folded", 1, lambda text: text and text.casefold(), deterministic=True)
        try:
            self._connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")
            if OLDEST_FORMAT <= self.value("PRAGMA user_version") < FORMAT_VERSION:
                self._upgrade()
            version = self.value("PRAGMA user_version")
        except sqlite3.DatabaseError as error:
            self.close()
            raise StoreError(f"The store in {folder} cannot be opened: {error}.") from error
        if version != FORMAT_VERSION:
            self.close()
            cause = f"The store in {folder} has format {version}; this Inkstand reads format {FORMAT_VERSION}."
            remedy = " Open it once with Inkstand 0.2.0, as `inkstand list` does, and that upgrades it."
            raise StoreError(cause + remedy if version == 1 else cause)

    def _upgrade(self) -> None:
        """All or nothing. Each script leads from the format before it."""
        with self.transaction():
            found = self.value("PRAGMA user_version")
            for version in range(found + 1, FORMAT_VERSION + 1):
                statement = ""
                for line in (SCHEMA / f"{version}.sql").read_text().splitlines(keepends=True):
                    if sqlite3.complete_statement(statement := statement + line):  # `executescript` would commit
                        self.rows(statement)
                        statement = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Runs any statement."""
        return self._connection.execute(sql, values).fetchall()

    def insert(self, table: str, /, **columns: object) -> int:
        """Returns the new row's id."""
        statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        return self._connection.execute(statement, tuple(columns.values())).lastrowid or 0

    def copy_to(self, folder: Path) -> None:
        """The database as it is at one moment, while writers go on."""
        self.rows("VACUUM INTO CAST(? AS TEXT)", os.fsencode(folder / DATABASE))

    def stream(self, sql: str, *values: object) -> Iterator[sqlite3.Row]:
        return self._connection.execute(sql, values)

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads see one moment, and writers go on."""
        self._connection.execute("BEGIN")
        with self._connection:
            yield

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Nested uses join the outer one."""
        if self._connection.in_transaction:
            yield
            return
        self._connection.execute("BEGIN IMMEDIATE")
        with self._connection:
            yield
