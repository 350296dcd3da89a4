"""Cursive, mixed or hand print (after Ball et al.), from an estimate of the share of letters that are joined."""

import functools
import math
from dataclasses import dataclass
from statistics import NormalDist

import msgspec
import numpy as np

from inkstand.analysis.measures.joins import Joins
from inkstand.analysis.results import Style, StyleLabel
from inkstand.models import STYLE_MODEL

FEWEST_WORDS, FEWEST_WORDS_IN_A_LINE = 8, 3
FEWEST_PAIRS_PER_WORD = 1.5
# Of the letters. The hardest real pages have more; another script, or a drawing, has fewer.
LEAST_SURE_SHARE = 0.33
# No flag is surer than the few labelled pages can show.
LEAST_PROBABILITY = 0.002


def joinedness(joined_pct: float) -> float:
    """The scale on which a share's error is about the same everywhere."""
    return math.asin(math.sqrt(joined_pct / 100))


# Midway between the shares that the labels allow: print up to 25%, cursive from 65%.
PRINT_BELOW, CURSIVE_ABOVE = joinedness(27), joinedness(62)


@dataclass(frozen=True)
class StyleModel:
    """Estimates `joinedness`, with an error whose variance is `page_variance + pair_variance / pairs`."""

    bias: float
    page_variance: float
    pair_variance: float
    weights: tuple[float, ...]

    def estimate(self, joins: Joins) -> float:
        """The mean of a linear model's and the style network's, which err on different pages."""
        return (self.bias + float(joins.features() @ self.weights) + joins.look / max(joins.frames, 1)) / 2

    def probabilities(self, estimate: float, pairs: int) -> tuple[float, float, float]:
        """Of print, mixed and cursive."""
        error = NormalDist(estimate, math.sqrt(self.page_variance + self.pair_variance / pairs))
        shares = np.diff([0, error.cdf(PRINT_BELOW), error.cdf(CURSIVE_ABOVE), 1])
        print_, mixed, cursive = (LEAST_PROBABILITY + (1 - 3 * LEAST_PROBABILITY) * shares).round(4).tolist()
        return print_, mixed, cursive


@functools.cache
def shipped_style_model() -> StyleModel:
    return msgspec.json.decode(STYLE_MODEL.read_bytes(), type=StyleModel)


def label_of(p_print: float, p_cursive: float) -> StyleLabel:
    return "print" if p_print >= 0.5 else "cursive" if p_cursive >= 0.5 else "mixed"


def is_enough(joins: Joins, fewest_words: int) -> bool:
    legible = joins.sure >= LEAST_SURE_SHARE * joins.letters
    return legible and joins.words >= fewest_words and joins.pairs >= FEWEST_PAIRS_PER_WORD * fewest_words


def judge_style(joins: Joins, fewest_words: int = FEWEST_WORDS) -> Style:
    discreteness, loopiness = round(joins.discreteness, 3), round(joins.loopiness, 3)
    if not is_enough(joins, fewest_words):
        return Style("undetermined", discreteness=discreteness, loopiness=loopiness)
    model = shipped_style_model()
    p_print, p_mixed, p_cursive = model.probabilities(model.estimate(joins), joins.pairs)
    capitals = 2 * joins.capitals > joins.letters
    # The score is rounded down, so that it and the label agree at the threshold.
    label, score = label_of(p_print, p_cursive), int(100 * p_print)
    return Style(label, p_print, score, discreteness, loopiness, p_mixed, p_cursive, capitals)
