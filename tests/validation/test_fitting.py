"""On made-up scores, whose true likelihood ratios and error rates are known."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from inkstand.validation.figures import Rankings, figures_of
from inkstand.validation.fitting import fit_curves
from inkstand.validation.pairs import KINDS, Pairs

POPULATIONS = dict.fromkeys(KINDS, "Made up")
SD = 0.15


def pairs_of(writers, score, letters=200, kind="paper", stand_in=False):
    count = len(writers)
    each = np.broadcast_to(letters, count)
    alike = {"kind": KINDS.index(kind), "declined": False, "stand_in": stand_in, "collection": 0}
    alike |= dict.fromkeys(("unfamiliarity", "margin", "allowance"), 0.0)
    columns = {name: np.full(count, value) for name, value in alike.items()}
    return Pairs(np.array(score), np.array(writers), np.column_stack([each, each]), **columns)


def gaussian(writers=80, **options):
    """Different writers score about 0; one writer, 0.5 on a page and 0.25 on a line."""
    chance = np.random.default_rng(0)
    couples = np.array([*combinations(range(writers), 2)] * 4 + [(writer, writer) for writer in range(writers)] * 100)
    letters = chance.choice([25, 200], len(couples))
    means = (couples[:, 0] == couples[:, 1]) * np.where(letters == 25, 0.25, 0.5)
    return pairs_of(couples, chance.normal(means, SD), letters, **options)


def test_the_fit_finds_the_true_ratios_for_each_amount_of_writing():
    curves = fit_curves(gaussian(), POPULATIONS)
    assert list(curves) == ["paper"]
    for letters, mean in ((200, 0.5), (25, 0.25)):
        for score in (0.1, 0.25, 0.35):
            true = mean * (score - mean / 2) / SD**2 / math.log(10)
            assert curves["paper"].log10_lr(score, (letters, letters)) == pytest.approx(true, abs=0.12)
        shown = curves["paper"].reference_scores((letters, letters))
        middles = shown.lowest + shown.step * (np.arange(len(shown.same_writer)) + 0.5)
        assert middles @ shown.same_writer == pytest.approx(mean, abs=0.02)


def test_the_bounds_follow_the_number_of_writers():
    bounds = fit_curves(gaussian(30), POPULATIONS)["paper"].log10_bounds
    assert bounds == pytest.approx((-math.log10(30 + 1), math.log10(30 * 29 / 2 + 1)), abs=1e-3)
    assert fit_curves(gaussian(19), POPULATIONS) == {}


def test_real_pairs_across_media_replace_the_stand_in_and_widen_its_bounds():
    across = "paper against tablet"
    traced, real = gaussian(kind=across, stand_in=True), gaussian(kind=across)
    before, after = (fit_curves(pairs, POPULATIONS)[across] for pairs in (traced, Pairs.joined([traced, real])))
    assert (before.stand_in, after.stand_in) == (True, False)
    assert after.log10_bounds[0] < before.log10_bounds[0] < before.log10_bounds[1] < after.log10_bounds[1]


def test_a_large_collection_counts_no_more_than_another_full_one():
    def offset(writers_of_the_second):
        second = gaussian(writers_of_the_second)
        second = replace(
            second, score=second.score + 0.1, writers=second.writers + 1000, collection=second.collection + 1
        )
        return fit_curves(Pairs.joined([gaussian(100), second]), POPULATIONS)["paper"].offsets[0]

    assert offset(200) == pytest.approx(offset(100), abs=0.08)
    assert offset(25) > offset(100) + 0.1


def test_scores_that_say_nothing_give_no_curve():
    pairs = gaussian()
    assert fit_curves(replace(pairs, score=np.random.default_rng(1).permutation(pairs.score)), POPULATIONS) == {}


def test_figures_worked_by_hand():
    couples = [(0, 0), (1, 1), (2, 2), (3, 3), (0, 1), (0, 2), (1, 3), (2, 3)]
    pairs = pairs_of(couples, [0.9, 0.8, 0.7, 0.2, 0.5, 0.1, 0.0, -0.1])
    log10_lrs = np.array([1, 1, np.nan, -2, 2, 0, -1, -1])
    ranked = Rankings(np.arange(4), np.array([True, True, True, False]), np.array([1, 1, 1, 0.5]))
    breci_distances = np.array([1, 2, 5, 7, 3, 4, 6, np.inf])
    figures = figures_of(replace(pairs, declined=np.isnan(log10_lrs)), log10_lrs, ranked, breci_distances)
    small, large = math.log2(1.1), math.log2(101)
    assert {name: figure.value for name, figure in figures.items()} == pytest.approx(
        {
            "eer_pct": 25,
            "top1_pct": 75,
            "map_pct": 87.5,
            "declined_pct": 12.5,
            "declined_same_pct": 25,
            "cllr": (2 * small + large) / 6 + (large + 1 + 2 * small) / 8,
            "misleading_support_pct": 25,
            "false_strong_pct": 25,
            "misleading_exclusion_pct": 100 / 3,
            "false_exclusion_pct": 100 / 3,
            "breci_eer_pct": 50,
            "breci_accuracy_pct": 75,
            "always_different_accuracy_pct": 50,
        },
        abs=1e-3,
    )


def test_intervals_are_over_writers_so_one_odd_writer_makes_them_wide():
    pairs = gaussian(20)
    log10_lrs = np.where(pairs.same & (pairs.writers[:, 0] > 0), 1.0, -1.0)
    ranked = Rankings(np.arange(20), np.ones(20), np.ones(20))
    figure = figures_of(pairs, log10_lrs, ranked, -pairs.score)["misleading_exclusion_pct"]
    assert (figure.low, figure.value) == (0, 5)
    assert figure.high >= 15
