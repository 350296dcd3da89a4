"""Checks a store against itself: the database, the audit log, the rows that it seals, and the files."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

from inkstand.casework.storage import audit
from inkstand.casework.storage.database import DATABASE_ERRORS
from inkstand.casework.storage.errors import StoreError
from inkstand.casework.storage.files import damaged_pictures, kept_hashes, open_original
from inkstand.casework.storage.store import Store

Fault: TypeAlias = dict[str, str]


def faults(store: Store, heads: Sequence[str] = ()) -> Iterator[Fault]:
    yield from record_faults(store, heads)
    with suppress(*DATABASE_ERRORS):  # reported above
        for sha256 in sorted(kept_hashes(store)):
            try:
                open_original(store, sha256).close()
            except StoreError as error:
                yield {"sha256": sha256, "fault": str(error)}
    for picture in damaged_pictures(store):
        remedy = "It is made again from its original when it is next needed, or by `inkstand restore --repair`."
        yield {"file": picture.name, "fault": f"This picture is damaged, or is of another page. {remedy}"}


def record_faults(store: Store, heads: Sequence[str] = ()) -> Iterator[Fault]:
    """Each of `heads` is a hash that the log once ended in. Only one kept elsewhere shows a log that was made anew."""
    try:
        with store.snapshot():
            findings = [finding for (finding,) in store.rows("PRAGMA integrity_check") if finding != "ok"]
            yield from ({"fault": f"The database is damaged: {finding}"} for finding in findings)
            seals: dict[str, str] = {}
            yield from _log_faults(store, set(heads), seals)
            rows = ((f"{kind} {row['id']}", row) for kind, query in audit.SEALED.items() for row in store.stream(query))
            yield from seal_faults(rows, seals)
    except DATABASE_ERRORS as error:
        yield {"fault": f"The database is damaged: {error}"}


def _log_faults(store: Store, unseen_heads: set[str], seals: dict[str, str]) -> Iterator[Fault]:
    last_id, last_hash, sound = 0, audit.START, True
    unseen_heads.discard(last_hash)
    for entry in audit.entries(store):
        if entry.id != last_id + 1:
            sound = False
            yield {"fault": f"The audit log lacks the entries between {last_id} and {entry.id}."}
        elif entry.hash != audit.chained(last_hash, entry.digest):
            sound = False
            yield {"fault": f"Entry {entry.id} of the audit log, or the hash before it, has been edited."}
        if sound:
            unseen_heads.discard(entry.hash)
        with suppress(ValueError, TypeError, AttributeError):  # an edited entry, which is reported above
            seals.update(json.loads(entry.details).get("seals", {}))
        last_id, last_hash = entry.id, entry.hash
    yield from head_faults(unseen_heads)


def head_faults(unseen_heads: set[str]) -> Iterator[Fault]:
    for head in sorted(unseen_heads):
        yield {"head": head, "fault": "The audit log does not lead to this hash: it was shortened or rewritten."}


def seal_faults(rows: Iterable[tuple[str, Iterable[object]]], seals: dict[str, str]) -> Iterator[Fault]:
    for name, values in rows:
        if (seal := seals.pop(name, None)) is None:
            yield {"record": name, "fault": "It is not in the audit log: it was added, or the log was shortened."}
        elif seal != audit.digest_of(values):
            yield {"record": name, "fault": "It has changed since the audit log recorded it."}
    yield from ({"record": name, "fault": "It is in the audit log, but has been removed."} for name in seals)
