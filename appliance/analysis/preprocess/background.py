"""The page as if its paper were white and plain."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from inkstand.analysis.corrections import Corrections
from inkstand.analysis.preprocess.ruling import without_ruling
from inkstand.analysis.results import Box
from inkstand.drivers.page import Page, Pixels

# Scanner noise and JPEG ringing stay within this many grey levels of the paper.
FAINTEST_INK = 36
BACKGROUND_CELLS = 160


@dataclass(frozen=True, eq=False)
class Paper:
    """`white` is the level of bare paper in `grey`, and `sheet` the part of the picture inside any dark border."""

    grey: Pixels
    white: float
    sheet: Box
    scanned: bool
    may_hold_print: bool = True


def cleaned(page: Page) -> Paper:
    """Divides out tinted paper, shadows and wide scanner borders, and erases ruling."""
    grey = page.grey
    if page.medium == "strokes":
        # An export that gives ink as filled outlines gives type in the same way.
        return Paper(grey, 255, Box(0, 0, grey.shape[1], grey.shape[0]), scanned=False, may_hold_print=not page.pen)
    step = max(1, max(grey.shape) // BACKGROUND_CELLS)
    small = np.ascontiguousarray(grey[::step, ::step])
    standing_out = np.subtract(small, cv2.medianBlur(small, 9), dtype=np.int16)
    if np.median(small) < 128 and np.sum(standing_out > FAINTEST_INK) > 3 * np.sum(standing_out < -FAINTEST_INK):
        grey, small = ~grey, ~small  # light ink on a dark ground, as a tablet's dark theme exports it
    sheet = _sheet(grey, step)
    ground = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    if ground.min() < 255 - FAINTEST_INK / 2:
        ground = cv2.add(cv2.dilate(ground, np.ones((3, 3), np.uint8)), 24)
        ground = cv2.resize(ground, grey.shape[::-1], interpolation=cv2.INTER_LINEAR_EXACT)
        # The offset turns a border that is black all through into paper, not into noise.
        grey = np.asarray(cv2.divide(cv2.add(grey, 24), ground, scale=255))
    white = float(np.median(grey[::step, ::step]))
    return Paper(without_ruling(grey, white), white, sheet, scanned=True)


def _sheet(grey: Pixels, step: int) -> Box:
    least = np.percentile(grey[::step, ::step], 90) / 3
    columns = np.flatnonzero((grey[:: 4 * step] >= least).mean(axis=0) > 0.2)
    rows = np.flatnonzero((grey[:, :: 4 * step] >= least).mean(axis=1) > 0.2)
    if not len(columns) or not len(rows):
        return Box(0, 0, grey.shape[1], grey.shape[0])
    return Box(int(columns[0]), int(rows[0]), int(np.ptp(columns)) + 1, int(np.ptp(rows)) + 1)


def within_regions(paper: Paper, corrections: Corrections) -> Paper:
    """Bare wherever the examiner has left the page out."""
    if not (corrections.included or corrections.excluded):
        return paper
    grey = np.full_like(paper.grey, paper.white) if corrections.included else paper.grey.copy()
    for x, y, w, h in corrections.included:
        grey[y : y + h, x : x + w] = paper.grey[y : y + h, x : x + w]
    for x, y, w, h in corrections.excluded:
        grey[y : y + h, x : x + w] = paper.white
    return replace(paper, grey=grey)
