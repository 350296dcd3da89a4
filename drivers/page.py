"""The page and stroke types: all that the analysis knows of the outside world."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
Points: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Strokes:
    """Pen-down paths as N x 2 arrays of (x, y), with y growing downwards and one unit on both axes."""

    paths: tuple[Points, ...]
    units_per_mm: float | None


@dataclass(frozen=True, eq=False)
class Page:
    """A page as displayed: upright, with square pixels, grey, and ink dark on light."""

    grey: Pixels
    px_per_mm: float | None
    medium: str = "image"  # or "strokes"
