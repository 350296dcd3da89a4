"""Erases ruling, squares and margin lines, whole or dashed, and leaves the strokes that cross them."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from inkstand.analysis.geometry import Flags, Floats, Indices, runs_of
from inkstand.drivers.page import Pixels

FAINTEST_RULE = 18
GREATEST_TILT_DEGREES, TILT_STEP = 20, math.radians(0.2)
# Rules are sought in this many columns of the page, and followed in a window of so many of them.
SAMPLED_COLUMNS = 400
WINDOW = 33
# Of the page's side.
SHORTEST_RULE = 1 / 5
THICKEST_RULE = 1 / 300
# A pen stroke in a close crop can span the image, but it is never this long for its thickness.
LENGTH_TO_THICKNESS = 100
# Of a rule's length. The foot of dense writing is inked as often, but it is seldom bare.
LEAST_INKED, LEAST_BARE, LEAST_IN_DASHES = 0.8, 0.45, 0.08
FEWEST_DASHES = 15


def without_ruling(grey: Pixels, white: float) -> Pixels:
    plain = grey
    for turned in (False, True):
        for xs, ys in _traces(plain.T if turned else plain):
            plain = grey.copy() if plain is grey else plain
            _erase(plain.T if turned else plain, xs, ys, white)
    return plain


def _thickest_px(grey: Pixels) -> int:
    return max(5, round(max(grey.shape) * THICKEST_RULE))


def _traces(grey: Pixels) -> list[tuple[Indices, Floats]]:
    """The middle, in every column, of each long thin line that runs across the page."""
    width, step = grey.shape[1], max(2, grey.shape[1] // SAMPLED_COLUMNS)
    if width < 2 * LENGTH_TO_THICKNESS:
        return []
    columns, middles = _thin_runs(np.ascontiguousarray(grey[:, ::step]), _thickest_px(grey))
    if (slope := _ruling_slope(columns, middles, step, width)) is None:
        return []
    traces: list[tuple[Indices, Floats]] = []
    for at, levels in _level_rows(columns, middles - slope * step * columns, _thickest_px(grey)):
        if np.ptp(at) * step >= SHORTEST_RULE * width:
            xs = np.arange(max(0, (at[0] - WINDOW // 2) * step), min(width, (at[-1] + WINDOW // 2) * step))
            traces.append((xs, np.interp(xs, at * step, levels) + slope * xs))
    return traces


def _thin_runs(sampled: Pixels, thickest_px: int) -> tuple[Indices, Floats]:
    """The column and the middle row of each short run of rows that are darker than those above and below."""
    depth = cv2.morphologyEx(sampled, cv2.MORPH_BLACKHAT, np.ones(((thickest_px + 2) | 1, 1), np.uint8))
    thin = cv2.transpose(cv2.threshold(depth, FAINTEST_RULE, 1, cv2.THRESH_BINARY)[1])
    thin[:, -1] = 0
    firsts, ends = runs_of(thin.ravel().view(np.bool_)).T
    return firsts // len(sampled), firsts % len(sampled) + (ends - firsts - 1) / 2


def _ruling_slope(columns: Indices, middles: Floats, step: int, width: int) -> float | None:
    """That of the straight line through the most runs, unless no more lie on it than writing puts there."""
    points = np.column_stack([columns * step, middles])[columns % 2 == 0].astype(np.float32)
    if len(points) < FEWEST_DASHES:
        return None
    tilt, reach = math.radians(GREATEST_TILT_DEGREES), width / 2
    votes = round(SHORTEST_RULE * width / step / 3)
    rows = (-reach, float(middles.max()) + reach, max(2.0, step / 2))
    normals = (math.pi / 2 - tilt, math.pi / 2 + tilt, TILT_STEP)
    best = cv2.HoughLinesPointSet(points[:, None], 5, votes, *rows, *normals)
    found = np.reshape(() if best is None else best, (-1, 3))  # OpenCV 4 gives None for no lines
    # Back onto the steps, since processors differ in the last bit of the angle.
    return math.tan(TILT_STEP * np.median(np.rint((found[:, 2] - math.pi / 2) / TILT_STEP))) if len(found) else None


def _level_rows(columns: Indices, levels: Floats, apart_px: int) -> Iterator[tuple[Indices, Floats]]:
    """Follows each row of runs from column to column, so that a rule may bow, and bridges it where writing hides it."""
    top = math.floor(levels.min()) - 2
    rows = np.rint(levels - top).astype(np.intp)
    runs = np.zeros((rows.max() + 3, columns.max() + 1), np.float32)
    runs[rows, columns] = 1
    # In whole numbers, so that a tie is one on every processor.
    cover = cv2.sepFilter2D(runs, -1, np.ones(WINDOW), np.array([7.0, 10, 7]))
    ridges = (cover == cv2.dilate(cover, np.ones((2 * apart_px + 1, 1), np.uint8))) & (cover > 2 * WINDOW)
    _, labels, stats, centres = cv2.connectedComponentsWithStats(cv2.dilate(ridges.view(np.uint8), np.ones((2, 1))))
    piece = np.asarray(labels, np.int32)
    long = np.flatnonzero(np.asarray(stats)[1:, cv2.CC_STAT_WIDTH] > 1.2 * WINDOW) + 1
    long = long[np.argsort(centres[long, 1], kind="stable")]
    rule_of = np.full(len(stats), -1)
    rule_of[long] = np.cumsum(np.diff(centres[long, 1], prepend=-np.inf) > apart_px) - 1
    rule = rule_of[np.maximum(piece[rows, columns], np.maximum(piece[rows - 1, columns], piece[rows + 1, columns]))]
    for number in range(rule_of.max() + 1):
        if len(own := np.flatnonzero(rule == number)) >= FEWEST_DASHES:
            steady = cv2.medianBlur(levels[own, None].astype(np.float32), 5)
            yield columns[own], np.asarray(cv2.blur(steady, (1, 11), borderType=cv2.BORDER_REPLICATE), float)[:, 0]


def _erase(grey: Pixels, xs: Indices, middles: Floats, white: float) -> None:
    """Works on a strip round the trace, with one column for each of `xs`."""
    reach = _thickest_px(grey) // 2 + 4
    offsets = np.arange(-reach, reach + 1)[:, None]
    ys = np.rint(middles).astype(np.intp) + offsets
    on_page = np.clip(ys, 0, len(grey) - 1)
    darkness = np.where(ys == on_page, white - grey[on_page, xs].astype(np.float32), 0)
    peaks = darkness[reach - 1 : reach + 2].max(axis=0)
    if not (peaks > FAINTEST_RULE).any():
        return
    depth = float(np.median(peaks[peaks > FAINTEST_RULE]))
    tops, bottoms = _middle_runs(darkness > np.clip(0.4 * depth, 0.7 * FAINTEST_RULE, 2.5 * FAINTEST_RULE))
    inked = bottoms >= tops
    if not inked.any():
        return
    thickness = int(np.percentile((bottoms - tops + 1)[inked], 40))
    darker = darkness > 1.5 * depth + FAINTEST_RULE
    in_run = (offsets >= tops - 1) & (offsets <= bottoms + 1)
    bare = inked & (bottoms - tops <= thickness) & ~(darker & in_run).any(axis=0)
    if len(xs) < LENGTH_TO_THICKNESS * thickness or not _is_rule(inked, bare):
        return
    below_middle = ys - middles
    above, below = (
        inked & ~bare & (side * (end + below_middle[reach]) > thickness / 2 + 0.5)
        for side, end in ((-1, tops), (1, bottoms))
    )
    # A stroke that only touches the rule keeps the half on its own side.
    spare = (np.abs(below_middle) < thickness / 2 + 1) & ((above & (below_middle > 0)) | (below & (below_middle < 0)))
    erased = ((bare & in_run) | (spare & ~darker)) & ~_crossings(above, below, 2 * thickness + 1)
    # Where a black rule crosses pencil, what is kept of it becomes pencil.
    strokes = darkness[[0, -1]][darkness[[0, -1]] > 2.5 * FAINTEST_RULE]
    darkest = np.percentile(strokes, 90) if len(strokes) > FEWEST_DASHES else white
    rows, columns = np.nonzero(erased | (in_run & (darkness > darkest) & ~darker))
    grey[on_page[rows, columns], xs[columns]] = np.where(erased[rows, columns], white, white - darkest)


def _middle_runs(dark: Flags) -> tuple[Indices, Indices]:
    """In each column, the first and last row of the dark run at the middle row, counted from it."""
    middle = len(dark) // 2
    up, down = (np.logical_and.accumulate(half).sum(axis=0) for half in (dark[middle - 1 :: -1], dark[middle + 1 :]))
    return np.where(dark[middle] | (up > 0), -up, 1), np.where(dark[middle] | (down > 0), down, -1)


def _is_rule(inked: Flags, bare: Flags) -> bool:
    """Whole, or in dashes that end in paper on both sides, which the joins of cursive writing do not."""
    first, last = np.flatnonzero(inked)[[0, -1]]
    if inked[first : last + 1].mean() >= LEAST_INKED and bare[first : last + 1].mean() >= LEAST_BARE:
        return True
    runs, touched = runs_of(inked), np.append(0, np.cumsum(inked & ~bare))
    dashes = runs[touched[runs[:, 0]] == touched[runs[:, 1]]]
    return len(dashes) >= max(FEWEST_DASHES, len(runs) / 3) and np.diff(dashes).sum() >= LEAST_IN_DASHES * len(inked)


def _crossings(above: Flags, below: Flags, reach: int) -> Flags:
    """The columns between a stroke that meets the rule from above and one that leaves it below."""

    def seen(flags: Flags, anchor: int) -> Flags:
        return np.asarray(cv2.dilate(flags[None].view(np.uint8), np.ones((1, reach)), anchor=(anchor, 0))[0], bool)

    return (seen(above, 0) & seen(below, reach - 1)) | (seen(below, 0) & seen(above, reach - 1))
