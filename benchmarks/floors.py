"""The analysis against its floor, which is decoding, thresholding and labelling the page; start-up; and two cores."""

import statistics
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cv2

from benchmarks.inputs import Inputs
from benchmarks.timing import command, first_cores, row, seconds
from inkstand.models import SELF_TEST

BATCH, LARGE_PAGES, ROUNDS = 100, 8, 3


def floor(files: list[Path]) -> None:
    for file in files:
        page = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)
        assert page is not None
        cv2.connectedComponentsWithStats(cv2.threshold(page, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1])


def against_floor(files: list[Path], repeats: int) -> tuple[float, float, float]:
    """On one core, start-up included: seconds for a page, times the floor, and megabytes."""
    peaks = list[float]()
    taken = seconds(lambda: peaks.append(command("analyse", "--json", *files, cores=first_cores(1))), repeats)
    return taken / len(files), taken / seconds(partial(floor, files), repeats), max(peaks)


def run(inputs: Inputs) -> None:
    cv2.setNumThreads(1)
    row("`--help`", seconds(partial(command, "--help"), 11))
    row("`analyse`, a three-line sample", seconds(partial(command, "analyse", SELF_TEST / "synthetic-a.png"), 11))
    for name in ("iam", "copiste"):
        taken, times, megabytes = against_floor(inputs.of(name)[:60], 1)
        row(f"a page of {name}", taken, f"{times:.1f} times the floor", f"{megabytes:.0f} MB")
    for suffix, count in ((".jpg", LARGE_PAGES), (".tif", 2), (".png", 2)):
        found = [against_floor([inputs.on_a4(file, 600, suffix)], ROUNDS) for file in inputs.of("copiste")[:count]]
        middle, worst = ([pick(column) for column in zip(*found, strict=True)] for pick in (statistics.median, max))
        figures = f"{middle[1]:.1f} times the floor, {worst[1]:.1f} at worst", f"{worst[2]:.0f} MB at most"
        row(f"600 dpi colour A4, {count} as {suffix}", middle[0], *figures)
    _two_cores(inputs.of("iam")[:BATCH])


def _two_cores(files: list[Path]) -> None:
    """Two commands that share nothing show the most that the machine allows."""

    def analyse(*cores: int) -> None:
        command("analyse", "--json", *files, cores=cores)

    def twice_at_once() -> None:
        with ThreadPoolExecutor() as both:
            list(both.map(analyse, cores))

    cores, gains, ceilings = first_cores(2), [], []
    for _ in range(ROUNDS):
        alone = seconds(partial(analyse, cores[0]))
        gains.append(alone / seconds(partial(analyse, *cores)))
        ceilings.append(2 * alone / seconds(twice_at_once))
    gain, ceiling = map(statistics.median, (gains, ceilings))
    row(f"{len(files)} pages on two cores", f"{gain:.2f} times one core", f"two separate commands: {ceiling:.2f}")
