"""The connected components of a mask, for its inked pixels alone."""

import cv2
import numpy as np

from inkstand.analysis.geometry import Indices
from inkstand.drivers.page import Pixels

BAND_ROWS = 192


def labelled(mask: Pixels) -> tuple[Indices, Indices, Indices]:
    """Each inked pixel's x, y and component, from 0.

    It works in bands, since a whole page's labels would take four times its memory, and most of the time.
    """
    parts, seams, above, count = [], set[tuple[int, int]](), np.zeros(0, np.int32), 0
    for top in range(0, len(mask), BAND_ROWS):
        band = mask[top : top + BAND_ROWS + 1]  # with the next band's first row
        found, labels = cv2.connectedComponents(band)
        labels, places = np.asarray(labels, np.int32), np.flatnonzero(band[:BAND_ROWS].astype(bool))
        ys, xs = np.divmod(places.astype(np.int32), mask.shape[1])
        parts.append((xs, ys + top, labels.ravel()[places] + (count - 1)))
        first_row, last_row = (row[row > 0] + (count - 1) for row in (labels[0], labels[-1]))
        seams.update(zip(above.tolist(), first_row.tolist(), strict=False))
        above, count = last_row, count + found - 1
    xs, ys, piece = (np.concatenate(each) for each in zip(*parts, strict=True))
    return xs, ys, _joined(count, seams)[piece]


def _joined(count: int, seams: set[tuple[int, int]]) -> Indices:
    """Each piece's component. Pieces that share a seam take their least number, until none changes."""
    least, ends = np.arange(count), np.array(sorted(seams), np.intp).reshape(-1, 2)
    while ((roots := least[ends])[:, 0] != roots[:, 1]).any():
        np.minimum.at(least, roots.max(axis=1), roots.min(axis=1))
        while ((onward := least[least]) != least).any():
            least = onward
    return np.unique(least, return_inverse=True)[1].astype(np.int32)
