"""The smooth curve through the body of a line's writing, which its baseline runs beside."""

import cv2
import numpy as np

from inkstand.analysis.geometry import Flags, Floats, Indices

# In body heights, about the middle zone's.
KNOT_SPACING = 1.5
ROWS_PER_BODY = 12
FARTHEST_SHIFT = 0.5
MOST_KNOTS = 120
# Against a bend, and against a change of bend. A line of fewer knots than `SHORT` keeps near the page's slope.
BEND, CHANGE_OF_BEND, SHORT = 4.0, 150.0, 8
ROUNDS = 3
# About a line at 300 dpi. A finer scan has more pixels, but no more to say about the curve.
ENOUGH_PIXELS = 20_000


def fit_centre_curve(along: Floats, down: Floats, near: Flags, size_px: float) -> Floats:
    """Its `down` at each whole step along. `near` marks the pixels that lie roughly in the body.

    The mean of the ink is pulled about by ascenders and descenders, so the curve is moved until each stretch's row
    projection best matches the whole line's.
    """
    steps, every = np.arange(int(along.max() + 0.5) + 1.0), max(1, len(along) // ENOUGH_PIXELS)
    along, down, near = along[::every], down[::every], near[::every]
    rough = _Knots(along, 2 * size_px)
    weights = np.bincount(rough.nearest, near if near.any() else None, rough.count).astype(float)
    sums = np.bincount(rough.nearest, down * near if near.any() else down, rough.count)
    below = down - rough.at(along, level := _smoothed(sums / np.maximum(weights, 1e-9), weights))
    low, middle, high = np.percentile(below[::3], [25, 50, 75])
    knots = _Knots(along, KNOT_SPACING * (body_px := max(1.4 * float(high - low), 3.0)))
    level = rough.at(knots.places, level) + middle
    for _ in range(ROUNDS):
        shifts, weights = _shifts((down - knots.at(along, level)) / body_px, knots)
        level = _smoothed(level + shifts * body_px, weights)
    return knots.at(steps, level)


class _Knots:
    def __init__(self, along: Floats, spacing_px: float) -> None:
        length = max(float(along.max()), 1.0)
        self.count = min(max(round(length / spacing_px), 1), MOST_KNOTS) + 1
        self.places = np.linspace(0, length, self.count)
        self.nearest: Indices = (along * ((self.count - 1) / length) + 0.5).astype(np.intp)

    def at(self, along: Floats, level: Floats) -> Floats:
        return np.asarray(np.interp(along, self.places, level))


def _shifts(below: Floats, knots: _Knots) -> tuple[Floats, Floats]:
    """How far each knot's ink lies from where it matches the line's projection best, and how much ink says so."""
    half, reach = 2 * ROWS_PER_BODY, round(FARTHEST_SHIFT * ROWS_PER_BODY)
    rows = np.clip(below * ROWS_PER_BODY + half + 1.5, 0, 2 * half + 2).astype(np.intp)
    ink = np.bincount(rows * knots.count + knots.nearest, minlength=(2 * half + 3) * knots.count)
    ink = ink.reshape(-1, knots.count)[1:-1].astype(float)
    # Only the body counts, not the tall strokes on either side of it.
    body = np.maximum(ink.sum(axis=1) - ink.sum(axis=1).max() / 4, 0)
    match = np.asarray(cv2.sepFilter2D(ink, -1, np.array([1.0, 2, 1]), body, borderType=cv2.BORDER_CONSTANT))
    match = match[half - reach : half + reach + 1]
    chances = np.exp(25 * (match / (match.max(axis=0) + 1e-9) - 1))
    shifts = np.arange(-reach, reach + 1) @ chances / chances.sum(axis=0) / ROWS_PER_BODY
    return shifts, np.sqrt(body @ ink) + 1e-9


def _smoothed(values: Floats, weights: Floats) -> Floats:
    """Whittaker's smoother."""
    weights, unit = weights / weights[weights >= weights.max() / 100].mean(), np.eye(len(values))
    slope, bend, change = (step.T @ step for step in (np.diff(unit, order, axis=0) for order in (1, 2, 3)))
    stiffness = (SHORT / len(values)) ** 4 * slope + BEND * bend + CHANGE_OF_BEND * change
    return np.linalg.solve(np.diag(weights) + stiffness, weights * values)
