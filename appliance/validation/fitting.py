"""Fits a calibration's curves to scored pairs, by logistic regression with equal priors."""

import math

import numpy as np

from inkstand.analysis.evidence.calibration import Curve, Stratum, shortness
from inkstand.analysis.geometry import Flags, Floats, Indices
from inkstand.analysis.results import Media, ReferenceScores
from inkstand.validation.pairs import MEDIA, Pairs

FEWEST_WRITERS = 20
# Pairs that share writers are not independent, so no number of them supports more.
HIGHEST_LOG10_LR = 4.0
STAND_IN_BOUNDS = (-1.5, 2.0)
# Keeps the slopes finite where no pair is misjudged; it weighs less with more writers.
RIDGE = 3e-4
NEWTON_STEPS = 25
STRATA, LOWEST_SCORE, SCORE_STEP, SCORE_BINS = 4, -0.8, 0.04, 40
FOLDS = 4


def fit_curves(pairs: Pairs, populations: dict[Media, str], fewest_writers: int = FEWEST_WRITERS) -> dict[Media, Curve]:
    """For each kind of pair that enough writers have. Traced paper stands in only where too few wrote on both media."""
    curves = {}
    for number, media in enumerate(MEDIA):
        own = pairs[(pairs.media == number) & ~pairs.declined & ~pairs.capitals]
        choices = (choice for choice in (own[~own.stand_in], own) if _repeating_writers(choice) >= fewest_writers)
        if (chosen := next(choices, None)) and (curve := _fit(chosen, populations[media])):
            curves[media] = curve
    return curves


def held_out_log10_lrs(
    pairs: Pairs, fold_of_writer: Indices | None = None, fewest_writers: int = FEWEST_WRITERS
) -> Floats:
    """Each pair within one fold of the writers, by curves fitted to the other folds. NaN for the rest."""
    fold = pairs.writers % FOLDS if fold_of_writer is None else fold_of_writer[pairs.writers]
    log10_lrs = np.full(len(pairs.score), np.nan)
    for left_out in np.unique(fold):
        curves = fit_curves(pairs[(fold != left_out).all(axis=1)], dict.fromkeys(MEDIA, ""), fewest_writers // 2)
        judged = (fold == left_out).all(axis=1) & np.isin(pairs.media, [MEDIA.index(media) for media in curves])
        log10_lrs[judged] = pairs[judged].log10_lrs(curves)
    return log10_lrs


def _repeating_writers(pairs: Pairs) -> int:
    return len(np.unique(pairs.writers[pairs.same]))


def _fit(pairs: Pairs, population: str) -> Curve | None:
    """None where higher scores do not favour the same writer, as with wrong labels."""
    same, repeating = pairs.same, _repeating_writers(pairs)
    couples, couple, counts = np.unique(np.sort(pairs.writers) @ (1 << 32, 1), return_inverse=True, return_counts=True)
    # Each two writers count once; one writer's own pairs count about as that writer's documents do.
    weights: Floats = counts[couple].astype(float) ** np.where(same, -0.5, -1.0)
    weights /= 2 * np.where(same, weights[same].sum(), weights[~same].sum())
    shortnesses = np.array([shortness(*letters) for letters in pairs.letters.tolist()])
    least, most = np.percentile(shortnesses[same], [2, 100])
    along = np.clip((shortnesses - least) / (most - least), 0, 1)
    ends = np.column_stack([1 - along, along])
    fitted = _logistic(np.hstack([ends * pairs.score[:, None], ends]), same, weights, RIDGE / repeating) / math.log(10)
    if min(fitted[:2]) < 1:
        return None
    # No ratio claims an error rarer than the next independent pair could show (after Vergeer et al., 2016).
    lowest, highest = -math.log10(repeating + 1), min(math.log10(len(couples) - repeating + 1), HIGHEST_LOG10_LR)
    if stand_in := bool(pairs.stand_in.any()):
        lowest, highest = max(0.8 * lowest, STAND_IN_BOUNDS[0]), min(0.8 * highest, STAND_IN_BOUNDS[1])
    counted = f"{len(np.unique(pairs.writers))} writers, {repeating} of them with several documents"
    return Curve(
        f"{population} ({counted})",
        stand_in,
        _rounded(least, most),
        _rounded(*fitted[:2]),
        _rounded(*fitted[2:]),
        _rounded(lowest, highest),
        _strata(pairs, shortnesses, weights),
    )


def _rounded(first: float, second: float) -> tuple[float, float]:
    return round(float(first), 3), round(float(second), 3)


def _logistic(features: Floats, truth: Flags, weights: Floats, ridge: float) -> Floats:
    fitted, penalty = np.zeros(4), np.diag([ridge, ridge, ridge / 100, ridge / 100])
    for _ in range(NEWTON_STEPS):
        chances = (1 + np.tanh(features @ fitted / 2)) / 2
        curvature = (features.T * (weights * chances * (1 - chances))) @ features + penalty
        fitted = fitted - np.linalg.solve(curvature, features.T @ (weights * (chances - truth)) + penalty @ fitted)
    return fitted


def _strata(pairs: Pairs, shortnesses: Floats, weights: Floats) -> tuple[Stratum, ...]:
    edges = np.unique(np.quantile(shortnesses[pairs.same], np.arange(1, STRATA + 1) / STRATA, method="lower"))
    stratum = np.minimum(np.searchsorted(edges, shortnesses), len(edges) - 1)
    bins = np.clip((pairs.score - LOWEST_SCORE) / SCORE_STEP, 0, SCORE_BINS - 1).astype(np.intp)

    def shares(chosen: Flags) -> tuple[float, ...]:
        totals = np.bincount(bins[chosen], weights[chosen], SCORE_BINS)
        return tuple(float(f"{share:.3g}") for share in totals / (totals.sum() or 1))

    return tuple(
        Stratum(
            round(float(edge), 3),
            ReferenceScores(
                LOWEST_SCORE, SCORE_STEP, *(shares((stratum == n) & own) for own in (pairs.same, ~pairs.same))
            ),
        )
        for n, edge in enumerate(edges)
    )
