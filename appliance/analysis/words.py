"""Words, as the runs of ink between wide gaps in a line's column projection (Breci et al., section 3.2)."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.analysis.lines import LineInk
from appliance.analysis.results import Box

# In units of `Ink.size_px`.
THRESHOLD_RANGE = (0.25, 1.3)
WIDEST_COUNTED_GAP = 2.0
SMALLEST_WORD = 0.3

THRESHOLD_OF_WORD_GAP = 0.55


def _ink_runs(line: LineInk) -> NDArray[np.intp]:
    """The first and the after-last column of each run of inked columns."""
    inked = np.concatenate([[False], line.mask.any(axis=0), [False]])
    return np.flatnonzero(inked[1:] != inked[:-1]).reshape(-1, 2)


def _gaps(runs: NDArray[np.intp]) -> NDArray[np.intp]:
    return runs[1:, 0] - runs[:-1, 1]


def gap_threshold_px(lines: Sequence[LineInk], size_px: float) -> float:
    """The width that best parts the page's gaps into two groups (Otsu's criterion): between letters, between words."""
    gaps = np.sort(np.concatenate([_gaps(_ink_runs(line)) for line in lines]))
    low, high = (bound * size_px for bound in THRESHOLD_RANGE)
    if len(gaps) < 2:
        return round((low + high) / 2, 1)
    # Word gaps vary far more than letter gaps do; square roots give the two groups a like spread.
    values = np.sqrt(np.minimum(gaps, WIDEST_COUNTED_GAP * size_px))
    narrow = np.arange(1, len(gaps))
    wide, sums = len(gaps) - narrow, np.cumsum(values)[:-1]
    split = int(np.argmax(narrow * wide * ((values.sum() - sums) / wide - sums / narrow) ** 2))
    # A wholly joined hand has no gaps between letters, and the best split would part its word gaps in two.
    threshold = min((gaps[split] + gaps[split + 1]) / 2, THRESHOLD_OF_WORD_GAP * np.median(gaps[split + 1 :]))
    return round(float(np.clip(threshold, low, high)), 1)


def find_words(line: LineInk, threshold_px: float, size_px: float) -> tuple[tuple[Box, ...], tuple[int, ...]]:
    """The words' boxes and the gaps between them. A dot, comma or quotation mark on its own is not a word."""
    runs = _ink_runs(line)
    spaces = _gaps(runs)
    wide = np.flatnonzero(spaces > threshold_px)
    words, gaps = list[Box](), list[int]()
    for group, gap in zip(np.split(runs, wide + 1), [0, *spaces[wide]], strict=True):
        x, y, w, h = cv2.boundingRect(line.mask[:, group[0, 0] : group[-1, 1]])
        crosses_centre = y <= line.centre[group[0, 0] + x + w // 2] <= y + h
        if h >= SMALLEST_WORD * size_px and (crosses_centre or w > size_px / 2):
            if words:
                gaps.append(int(gap))
            words.append(Box(line.box.x + int(group[0, 0]) + x, line.box.y + y, w, h))
    return tuple(words), tuple(gaps)
