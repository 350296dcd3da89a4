"""The page and stroke types: all that the analysis knows of the outside world."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
Points: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Strokes:
    """Pen-down paths as N x 2 arrays of (x, y), with y growing downwards and one unit on both axes.

    `dynamics`, if given, holds each path's (seconds, pressure), with NaN for what the file does not record.
    """

    paths: tuple[Points, ...]
    units_per_mm: float | None
    dynamics: tuple[Points, ...] = ()


@dataclass(frozen=True, eq=False)
class Page:
    """A page as displayed: grey, with square pixels.

    `pen` holds the strokes that it was drawn from, if any, as N x 4 arrays of (x, y, seconds, pressure).
    """

    grey: Pixels
    px_per_mm: float | None
    medium: str = "image"  # or "strokes"
    pen: tuple[Points, ...] = ()
