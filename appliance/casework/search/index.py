"""The search index: a memory-mapped row for each analysis run. It is made again from the runs if it is lost."""

import fcntl
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from inkstand.analysis.geometry import Floats, in_steps
from inkstand.analysis.results import Analysis
from inkstand.analysis.writer.lda import VECTOR
from inkstand.analysis.writer.score import Hands, LineVectors, score_of
from inkstand.casework import runs
from inkstand.casework.storage.files import drafted
from inkstand.casework.storage.store import INDEX, Store
from inkstand.models import WRITER_MEMBERS, model_version

ROW = np.dtype([("run", "<i8"), ("commonness", "<f4"), ("step", "<f4"), ("direction", "i1", WRITER_MEMBERS * VECTOR)])
# As floats, this many stay in the processor's cache.
ROWS_AT_ONCE = 128
RUNS_AT_ONCE = 20


def row_of(run_id: int, analysis: Analysis) -> bytes:
    """A page with no writing scores minus infinity."""
    hand = LineVectors.of([analysis]).hand
    step, direction = in_steps(hand.directions[0])
    return np.array((run_id, hand.commonness[0] if analysis.profile else np.inf, step, direction), ROW).tobytes()


def index_path(store: Store) -> Path:
    return store.folder / INDEX / f"{model_version()}.rows"


def catch_up(store: Store) -> None:
    with _current(store):
        pass


def forget(store: Store, run_ids: Sequence[int]) -> None:
    """Takes these runs' profiles off the disk, with the indexes of other models."""
    for path in index_path(store).parent.glob("*.rows"):
        if path != index_path(store):
            path.unlink()
    with _current(store) as file:
        rows = _rows_in(file)
        if (forgotten := np.isin(rows["run"], run_ids)).any():
            with drafted(store, [rows[~forgotten].tobytes()]) as draft:
                draft.path.chmod(0o600)
                draft.publish(index_path(store))


def _rows_in(file: BinaryIO) -> NDArray[np.void]:
    return np.memmap(file, ROW, "r") if file.tell() else np.zeros(0, ROW)


def scores(store: Store, hand: Hands) -> tuple[NDArray[np.int64], Floats]:
    """Each run of the current models in order, and its score against the hand."""
    with _current(store) as file:
        rows = _rows_in(file)
        directions, products = np.asarray(rows["direction"]), np.empty(len(rows), np.float32)
        for first in range(0, len(rows), ROWS_AT_ONCE):
            part = slice(first, first + ROWS_AT_ONCE)
            products[part] = directions[part].astype(np.float32) @ hand.directions[0]
        cosines = products * rows["step"]
        return np.array(rows["run"]), score_of(cosines, rows["commonness"], hand.commonness)


@contextmanager
def _current(store: Store) -> Iterator[BinaryIO]:
    """Locked, and positioned at its end."""
    (path := index_path(store)).parent.mkdir(exist_ok=True)
    with os.fdopen(os.open(path, os.O_CREAT | os.O_RDWR, 0o600), "r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        last_id = _last_sound_run(store, file)
        if file.tell() < os.fstat(file.fileno()).st_size:
            file.truncate()
        while later := runs.analyses_after(store, last_id, RUNS_AT_ONCE):
            file.write(b"".join(row_of(run.id, run.result) for run in later))
            file.flush()
            os.fsync(file.fileno())
            last_id = later[-1].id
        yield file


def _last_sound_run(store: Store, file: BinaryIO) -> int:
    """Leaves the file after it. A power cut can leave part of a row, and a restored database can have other runs."""
    if count := os.fstat(file.fileno()).st_size // ROW.itemsize:
        file.seek((count - 1) * ROW.itemsize)
        (last,) = np.frombuffer(file.read(ROW.itemsize), ROW)
        for run in runs.analyses_after(store, max(int(last["run"]), 1) - 1, 1):
            (again,) = np.frombuffer(row_of(run.id, run.result), ROW)
            # Another processor may round a value the other way.
            if run.id == last["run"] and np.allclose(again["direction"], last["direction"], atol=1):
                return run.id
    file.seek(0)
    return 0
