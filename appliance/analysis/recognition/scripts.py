"""Which script a page, and each of its lines, is written in."""

from collections.abc import Sequence

import numpy as np

from inkstand.analysis.geometry import Floats
from inkstand.analysis.recognition.line_network import Reading
from inkstand.models import NO_SCRIPT, SCRIPTS, Script

# A few marks could be in any script. A page starts with this many frames for Latin, and a line for its page's script.
PRESUMED_ON_A_PAGE, PRESUMED_IN_A_LINE = 10, 50
# The frames of a script that the network does not know are shared among those that it does.
LEAST_SHARE = 0.5


def page_script(readings: Sequence[Reading]) -> Script:
    return _most_of(np.sum([reading.script_frames for reading in readings], axis=0), "Latin", PRESUMED_ON_A_PAGE)


def line_scripts(readings: Sequence[Reading]) -> list[Script]:
    presumed = page_script(readings)
    return [_most_of(reading.script_frames, presumed, PRESUMED_IN_A_LINE) for reading in readings]


def _most_of(frames: Floats, presumed: Script, presumed_frames: int) -> Script:
    """Marks that are in no script count as `other`."""
    frames = np.append(frames[: NO_SCRIPT - 1], frames[NO_SCRIPT - 1 :].sum())
    frames = frames + presumed_frames * (np.array(SCRIPTS) == presumed)
    return SCRIPTS[frames.argmax()] if frames.max() >= LEAST_SHARE * frames.sum() else "other"
