"""Erases long straight rules, which would join every word on a line into one."""

import cv2
import numpy as np

from drivers.page import Pixels

WINDOW_OF_PAGE = 1 / 12
SHORTEST_RULE_OF_PAGE = 1 / 4
# A faint rule comes through the threshold in pieces.
LEAST_COVER = 0.8
# A pen stroke in a close crop can span the image, but it is never this long for its thickness.
RULE_LENGTH_TO_THICKNESS = 100
EVERY_COLUMN = 6


def erase_ruling(mask: Pixels) -> None:
    """Changes `mask` (ink 1, paper 0) in place."""
    _erase_horizontal_rules(mask)
    _erase_horizontal_rules(mask.T)


def _erase_horizontal_rules(mask: Pixels) -> None:
    width = mask.shape[1]
    # A sample of the columns shows a rule as well as all do. The dilation lets it tilt.
    sampled = cv2.dilate(np.ascontiguousarray(mask[:, ::EVERY_COLUMN]), np.ones((3, 1), np.uint8))
    window = min(max(21, round(width * WINDOW_OF_PAGE / EVERY_COLUMN)) | 1, 255)
    covered = cv2.boxFilter(sampled, -1, (window, 1), normalize=False, borderType=cv2.BORDER_CONSTANT)
    runs = (covered >= LEAST_COVER * window).view(np.uint8)
    if not runs.any():
        return
    runs = np.asarray(cv2.dilate(runs, np.ones((1, window), np.uint8)))
    for outline in cv2.findContours(runs, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        _, y, length, height = cv2.boundingRect(outline)
        if length * EVERY_COLUMN >= width * SHORTEST_RULE_OF_PAGE:
            rows = slice(max(0, y - 12), y + height + 12)
            rule = np.zeros_like(runs[rows])
            cv2.drawContours(rule, [outline], 0, 1, cv2.FILLED, offset=(0, -rows.start))
            _erase(mask[rows], np.repeat(rule, EVERY_COLUMN, axis=1)[:, :width], length * EVERY_COLUMN)


def _erase(strip: Pixels, rule: Pixels, length_px: int) -> None:
    """Clears the rule but for the columns where a stroke makes it thicker."""
    depths = (strip & rule).sum(axis=0)
    thickness = int(np.median(depths[depths > 0])) if depths.any() else length_px
    if length_px < RULE_LENGTH_TO_THICKNESS * thickness:
        return
    crossing = cv2.morphologyEx(
        np.ascontiguousarray(strip), cv2.MORPH_OPEN, np.ones(((thickness + 2) | 1, 1), np.uint8)
    )
    thin = rule > crossing
    # Along the foot of dense writing the cover is as high, but most of it belongs to upright strokes.
    if np.count_nonzero((thin & (strip > 0)).any(axis=0)) > length_px / 2:
        strip[thin] = 0
