"""The analysis queue: at most one job for each document."""

import os
import time
from contextlib import suppress

from inkstand.casework.queue.wakeups import wake
from inkstand.casework.storage import audit
from inkstand.casework.storage.clock import now
from inkstand.casework.storage.store import Store
from inkstand.models import model_version

# Two crashes are the file's doing. A kill from outside seldom is, but the kernel kills for want of memory too.
KILL, CRASH, FAILS_AT = 1, 4, 8
CRASHED = "The analysis kept crashing, or running out of time or memory. Try again, or save the file in another format."
EXPECTED, LONGEST_EXPECTED_S = "work.expected", 120


def enqueue(store: Store, document_id: int) -> None:
    queued = """UPDATE documents SET state = 'queued', error = NULL, dismissed_at = NULL
                WHERE id = ? AND disposed_at IS NULL RETURNING id"""
    if store.value(queued, document_id):
        again = "ON CONFLICT DO UPDATE SET asked = asked + 1, crashes = 0"
        store.rows(f"INSERT INTO jobs (document_id) VALUES (?) {again}", document_id)
        wake(store.folder, "supervisor")


def enqueue_outdated(store: Store) -> None:
    """Results from other models are not comparable with new ones. Their runs stay."""
    query = """SELECT DISTINCT p.document_id FROM pages p JOIN runs r ON r.id = run_id
               JOIN documents d ON d.id = p.document_id
               WHERE model_version != ? AND state = 'done' AND disposed_at IS NULL"""
    with store.transaction():
        for (document_id,) in store.rows(query, model_version()):
            enqueue(store, document_id)


def claim(store: Store, worker: str) -> int | None:
    """First corrections, for which an examiner is waiting; then new documents; then what other models analysed.

    A worker that still holds a job, because it was corrected meanwhile or could not be stored, gets that again.
    """
    if held := store.value("SELECT document_id FROM jobs WHERE worker = ?", worker):
        return int(held)
    if not store.value("SELECT 1 FROM jobs WHERE worker IS NULL"):  # an idle worker takes no write lock
        return None
    document_id: int | None = store.value(
        """UPDATE jobs SET worker = ? WHERE document_id = (
               SELECT document_id FROM jobs j WHERE worker IS NULL
               ORDER BY ifnull((
                   SELECT iif(model_version = ?, 0, 2) FROM pages p JOIN runs r ON r.id = run_id
                   WHERE p.document_id = j.document_id
               ), 1), document_id LIMIT 1
           ) RETURNING document_id""",
        *(worker, model_version()),
    )
    return document_id


def times_asked(store: Store, document_id: int) -> int | None:
    """If this changes during an analysis, the job must stay in the queue, however that analysis ends."""
    asked: int | None = store.value("SELECT asked FROM jobs WHERE document_id = ?", document_id)
    return asked


def finish(store: Store, document_id: int) -> None:
    store.rows("DELETE FROM jobs WHERE document_id = ?", document_id)
    store.rows("UPDATE documents SET state = 'done' WHERE id = ?", document_id)


def fail(store: Store, document_id: int, cause: str) -> None:
    with store.transaction():
        store.rows("DELETE FROM jobs WHERE document_id = ?", document_id)
        store.rows("UPDATE documents SET state = 'failed', error = ? WHERE id = ?", cause, document_id)
        audit.record(store, "analysis", "failed", document_id, cause=cause)


def retry(store: Store, document_id: int, who: str) -> None:
    with store.transaction():
        if store.value("SELECT 1 FROM documents WHERE id = ? AND state = 'failed' AND sha256 NOT NULL", document_id):
            enqueue(store, document_id)
            audit.record(store, who, "tried again", document_id)


def after_mending(store: Store, sha256: str) -> None:
    """Whatever failed while this original was damaged is analysed again."""
    for document_id in store.column("SELECT id FROM documents WHERE sha256 = ? AND state != 'done'", sha256):
        enqueue(store, document_id)


def dismiss(store: Store, document_id: int, who: str) -> None:
    """Takes a failure off the status page. The document stays."""
    with store.transaction():
        dismissed = """UPDATE documents SET dismissed_at = ? WHERE id = ? AND state = 'failed' AND dismissed_at IS NULL
                       RETURNING id"""
        if store.value(dismissed, now(), document_id):
            audit.record(store, who, "dismissed a failure", document_id)


def release(store: Store) -> None:
    store.rows("UPDATE jobs SET worker = NULL")


def release_after_crash(store: Store, worker: str | None, weight: int) -> int:
    """Returns how many jobs were held."""
    with store.transaction():
        counted = """UPDATE jobs SET worker = NULL, crashes = crashes + ? WHERE worker = ifnull(?, worker)
                     RETURNING document_id, crashes"""
        for document_id, crashes in (held := store.rows(counted, weight, worker)):
            if crashes >= FAILS_AT:
                fail(store, document_id, CRASHED)
    return len(held)


def has_work_for(store: Store, worker: str, number: int) -> bool:
    """The second worker is needed from the second job on."""
    query = """SELECT 1 FROM jobs WHERE worker = ?
               UNION ALL SELECT 1 FROM (SELECT 1 FROM jobs LIMIT 1 OFFSET ?) JOIN jobs ON worker IS NULL LIMIT 1"""
    return bool(store.value(query, worker, number - 1))


def expect(store: Store, within_s: float = 10) -> None:
    """Has a worker started ahead of its job. The time of a file says until when, since that waits on no lock."""
    if _expected_for_s(store) < within_s - 1:
        with suppress(OSError):
            (marker := store.folder / EXPECTED).touch()
            os.utime(marker, (until := time.time() + within_s, until))
        wake(store.folder, "supervisor")


def is_expected(store: Store) -> bool:
    return _expected_for_s(store) > 0


def _expected_for_s(store: Store) -> float:
    try:
        left_s = (store.folder / EXPECTED).stat().st_mtime - time.time()
    except OSError:
        return 0
    return left_s if left_s <= LONGEST_EXPECTED_S else 0  # the clock has been set back


def counts(store: Store) -> tuple[int, int]:
    """How many documents are waiting, and how many are being analysed."""
    waiting, running = store.rows("SELECT count(*) - count(worker), count(worker) FROM jobs")[0]
    return waiting, running
