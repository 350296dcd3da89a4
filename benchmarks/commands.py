"""The commands that work on files."""

import csv
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks.inputs import Inputs
from benchmarks.timing import SCALES, command, row, seconds


def run(inputs: Inputs) -> None:
    pages, ink = inputs.of("iam"), inputs.of("ondb")
    word = next(each for each in inputs.table("words") if each["text"] == "a" and inputs.corpus / each["file"] in pages)
    marked = "--box", ",".join(word[key] for key in "xywh"), inputs.corpus / word["file"]
    works: dict[str, Callable[[int], Sequence[object]]] = {
        "`analyse`, 1 page": lambda n: ["analyse", *pages[:n]],
        "`analyse`, 10 pages": lambda n: ["analyse", *pages[: 10 * n]],
        "`analyse`, 10 tablet files": lambda n: ["analyse", *ink[: 10 * n]],
        "`analyse`, a TIFF of 10 pages": lambda n: ["analyse", inputs.bound(pages[: 10 * n], ".tif")],
        "`analyse`, a PDF of 10 pages": lambda n: ["analyse", inputs.bound(pages[: 10 * n], ".pdf")],
        "`analyse --overlay`, 10 pages": lambda n: ["analyse", "--overlay", inputs.folder("out"), *pages[: 10 * n]],
        "`find --letter`, 10 pages": lambda n: ["find", "--letter", "aet", *pages[: 10 * n]],
        "`find --box`, 10 pages": lambda n: ["find", *marked, *pages[: 10 * n - 1]],
        "`compare`, against 4 known pages": lambda n: ["compare", pages[0], "--known", *pages[1 : 1 + 4 * n]],
        "`compare`, all pairs of 10 pages": lambda n: ["compare", "--json", *pages[: 10 * n]],
        "`evaluate`, 30 pages": lambda n: ["evaluate", _labels(inputs, 30 * n), "--out", inputs.folder("out")],
    }
    for name, words in works.items():
        row(name, *(seconds(partial(command, *words(scale))) for scale in SCALES))
    calibrate = "calibrate", _labels(inputs, len(pages), "iam"), "--name", "b", "--out", inputs.folder("out")
    row(f"`calibrate`, {len(pages)} pages", "", seconds(partial(command, *calibrate)))


def _labels(inputs: Inputs, count: int, only: str = "") -> Path:
    rows = sorted((each for each in inputs.rows if only in (each["set"], "")), key=lambda each: each["set"] != "iam")
    with (path := inputs.folder("labels") / "labels.csv").open("w", encoding="utf-8") as table:
        labelled = ((inputs.corpus / each["file"], each["writer"]) for each in rows[:count])
        csv.writer(table).writerows([("file", "writer"), *labelled])
    return path
