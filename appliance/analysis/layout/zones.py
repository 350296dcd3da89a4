"""The upper, middle and lower zones of a line, along its own baseline (Breci et al., section 3.1)."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkstand.analysis.layout.line_ink import LineInk

# The paper's quarter takes in the feet of the tall letters, and overstates real writing by about a fifth.
MIDDLE_ZONE_OF_PEAK = 0.3
# The projection is smoothed in proportion to the writing and read between rows, so that resolution does not matter.
BLUR_OF_SPREAD = 0.06
STEPS_PER_PX = 4
# In middle zones: a faint pen, or a rule, leaves breaks this wide in a stroke.
WIDEST_BREAK = 0.15


@dataclass(frozen=True)
class Band:
    """The edges of the zones, in pixels below the line's centre."""

    highest: float
    top: float
    foot: float
    lowest: float

    @property
    def height(self) -> float:
        return self.foot - self.top

    @property
    def centre(self) -> float:
        return (self.top + self.foot) / 2


def middle_band(line: LineInk) -> Band:
    """The middle zone is the rows around the projection's peak that hold 30% of its ink."""
    first, blur = float(line.below.min()), max(BLUR_OF_SPREAD * float(line.below.std()), 0.5)
    margin = round(4 * blur * STEPS_PER_PX) + 2 * STEPS_PER_PX
    counts = np.pad(np.bincount(((line.below - first) * STEPS_PER_PX + 0.5).astype(np.intp)), margin)
    rows = first + (np.arange(len(counts)) - margin) / STEPS_PER_PX
    projection = np.asarray(cv2.GaussianBlur(counts[None].astype(float), (0, 0), blur * STEPS_PER_PX, sigmaY=0.01))[0]
    peak = int(projection.argmax())
    least = projection[peak] * MIDDLE_ZONE_OF_PEAK

    def edge(outwards: int) -> float:
        outside = peak + outwards * int((projection[peak::outwards] < least).argmax())
        between = [outside, outside - outwards]
        return float(np.interp(least, projection[between], rows[between]))

    top, foot, inked = edge(-1), edge(1), rows[counts > 0]
    # The other zones end at the first empty rows.
    blocks = np.split(inked, np.flatnonzero(np.diff(inked) > max(1.6, WIDEST_BREAK * (foot - top))) + 1)
    body = min(blocks, key=lambda block: max(block[0] - rows[peak], rows[peak] - block[-1]))
    highest, lowest = float(body[0]) - 0.5, float(body[-1]) + 0.5
    top, foot = float(np.clip(top, highest, lowest - 1)), float(np.clip(foot, highest + 1, lowest))
    return Band(highest, top, max(foot, top + 1), lowest)
