"""A connection to the store's database.

It is APSW's own SQLite: Debian's can lose commits when several processes write and checkpoint (the WAL-reset bug).
"""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, SupportsIndex

import apsw

# What a full or failing disk raises.
STORAGE_ERRORS = (
    OSError,
    apsw.BusyError,
    apsw.CantOpenError,
    apsw.FullError,
    apsw.IOError,
    apsw.PermissionsError,
    apsw.ProtocolError,
    apsw.ReadOnlyError,
)
DATABASE_ERRORS = (apsw.Error, UnicodeDecodeError)
STORAGE_OR_DAMAGE_ERRORS = (OSError, *DATABASE_ERRORS)
WAIT_MS, CHECKPOINT_WAIT_MS = 30_000, 500
# Its value is a list, as JSON.
AMONG = "IN (SELECT value FROM json_each(?))"


class Row(tuple[Any, ...]):
    """Its values are found by place or by name."""

    __slots__ = ()
    places: dict[str, int]

    def keys(self) -> list[str]:
        return list(self.places)

    def __getitem__(self, key: str | SupportsIndex | slice) -> Any:
        return super().__getitem__(self.places[key] if isinstance(key, str) else key)


@functools.cache
def _row_type(columns: tuple[tuple[str, str], ...]) -> type[Row]:
    return type("Row", (Row,), {"__slots__": (), "places": {name: place for place, (name, _) in enumerate(columns)}})


class Database:
    def __init__(self, path: Path) -> None:
        # As a URI, a path can hold bytes that are not UTF-8.
        self._connection = apsw.Connection(path.absolute().as_uri(), apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI)
        self._connection.set_busy_timeout(WAIT_MS)
        # SQLite itself folds the case of ASCII letters alone.
        self._connection.create_scalar_function("folded", _folded, 1, deterministic=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def stream(self, sql: str, *values: Any) -> Iterator[Row]:
        """It keeps a snapshot open until the last row, so do not let it wait on a person."""
        cursor, row_type = self._connection.execute(sql, values), None
        for row in cursor:
            row_type = row_type or _row_type(cursor.get_description())
            yield row_type(row)

    def rows(self, sql: str, *values: object) -> list[Row]:
        """Runs any statements."""
        return list(self.stream(sql, *values))

    def column(self, sql: str, *values: object) -> list[Any]:
        """The first value of each row."""
        return [row[0] for row in self.stream(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        """The first value of the first row, or None."""
        return next(iter(self.column(sql, *values)), None)

    def insert(self, table: str, /, **columns: object) -> int:
        """Returns the new row's id."""
        names, marks = ", ".join(columns), ", ".join("?" * len(columns))
        self.rows(f"INSERT INTO {table} ({names}) VALUES ({marks})", *columns.values())
        return self._connection.last_insert_rowid()

    def copy_to(self, path: Path) -> None:
        """The database as it is at one moment, while writers go on."""
        self.rows("VACUUM INTO CAST(? AS TEXT)", os.fsencode(path))

    def empty_journal(self) -> bool:
        """False if a reader still needs it. Writers wait meanwhile, so this gives up soon."""
        self._connection.set_busy_timeout(CHECKPOINT_WAIT_MS)
        try:
            return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            self._connection.set_busy_timeout(WAIT_MS)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads see one moment, and writers go on."""
        with self._begun("BEGIN"):
            yield

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._begun("BEGIN IMMEDIATE"):
            yield

    @contextmanager
    def _begun(self, begin: str) -> Iterator[None]:
        """Nested uses join the outer one."""
        if self._connection.in_transaction:
            yield
            return
        self.rows(begin)
        try:
            yield
            self.rows("COMMIT")
        finally:
            if self._connection.in_transaction:
                self.rows("ROLLBACK")


def _folded(*values: Any) -> Any:
    (text,) = values
    return text and text.casefold()
