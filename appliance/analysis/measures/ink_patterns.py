"""The fine pattern of a word's or a letter's ink. A copy has the same pattern, and writing it again does not."""

import functools

import numpy as np

from inkstand.analysis.geometry import Floats, Indices

# Ink is counted on a grid this many times finer than the pattern's, so that little hangs on where a cell's edge falls.
FINER = 2


def means_by_group(values: Floats, group: Indices, groups: int) -> Floats:
    return np.bincount(group, values, groups) / np.maximum(np.bincount(group, minlength=groups), 1)


def patterns_of(
    across: Floats, down: Floats, group: Indices, groups: int, shape: tuple[int, int], blurs: tuple[float, float]
) -> Floats:
    """A row of unit length for each group of pixels. The pattern covers from -1 to 1 each way.

    `blurs` are in cells. The broad one is taken from the fine one, which keeps the strokes and drops the general shape.
    """
    rows, columns = FINER * shape[0], FINER * shape[1]
    inside = (np.abs(across) < 1) & (np.abs(down) < 1)
    row = ((down[inside] + 1) * (rows / 2)).astype(np.intp)
    column = ((across[inside] + 1) * (columns / 2)).astype(np.intp)
    ink = np.bincount((group[inside] * rows + row) * columns + column, minlength=groups * rows * columns)
    grids = ink.reshape(groups, rows, columns).astype(np.float32)
    fine, broad = (_blurring(shape[0], blur) @ grids @ _blurring(shape[1], blur).T for blur in blurs)
    return unit_rows((fine - broad).reshape(groups, -1))


def unit_rows(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9))


@functools.cache
def _blurring(cells: int, blur: float) -> Floats:
    """From the finer grid to the pattern's, along one side."""
    apart = (np.arange(cells)[:, None] + 0.5) - (np.arange(FINER * cells) + 0.5) / FINER
    return np.asarray(np.exp(-0.5 * (apart / blur) ** 2) / blur, np.float32)
