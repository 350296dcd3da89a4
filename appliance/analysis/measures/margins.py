"""The margins, from the writing to the sheet's edges."""

from collections.abc import Iterator, Sequence

import numpy as np

from inkstand.analysis.geometry import Axes
from inkstand.analysis.layout.normalise import Strip
from inkstand.analysis.measures.samples import Taken
from inkstand.analysis.results import Box

# Of the longest line: a shorter one stopped before the margin.
FULL_LINE = 0.7


def margin_samples(strips: Sequence[Strip], sheet: Box, turn_degrees: int) -> Iterator[Taken]:
    """As they lie once the page is turned upright."""
    axes = Axes(turn_degrees)
    sheet_left, sheet_right, sheet_top = _edges(sheet, axes)
    longest = max(strip.line.length for strip in strips)
    for line in (strip.line for strip in strips):
        if line.length >= FULL_LINE * longest:
            left, right, _ = _edges(line.box, axes)
            yield "left_margin", max(left - sheet_left, 0), line.box
            yield "right_margin", max(sheet_right - right, 0), line.box
    _, _, top = _edges(strips[0].line.box, axes)
    yield "top_margin", max(top - sheet_top, 0), strips[0].line.box


def _edges(box: Box, axes: Axes) -> tuple[float, float, float]:
    """Left, right and top."""
    along, down = axes.from_page(np.array([box.x, box.x + box.w]), np.array([box.y, box.y + box.h]))
    return float(along.min()), float(along.max()), float(down.min())
