"""Thins ink to its centre lines (Guo and Hall, 1989, algorithm A1).

The libraries' thinning visits every pixel of blank paper in every round; this visits the ink alone.
"""

import numpy as np

from inkstand.analysis.geometry import Flags
from inkstand.drivers.page import Pixels

# As (x, y), anticlockwise from the east.
NEIGHBOURS = ((1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1))
# Enough for a stroke as wide as the middle zone is high.
MOST_PEELINGS = 12


def skeletonise(ink: Flags | Pixels) -> Pixels:
    """From 1 on the ink to 1 on its centre lines."""
    left = np.pad(ink, 1).view(np.uint8)
    flat, inked = left.ravel(), np.flatnonzero(left.view(bool))
    offsets = np.array(NEIGHBOURS) @ (1, left.shape[1])
    for _ in range(MOST_PEELINGS):
        before = len(inked)
        for stays in STAYS:
            arrangements = np.zeros(len(inked), np.uint8)
            for offset in offsets[::-1]:
                arrangements += arrangements + flat.take(inked + offset)
            flat[inked] = kept = stays.take(arrangements)
            inked = inked[kept]
        if len(inked) == before:
            break
    return left[1:-1, 1:-1]


def _stays(side: int) -> Flags:
    """For each arrangement of a pixel's neighbours, whether it is kept."""
    neighbours = np.roll((np.arange(256)[:, None] >> np.arange(8)) & 1, side, axis=1).astype(bool)
    edges, corners = neighbours[:, 0::2], neighbours[:, 1::2]
    after = corners | np.roll(edges, -1, axis=1)
    joins_nothing = np.sum(~edges & after, axis=1) == 1
    thickness = np.minimum(np.sum(edges | corners, axis=1), np.sum(after, axis=1))
    faces_the_side = ~((after[:, 0] | ~corners[:, 3]) & edges[:, 0])
    return np.asarray(~(joins_nothing & (thickness >= 2) & (thickness <= 3) & faces_the_side))


STAYS = (_stays(0), _stays(4))
