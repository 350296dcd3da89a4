"""Fits the flag to the train split's style labels. Run it after any change to the analysis or the line network.

python -m training.style CORPUS
"""

import argparse
import random
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import chain
from multiprocessing import Pool
from operator import add
from pathlib import Path

import cv2
import msgspec
import numpy as np
from skimage.morphology import skeletonize

from appliance.analysis.geometry import Floats, Indices
from appliance.analysis.joins import Joins, count_joins
from appliance.analysis.paper import cleaned
from appliance.analysis.pipeline import words_of
from appliance.analysis.style import FEWEST_WORDS_IN_A_LINE, StyleModel, is_enough, joinedness, label_of
from appliance.analysis.writing import find_writing
from appliance.demo.hands import random_hand, write
from appliance.demo.samples import TEXTS, as_image
from drivers.page import Page, Strokes
from drivers.rasteriser import rasterise
from models import STYLE_MODEL
from training.corpus import CorpusPage, train_pages

LABELS = ("print", "mixed", "cursive")
RIDGE = 110
SYNTHETIC_PAGES, SYNTHETIC_WEIGHT = 40, 0.25
# The few counted features are penalised less than the network's many.
COUNTED_FEATURES, COUNTED_WEIGHT = 4, 15


def with_other_pens(page: Page) -> Iterator[Page]:
    """The page itself, then thicker, and traced as pen strokes. Neither changes its style."""
    yield page
    yield replace(page, grey=np.asarray(cv2.erode(page.grey, np.ones((3, 3), np.uint8))))
    ink = cv2.threshold(cleaned(page).grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    paths, _ = cv2.findContours(skeletonize(ink).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    yield rasterise(Strokes(tuple(np.asarray(path[::2, 0], float) for path in paths if len(path) > 4), None))


def synthetic_example(seed: int) -> tuple[Floats, float]:
    """Drawn writing with a known share of joins. It ties the estimate to the joins, and is never scored."""
    chance = random.Random(seed)
    hand = replace(random_hand(chance), joined_share=seed / (SYNTHETIC_PAGES - 1))
    paths = write(" ".join(TEXTS), hand, seed + 100)
    page = rasterise(Strokes(tuple(paths), 1)) if seed % 2 else Page(np.asarray(as_image(paths)), None)
    return reduce(add, joins_in(page)).features(), joinedness(3 + 90 * hand.joined_share)


def joins_in(page: Page) -> list[Joins]:
    return [count_joins(words) for words in words_of(find_writing(cleaned(page)))[0]]


def joins_of(page: CorpusPage) -> list[list[Joins]]:
    """For each pen, for each line."""
    return [joins_in(each) for each in with_other_pens(page.read())]


class Ridge:
    def __init__(self, real: list[tuple[Floats, float]], synthetic: list[tuple[Floats, float]]) -> None:
        features, targets = map(np.array, zip(*real, *synthetic, strict=True))
        slack = np.diag([RIDGE] * len(real) + [RIDGE / SYNTHETIC_WEIGHT] * len(synthetic))
        spread = features.std(axis=0)
        scale = 1 / (spread + spread[COUNTED_FEATURES:].mean() / 2)
        scale[:COUNTED_FEATURES] = COUNTED_WEIGHT / spread[:COUNTED_FEATURES]
        scaled = (features - features.mean(axis=0)) * scale
        duals = np.linalg.solve(scaled @ scaled.T + slack, targets - targets.mean())
        self.weights: Floats = scaled.T @ duals * scale
        self.bias = float(targets.mean() - features.mean(axis=0) @ self.weights)

    def estimate(self, joins: Joins) -> float:
        return float(self.bias + joins.features() @ self.weights)


def report(title: str, model: StyleModel, judged: list[tuple[float, int, int]]) -> None:
    """Each of `judged` is an estimate, its number of pairs, and the true label's index."""
    chances = np.array([model.probabilities(estimate, pairs) for estimate, pairs, _ in judged])
    said: Indices = np.array([LABELS.index(label_of(print_, cursive)) for print_, _, cursive in chances])
    true, stated = np.array([label for _, _, label in judged]), chances[np.arange(len(said)), said]
    sides = (
        f"{name} {np.sum((true == i) & ((said == 0) == (i == 0)))}/{np.sum(true == i)}" for i, name in enumerate(LABELS)
    )
    print(f"{title}: three-way {np.mean(said == true):.1%} of {len(true)}; on the right side:", *sides)
    for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 1)):
        own = (stated > low) & (stated <= high)
        print(
            f"  {own.sum()} stated {stated[own].mean():.0%} on average, and were right {(said == true)[own].mean():.0%}"
        )


def fit(pages: list[CorpusPage], counted: list[list[list[Joins]]], synthetic: list[tuple[Floats, float]]) -> StyleModel:
    """Each writer has one labelled page, so leaving a page out leaves its writer out."""
    wholes = [[reduce(add, lines) for lines in pens] for pens in counted]
    targets = [joinedness(page.joined_pct or 0) for page in pages]
    examples = [[(joins.features(), target) for joins in pens] for pens, target in zip(wholes, targets, strict=True)]
    by_page, by_line, traced, page_errors, line_errors = [], [], [], [], []
    for index, page in enumerate(pages):
        others = Ridge([*chain(*examples[:index], *examples[index + 1 :])], synthetic)
        lines = [line for line in counted[index][0] if is_enough(line, FEWEST_WORDS_IN_A_LINE)]
        whole, strokes, *parts = (
            (others.estimate(joins), joins.pairs, LABELS.index(page.style))
            for joins in (wholes[index][0], wholes[index][-1], *lines)
        )
        by_page.append(whole)
        traced.append(strokes)
        by_line += parts
        page_errors.append((whole[0] - targets[index]) ** 2)
        line_errors += [
            (estimate - whole[0]) ** 2 / (1 / pairs - 1 / whole[1]) for estimate, pairs, _ in parts if pairs < whole[1]
        ]
    pair_variance = float(np.mean(line_errors))
    page_variance = float(np.mean(page_errors) - np.mean([pair_variance / pairs for _, pairs, _ in by_page]))
    ridge = Ridge([*chain(*examples)], synthetic)
    numbers = [float(f"{number:.5g}") for number in (ridge.bias, page_variance, pair_variance, *ridge.weights)]
    model = StyleModel(numbers[0], numbers[1], numbers[2], tuple(numbers[3:]))
    for title, judged in (("Pages", by_page), ("Traced as strokes", traced), ("Lines, by their page's label", by_line)):
        report(title, model, judged)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    pages = [page for page in train_pages(parser.parse_args().corpus) if page.style]
    with Pool() as pool:
        model = fit(pages, pool.map(joins_of, pages), pool.map(synthetic_example, range(SYNTHETIC_PAGES)))
    STYLE_MODEL.write_bytes(msgspec.json.encode(model) + b"\n")


if __name__ == "__main__":
    main()
