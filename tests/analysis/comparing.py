"""Analysed pages, synthetic and real, and their comparisons."""

import csv
import functools

from inkstand.analysis.evidence.calibration import Reporting
from inkstand.analysis.evidence.comparison import Pool, compare
from inkstand.analysis.pipeline import analyse
from inkstand.demo.samples import TEXTS
from inkstand.pages import read_file
from tests.analysis.drawing import analysed
from tests.support import synthetic_page

HAND = "slanted-cursive"


def grey(hand=HAND, text=TEXTS[0], seed=0):
    return synthetic_page(hand, text, seed).grey


@functools.cache
def page(*arguments, **options):
    return analysed(grey(*arguments, **options))


def known():
    return page(text=TEXTS[1], seed=1)


def real(shared, name):
    return next(read_file(shared / f"corpus/csafe/{name}_r01.jpg"))


@functools.cache
def files_by_writer(shared, source, split="test"):
    files = {}
    with (shared / "corpus/pages.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            if (row["set"], row["split"]) == (source, split):
                files.setdefault(row["writer"], []).append(shared / "corpus" / row["file"])
    return list(files.values())


@functools.cache
def analysed_file(path):
    return analyse(next(read_file(path)))


def between(a, *b, reporting=None):
    return compare(Pool([a]), Pool(b), reporting or Reporting())


def kinds(comparison):
    assert (comparison.log10_lr, comparison.evidence) == (None, None)
    assert all(decline.reason in comparison.note for decline in comparison.declined)
    return [decline.kind for decline in comparison.declined]
