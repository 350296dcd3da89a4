"""The upper, middle and lower zones of a line (Breci et al., section 3.1)."""

import cv2
import numpy as np

from appliance.analysis.lines import LineInk
from appliance.analysis.results import Zones

MIDDLE_ZONE_OF_PEAK = 1 / 4
BASELINE_POINTS = 12


def find_zones(line: LineInk) -> tuple[Zones, tuple[tuple[int, float], ...]]:
    """The zones' heights, and the baseline: the foot of the middle zone, in page pixels.

    The middle zone is the rows around the projection's peak that hold a quarter of its ink. The other two run
    on from there to the first empty row.
    """
    xs, ys = np.asarray(cv2.findNonZero(line.mask), np.intp).reshape(-1, 2).T
    rows = ys - np.rint(line.centre).astype(np.intp)[xs]
    above = 1 - int(rows.min())
    projection = np.append(np.bincount(rows + above), 0)
    peak = int(projection.argmax())

    def rows_around_peak(least: float) -> tuple[int, int]:
        below = projection < least
        return peak - int(below[peak::-1].argmax()) + 1, peak + int(below[peak:].argmax())

    top, foot = rows_around_peak(projection[peak] * MIDDLE_ZONE_OF_PEAK)
    first, last = rows_around_peak(1)
    columns = np.linspace(0, line.box.w - 1, BASELINE_POINTS).astype(int)
    baseline = tuple(
        (line.box.x + int(x), round(line.box.y + float(line.centre[x]) + foot - above, 1)) for x in columns
    )
    return Zones(top - first, foot - top, last - foot), baseline
