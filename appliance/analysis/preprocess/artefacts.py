"""Punch holes and the scanner's edges, which are as dark as ink."""

import cv2
import numpy as np
from numpy.typing import NDArray

from inkstand.analysis.geometry import Flags, Indices

# Of the page's width. A hole is 5 to 8 mm across, and within 25 mm of an edge.
HOLE_SIZES = (1 / 60, 1 / 18)
HOLE_MARGIN = 1 / 7
# No pen draws an O this round.
MOST_OFF_CIRCLE = 0.025
# Writing that runs off the page meets its edge only in points.
SHORTEST_EDGE = 1 / 20
SMALLEST_PAGE_PX = 600


def blemishes(boxes: Indices, xs: Indices, ys: Indices, component: Indices, shape: tuple[int, ...]) -> Flags:
    """For each connected component, given its box."""
    x, y, widths, heights = boxes.T
    page_px, longer, shorter = min(shape), np.maximum(widths, heights), np.minimum(widths, heights)
    if page_px < SMALLEST_PAGE_PX:  # a close crop, in which the writing itself meets the edges
        return np.zeros(len(boxes), bool)
    inset = np.min([x, y, shape[1] - x - widths, shape[0] - y - heights], axis=0)
    at_border = np.flatnonzero((inset == 0)[component])
    at_border = at_border[np.isin(xs[at_border], (0, shape[1] - 1)) | np.isin(ys[at_border], (0, shape[0] - 1))]
    edge: Flags = np.bincount(component[at_border], minlength=len(boxes)) > SHORTEST_EDGE * page_px
    edge |= (inset <= 1) & (longer > SHORTEST_EDGE * page_px) & (longer > 6 * shorter)
    hole_sized = (longer > HOLE_SIZES[0] * page_px) & (longer < HOLE_SIZES[1] * max(shape)) & (3 * shorter > longer)
    candidates = hole_sized & (inset < HOLE_MARGIN * page_px)
    near = np.flatnonzero(candidates[component])
    near = near[np.argsort(component[near], kind="stable")]
    for pixels in np.split(near, np.flatnonzero(np.diff(component[near])) + 1) if len(near) else ():
        row_ends = np.diff(ys[pixels], prepend=-1, append=-1) != 0
        rim = pixels[row_ends[:-1] | row_ends[1:]]
        edge[component[pixels[0]]] |= _is_round(np.column_stack([xs[rim], ys[rim]]).astype(np.int32))
    return edge


def _is_round(points: NDArray[np.int32]) -> bool:
    """A hole scans as a disc, a ring or a crescent of shadow. The corners of each one's hull lie on a circle."""
    hull = np.asarray(cv2.convexHull(points), float).reshape(-1, 2)
    if len(hull) < 14:
        return False
    hull -= hull.mean(axis=0)
    centre = np.linalg.lstsq(np.column_stack([2 * hull, np.ones(len(hull))]), np.square(hull).sum(axis=1), None)[0][:2]
    radii = np.hypot(*(hull - centre).T)
    return bool(
        radii.std() < max(MOST_OFF_CIRCLE * radii.mean(), 0.3) and 1.2 * radii.mean() < np.ptp(hull, axis=0).max()
    )
