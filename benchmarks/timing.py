"""The clock, the command, and the rows of the tables."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Collection
from pathlib import Path

INKSTAND = str(Path(sys.executable).with_name("inkstand"))
# The usual size, and ten times that.
SCALES = 1, 10


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def row(*cells: str | float) -> None:
    """Numbers are seconds."""
    shown = (
        each if isinstance(each, str) else f"{each:.2f} s" if each >= 0.2 else f"{each * 1000:.0f} ms" for each in cells
    )
    print(f"| {' | '.join(shown)} |", flush=True)


def command(*words: object, cores: Collection[int] = ()) -> float:
    """Runs `inkstand`, and returns the peak megabytes of its largest process.

    GNU time stands between, since a child's own peak would start from this process's size.
    """
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))] if cores else []
    run = ["time", "--format=%M", *pinned, INKSTAND, *map(str, words)]
    done = subprocess.run(run, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def first_cores(count: int) -> list[int]:
    return sorted(os.sched_getaffinity(0))[:count]


def wait_until(condition: Callable[[], object], within_s: float = 3600, every_s: float = 0.02) -> None:
    give_up = time.monotonic() + within_s
    while not condition():
        if time.monotonic() > give_up:
            raise TimeoutError
        time.sleep(every_s)
