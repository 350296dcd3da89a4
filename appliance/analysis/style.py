"""Cursive or hand print, from discreteness and loopiness (Ball et al., sections 2 and 4)."""

import functools
from dataclasses import dataclass

import msgspec
import numpy as np

from appliance.analysis.characters import Pieces
from appliance.analysis.results import Style
from drivers.page import Points
from models import STYLE_DISTRIBUTIONS

FEWEST_WORDS = 8


@dataclass(frozen=True)
class Distributions:
    """Two Gaussians over `features`. They share a covariance, so that more discrete always means more like print."""

    cursive_mean: tuple[float, float]
    print_mean: tuple[float, float]
    covariance: tuple[tuple[float, float], tuple[float, float]]

    def p_print(self, discreteness: float, loopiness: float) -> float:
        """With the two classes equally likely beforehand."""
        cursive, print_ = np.array(self.cursive_mean), np.array(self.print_mean)
        log_odds = np.linalg.solve(self.covariance, print_ - cursive) @ (
            features(discreteness, loopiness) - (cursive + print_) / 2
        )
        return float(1 + np.tanh(log_odds / 2)) / 2


def features(discreteness: float, loopiness: float) -> Points:
    """The paper finds Gamma distributions; the square root of a Gamma variable is close to Gaussian."""
    return np.sqrt([discreteness, loopiness])


@functools.cache
def shipped_distributions() -> Distributions:
    return msgspec.json.decode(STYLE_DISTRIBUTIONS.read_bytes(), type=Distributions)


def judge_style(pieces: Pieces, words: int) -> Style:
    if not words or not pieces.exterior_contours:
        return Style("undetermined")
    discreteness = round(len(pieces.isolated) / words, 3)
    loopiness = round(pieces.interior_contours / pieces.exterior_contours, 3)
    if words < FEWEST_WORDS:
        return Style("undetermined", discreteness=discreteness, loopiness=loopiness)
    p_print = shipped_distributions().p_print(discreteness, loopiness)
    # Rounded down, so that the score and the label agree at the threshold.
    score = int(100 * round(p_print, 4))
    return Style("print" if score >= 50 else "cursive", round(p_print, 4), score, discreteness, loopiness)
