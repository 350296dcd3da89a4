"""Separates ink from paper."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.analysis.results import AnalysisError
from appliance.analysis.ruling import erase_ruling
from drivers.page import Pixels

# Scanner noise and JPEG ringing stay within this many grey levels of the paper.
FAINTEST_INK = 36
SMALLEST_WRITING_PX = 7
BACKGROUND_CELLS = 160
# A dense A3 page of hand print has about 8,000.
MOST_MARKS = 20_000


@dataclass(frozen=True, eq=False)
class Ink:
    """Every ink pixel, with the connected component that it belongs to."""

    xs: NDArray[np.int32]
    ys: NDArray[np.int32]
    component: NDArray[np.int32]
    component_heights: NDArray[np.int32]
    # A typical component's height: the yardstick for every later size, so that none depends on resolution.
    size_px: float


def find_ink(grey: Pixels) -> Ink | None:
    """None where the page has nothing of the size of writing."""
    mask = _thresholded(_on_white(grey))
    erase_ruling(mask)
    left, top, width, height = cv2.boundingRect(mask)
    if height < SMALLEST_WRITING_PX:
        return None
    mask = mask[top : top + height, left : left + width]
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    widths, heights, areas = np.asarray(stats, np.int32)[:, 2:].T
    legible = heights >= SMALLEST_WRITING_PX
    legible[0] = False
    if not legible.any():
        return None
    size = _weighted_median(heights[legible], np.sqrt(areas[legible]))
    speck = np.maximum(widths, heights) < size / 10
    dash = (heights < size / 6) & (widths > 3 * size)
    frame = (heights > 12 * size) | ((heights > 6 * size) & (heights > 15 * widths))
    is_mark = ~(speck | dash | frame)
    if is_mark.sum() > MOST_MARKS:
        raise AnalysisError(
            f"The page has over {MOST_MARKS:,} separate marks, so it is a picture or a dithered scan. "
            "Scan the writing in grey or colour."
        )
    xs, ys = np.asarray(cv2.findNonZero(mask), np.int32).reshape(-1, 2).T
    component = np.asarray(labels, np.int32)[ys, xs]
    if not (kept := is_mark[component]).any():
        return None
    renumbered = np.cumsum(is_mark, dtype=np.int32) - 1
    return Ink(xs[kept] + left, ys[kept] + top, renumbered[component[kept]], heights[is_mark], size)


def _on_white(grey: Pixels) -> Pixels:
    """Divides out tinted paper, shadows and wide scanner borders."""
    step = max(1, max(grey.shape) // BACKGROUND_CELLS)
    small = np.ascontiguousarray(grey[::step, ::step])
    standing_out = np.subtract(small, cv2.medianBlur(small, 9), dtype=np.int16)
    if np.median(small) < 128 and np.sum(standing_out > FAINTEST_INK) > 3 * np.sum(standing_out < -FAINTEST_INK):
        grey, small = ~grey, ~small  # light ink on a dark ground, as a tablet's dark theme exports it
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    if paper.min() >= 255 - FAINTEST_INK / 2:
        return grey
    paper = cv2.resize(
        cv2.dilate(paper, np.ones((3, 3), np.uint8)), grey.shape[::-1], interpolation=cv2.INTER_LINEAR_EXACT
    )
    # The offset turns a border that is black all through into paper, not into noise.
    return np.asarray(cv2.divide(cv2.add(grey, 24), cv2.add(paper, 24), scale=255))


def _thresholded(grey: Pixels) -> Pixels:
    """Otsu's threshold, held below the paper's own noise, which it would split on a nearly empty page."""
    sample = np.ascontiguousarray(grey[::3, ::3])
    otsu, _ = cv2.threshold(sample, 0, 1, cv2.THRESH_OTSU)
    level = min(otsu or 127, float(np.median(sample[::4, ::4])) - FAINTEST_INK)
    return np.asarray(cv2.threshold(grey, level, 1, cv2.THRESH_BINARY_INV)[1])


def _weighted_median(values: NDArray[np.int32], weights: NDArray[np.float64]) -> float:
    order = np.argsort(values)
    cumulative = np.cumsum(weights[order])
    return float(values[order][np.searchsorted(cumulative, cumulative[-1] / 2)])
