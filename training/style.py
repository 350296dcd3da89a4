"""Fits the cursive and print distributions to the train split. Run it after any change to the analysis.

python -m training.style CORPUS
"""

import argparse
import csv
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from appliance.analysis.pipeline import analyse
from appliance.analysis.style import Distributions, features
from drivers.formats import read_file
from drivers.page import Points
from models import STYLE_DISTRIBUTIONS


def fit(measured: Points, is_print: NDArray[np.bool_]) -> Distributions:
    """`measured` holds discreteness and loopiness. As in the paper, running hand print counts as cursive."""
    points = np.array([features(*page) for page in measured])
    cursive, print_ = points[~is_print], points[is_print]
    covariance = (np.cov(cursive.T) + np.cov(print_.T)) / 2
    return Distributions(*(values.round(5).tolist() for values in (cursive.mean(0), print_.mean(0), covariance)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    with (corpus / "pages.csv").open(encoding="utf-8") as table:
        pages = [page for page in csv.DictReader(table) if page["split"] == "train" and page["style"]]
    styles = [analyse(next(read_file(corpus / page["file"]))).style for page in pages]
    measured = np.array([(style.discreteness, style.loopiness) for style in styles], float)
    labels = np.array([page["style"] for page in pages])
    is_print = labels == "print"
    STYLE_DISTRIBUTIONS.write_bytes(msgspec.json.format(msgspec.json.encode(fit(measured, is_print))) + b"\n")
    # Each writer has one labelled page, so leaving a page out leaves its writer out.
    others = ~np.eye(len(pages), dtype=bool)
    said = np.array(
        [fit(measured[o], is_print[o]).p_print(*page) >= 0.5 for o, page in zip(others, measured, strict=True)]
    )
    for label in ("print", "mixed", "cursive"):
        right = (said == is_print)[labels == label]
        print(f"{label}: {right.sum()} of {len(right)} on the right side, leaving each writer out")


if __name__ == "__main__":
    main()
