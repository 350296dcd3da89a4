"""Where a line's strokes fall. A copy of the line has the same pattern, and its words written again do not."""

import cv2
import numpy as np

from inkstand.analysis.geometry import in_steps
from inkstand.drivers.page import Pixels

BANDS, STEPS = 4, 128
# In standard deviations of the ink along the line; its ends would move with every lost full stop.
REACH = 1.8


def ink_pattern_of(picture: Pixels) -> bytes:
    """Where the strokes fall along a few bands of the redrawn line, less the broad pattern that its words make."""
    rows = len(picture) // 6
    bands = picture[rows:-rows].reshape(BANDS, rows, -1).sum(axis=1, dtype=np.float32)
    columns, ink = np.arange(bands.shape[1]), bands.sum(axis=0) + 1e-3
    middle = np.average(columns, weights=ink)
    edges = middle + np.sqrt(np.average((columns - middle) ** 2, weights=ink)) * np.linspace(-REACH, REACH, STEPS + 1)
    steps = np.diff([np.interp(edges, columns, np.cumsum(band)) for band in bands])
    fine, broad = (np.asarray(cv2.GaussianBlur(steps, (0, 1), sigma)) for sigma in (0.7, 3))
    return in_steps(fine - broad)[1].tobytes()
