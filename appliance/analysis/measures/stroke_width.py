"""The width of the pen's stroke: the area of ink over half the length of its outline."""

from collections.abc import Iterator

import cv2
import numpy as np

from inkstand.analysis.geometry import Floats, Indices, weighted_quantile
from inkstand.analysis.layout.line_ink import LineInk
from inkstand.analysis.measures.samples import Taken
from inkstand.analysis.preprocess.background import Paper
from inkstand.analysis.recognition.words import Words

# Of the middle zone. Outlines are measured in chords, which do not count the pixels' staircase.
CHORD = 0.15
# In stroke widths: the reach of the neighbourhood in which area and outline are summed.
AROUND = 1.2
SINGLE_STROKE = 0.2
FULL_INK_PERCENTILE = 98
EVERY_PIXEL = 3


def stroke_width_samples(words: Words, paper: Paper) -> Iterator[Taken]:
    """The 20th percentile along each word's strokes, since two strokes that run together are wider than the pen."""
    strip = words.letters.reading.strip
    widths = _widths_px(strip.line, paper, CHORD * strip.band.height)
    for index, box in enumerate(words.boxes):
        own = widths[words.word[::EVERY_PIXEL] == index]
        if len(own):
            # A wide stroke has more pixels for its length, so each of them counts for less.
            yield "stroke_width", weighted_quantile(own, 1 / np.maximum(own, 0.1), SINGLE_STROKE), box


def _widths_px(line: LineInk, paper: Paper, chord_px: float) -> Floats:
    """At every few pixels of the ink. Area and outline are summed on a grid whose cells are about a pen wide."""
    points, steps = _outline_steps(line, chord_px)
    cell_px = 2 * len(line.xs) / max(float(steps.sum()), 1)
    rows, columns = int(line.box.h / cell_px) + 1, int(line.box.w / cell_px) + 1

    def cells_of(xs: Indices, ys: Indices) -> Indices:
        return (ys / cell_px).astype(np.intp) * columns + (xs / cell_px).astype(np.intp)

    def summed_around(cells: Indices, amounts: Floats) -> Floats:
        grid = np.bincount(cells, amounts, rows * columns).reshape(rows, columns)
        return np.asarray(cv2.GaussianBlur(grid.astype(np.float32), (0, 0), AROUND), np.float32).ravel()

    ink_cells = cells_of(line.xs - line.box.x, line.ys - line.box.y)
    area = summed_around(ink_cells, _cover(line, paper))
    outline = summed_around(cells_of(*points.T), steps)
    sampled = ink_cells[::EVERY_PIXEL]
    return np.asarray(2 * area[sampled] / np.maximum(outline[sampled], 1e-3))


def _outline_steps(line: LineInk, chord_px: float) -> tuple[Indices, Floats]:
    """Each outline point in the mask, and its part of the outline's length."""
    outlines, is_hole = line.contours
    points, sizes = np.concatenate(outlines).astype(np.intp), np.array([len(outline) for outline in outlines])
    starts, span = np.repeat(np.cumsum(sizes) - sizes, sizes), max(2, round(chord_px))
    ahead = starts + (np.arange(len(points)) - starts + span) % np.repeat(sizes, sizes)
    # An outline runs through the middles of the outermost pixels, half a pixel inside the ink's edge.
    offsets = np.repeat(np.where(is_hole, -np.pi, np.pi) / sizes, sizes)
    return points, np.hypot(*(points[ahead] - points).T) / span + offsets


def _cover(line: LineInk, paper: Paper) -> Floats:
    """Each ink pixel's darkness, with its share of the grey fringe, against the line's full ink.

    Blur keeps this sum, so neither the threshold nor the resolution has a say in it.
    """
    x, y, w, h = line.box
    darkness = cv2.subtract(np.full((h, w), round(paper.white), np.uint8), paper.grey[y : y + h, x : x + w])
    near = cv2.boxFilter(line.mask & 1, -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
    shared = cv2.boxFilter(cv2.divide(darkness, near, scale=16, dtype=cv2.CV_16U), -1, (3, 3), normalize=False)
    full = np.percentile(darkness.ravel()[line.in_mask[::EVERY_PIXEL]], FULL_INK_PERCENTILE)
    return np.asarray(shared.ravel()[line.in_mask] / (16 * max(full, 1)))
