"""Text lines, as the peaks of the row projection (Breci et al., section 3.1).

The paper projects whole rows, which merges lines that slope or curve. Here the projection is taken in a
window that slides across the page, and a line is a peak followed from one window to the next.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.analysis.ink import Ink
from appliance.analysis.results import Box
from drivers.page import Pixels, Points

# Lengths are in line pitches.
ROWS_PER_PITCH = 24
COLUMNS_PER_PITCH = 6
WINDOW_ACROSS, WINDOW_DOWN = 0.9, 0.11
CLOSEST_LINES = 0.45
FARTHEST_INK = 0.7
CORE = 0.1
WEAKEST_PEAK = 0.2
SLOPES = np.tan(np.radians(np.arange(-12, 12.1, 0.5)))
# In units of `Ink.size_px`.
PITCH_RANGE = (1.0, 9.0)
USUAL_PITCH = 3.0
CORE_INK = 0.08


@dataclass(frozen=True, eq=False)
class LineInk:
    """One line's own ink, and the row of its centre in each column, both relative to `box`."""

    box: Box
    mask: Pixels
    centre: Points


def find_lines(ink: Ink) -> list[LineInk]:
    """Top to bottom."""
    slope = _page_slope(ink)
    levelled = ink.ys - slope * ink.xs
    pitch_px = _pitch_px(levelled, ink.size_px)
    row_px, column_px = pitch_px / ROWS_PER_PITCH, pitch_px / COLUMNS_PER_PITCH
    top = levelled.min() - pitch_px / 2
    rows, columns = ((levelled - top) / row_px).astype(np.intp), (ink.xs / column_px).astype(np.intp)
    shape = (int(rows.max()) + ROWS_PER_PITCH // 2, int(columns.max()) + 1)
    cells = rows * shape[1] + columns
    density = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).astype(np.float32)
    tracks = _tracks(density)
    nearest, distance = _nearest_track(tracks, shape)
    distance = distance.ravel()[cells]
    owner = _owners(ink, nearest.ravel()[cells], distance, len(tracks))
    order = np.argsort(owner, kind="stable")
    groups = np.split(order, np.searchsorted(owner[order], np.arange(len(tracks) + 1)))[1:-1]
    return [
        _line(ink.xs[group], ink.ys[group], distance[group] < 2 * CORE, slope, ink.size_px)
        for group in groups
        if _is_writing(ink, group)
    ]


def _page_slope(ink: Ink) -> float:
    """The slope at which the row projection is sharpest."""
    if np.ptp(ink.xs) < 6 * ink.size_px:
        return 0.0
    step, row_px = len(ink.xs) // 4000 + 1, ink.size_px / 4
    rows = (ink.ys[::step] - SLOPES[:, None] * ink.xs[::step]) / row_px
    rows = (rows - rows.min()).astype(np.intp)
    return float(SLOPES[np.argmax([np.square(np.bincount(row)).sum() for row in rows])])


def _pitch_px(levelled: Points, size_px: float) -> float:
    """The distance from line to line: the first strong repeat in the row projection."""
    row_px = size_px / 8
    projection = np.bincount(((levelled - levelled.min()) / row_px).astype(np.intp)).astype(float)
    shortest, longest = (round(8 * bound) for bound in PITCH_RANGE)
    repeats = np.correlate(np.pad(projection, (0, longest)), projection)
    repeats = np.convolve(np.pad(repeats, 2, "edge"), [1, 2, 3, 2, 1], "valid") / 9
    rise = repeats - np.minimum.accumulate(repeats)
    peaks = np.flatnonzero((repeats[1:-1] > repeats[:-2]) & (repeats[1:-1] >= repeats[2:])) + 1
    peaks = peaks[(peaks >= shortest) & (rise[peaks] > max(rise.max() / 3, repeats[0] / 25))]
    return float(peaks[0] * row_px) if len(peaks) else USUAL_PITCH * size_px


def _tracks(density: NDArray[np.float32]) -> list[Points]:
    """For each line, the row of its peak in each column; NaN where it has none."""
    projection = cv2.GaussianBlur(
        density,
        (0, 0),
        WINDOW_ACROSS * COLUMNS_PER_PITCH,
        sigmaY=WINDOW_DOWN * ROWS_PER_PITCH,
        borderType=cv2.BORDER_CONSTANT,
    )
    reach = CLOSEST_LINES * ROWS_PER_PITCH
    peaks = projection == cv2.dilate(projection, np.ones((2 * round(reach) + 1, 1), np.uint8))
    peaks &= projection > WEAKEST_PEAK * np.average(projection, weights=density)
    _, labels = cv2.connectedComponents(cv2.dilate(peaks.view(np.uint8), np.ones((2, 1), np.uint8)))
    rows, columns = np.nonzero(peaks)
    ridge = np.asarray(labels, np.intp)[rows, columns]
    tracks: list[Points] = []
    for label in np.argsort(-np.bincount(ridge, projection[rows, columns])[1:]) + 1:
        piece = np.full(density.shape[1], np.nan)
        piece[columns[ridge == label]] = rows[ridge == label]
        offsets = [_offset(track, piece) for track in tracks]
        if offsets and min(offsets) < 1.1 * reach:  # the same line, beyond a wide gap or a tall letter
            track = tracks[int(np.argmin(offsets))]
            np.copyto(track, piece, where=np.isnan(track))
        else:
            tracks.append(piece)
    return sorted(tracks, key=lambda track: float(np.nanmean(track)))


def _continued(track: Points) -> Points:
    known = np.flatnonzero(~np.isnan(track))
    return np.interp(np.arange(len(track)), known, track[known])


def _offset(track: Points, piece: Points) -> float:
    apart = np.abs(_continued(track) - piece)
    return float(np.nanmean(apart))


def _nearest_track(tracks: list[Points], shape: tuple[int, int]) -> tuple[NDArray[np.int32], Points]:
    """For each cell, the nearest line and the distance to it. A line's pull fades beyond its ends."""
    nearest, distance = np.zeros(shape, np.int32), np.full(shape, np.inf)
    columns, reach = np.arange(shape[1]), FARTHEST_INK * ROWS_PER_PITCH
    for index, track in enumerate(tracks):
        known = np.flatnonzero(~np.isnan(track))
        beyond = np.abs(columns - np.clip(columns, known[0], known[-1])) / COLUMNS_PER_PITCH
        band = slice(max(0, int(np.nanmin(track) - reach)), min(shape[0], int(np.nanmax(track) + reach) + 1))
        away = np.abs(np.arange(band.start, band.stop)[:, None] - _continued(track)) / ROWS_PER_PITCH + beyond / 8
        nearest[band][away < distance[band]] = index
        np.minimum(distance[band], away, out=distance[band])
    return nearest, distance


def _owners(ink: Ink, nearest: NDArray[np.int32], distance: Points, lines: int) -> NDArray[np.int32]:
    """Each pixel's line, or -1. A component goes whole to one line unless it is part of the body of two."""
    components = len(ink.component_heights)
    pairs = ink.component.astype(np.intp) * lines + nearest
    votes = np.bincount(pairs, np.maximum(FARTHEST_INK - distance, 0) ** 3, components * lines).reshape(-1, lines)
    in_core = np.bincount(pairs[distance < CORE], minlength=components * lines).reshape(-1, lines)
    shared = (in_core > CORE_INK * ink.size_px**2).sum(axis=1) > 1
    whole = np.where(votes.any(axis=1), votes.argmax(axis=1), -1).astype(np.int32)
    return np.where(shared[ink.component] & (distance < FARTHEST_INK), nearest, whole[ink.component])


def _is_writing(ink: Ink, group: NDArray[np.intp]) -> bool:
    """A row of dots, or a lone blot, is not a line."""
    if not len(group) or ink.component_heights[ink.component[group]].max() < ink.size_px / 2:
        return False
    return int(np.count_nonzero(np.bincount(ink.xs[group]))) > ink.size_px or len(group) > len(ink.xs) / 2


def _line(
    xs: NDArray[np.int32], ys: NDArray[np.int32], near: NDArray[np.bool_], slope: float, size_px: float
) -> LineInk:
    box = Box(int(xs.min()), int(ys.min()), int(np.ptp(xs)) + 1, int(np.ptp(ys)) + 1)
    xs, ys = xs - box.x, ys - box.y
    mask = np.zeros((box.h, box.w), np.uint8)
    mask[ys, xs] = 255
    if near.any():
        xs, ys = xs[near], ys[near]
    # A short line cannot show a slope of its own, nor a middling one a curve.
    degree = min(3, int(np.ptp(xs) / size_px / 10))
    columns = np.arange(box.w)
    return LineInk(box, mask, _centre(xs, ys - slope * xs, box.w, degree) + slope * columns)


def _centre(xs: NDArray[np.int32], rows: Points, width: int, degree: int) -> Points:
    """A polynomial through the ink, fitted again without the ascenders and descenders that pull on it."""
    terms = np.vander(np.linspace(-1, 1, width), degree + 1)
    counted = np.ones(len(xs))
    for _ in range(3):
        ink, sums = np.bincount(xs, counted, width), np.bincount(xs, counted * rows, width)
        centre: Points = terms @ np.linalg.lstsq(terms.T * ink @ terms, terms.T @ sums, rcond=None)[0]
        squared = np.square(rows - centre[xs])
        # An evenly inked band reaches the square root of 3 standard deviations from its centre.
        counted = (squared <= 3.5 * np.average(squared, weights=counted)).astype(float)
    return centre
