"""Whether a later file holds all the writing of an earlier one, as a note does that was added to and exported again."""

from collections import Counter
from typing import BinaryIO

import cv2
import numpy as np

from inkstand.drivers.errors import RefusalError
from inkstand.drivers.formats import read_sheets
from inkstand.drivers.page import Page, Pixels, Points, Strokes

# In grey levels: how far from the paper's shade ink lies, and how far it may move when a picture is saved again.
INK_CONTRAST, SAVING_ERROR = 24, 40
# Writing that is blacked out is not held. This much of the paper round it must still be paper.
LEAST_CLEAR_SHARE = 0.9


def holds_all_of(later: BinaryIO, earlier: BinaryIO) -> bool:
    """Page for page. In any doubt it does not, and both files stay current."""
    try:
        later_sheets = read_sheets(later)
        return all(_holds(next(later_sheets, None), sheet) for sheet in read_sheets(earlier))
    except RefusalError:
        return False


def _holds(later: Page | Strokes | None, earlier: Page | Strokes) -> bool:
    if isinstance(later, Strokes) and isinstance(earlier, Strokes):
        return _marks(earlier, erasing=False) <= _marks(later, erasing=False) and _marks(later, erasing=True) <= _marks(
            earlier, erasing=True
        )
    return isinstance(later, Page) and isinstance(earlier, Page) and _holds_ink(later.grey, earlier.grey)


def _marks(strokes: Strokes, erasing: bool) -> Counter[bytes]:
    rings = [ring for shape in strokes.shapes if shape.erases == erasing for ring in shape.rings]
    return Counter(map(_course, rings if erasing else [*strokes.paths, *rings]))


def _course(path: Points) -> bytes:
    """From its own first point, since an export may be cropped afresh."""
    return np.rint(100 * (path - path[:1])).astype(np.int64).tobytes()


def _holds_ink(later: Pixels, earlier: Pixels) -> bool:
    """From the top left corner, since a page grows to the right and downwards."""
    if (over := later[: earlier.shape[0], : earlier.shape[1]]).shape != earlier.shape:
        return False
    paper = np.full_like(earlier, np.median(earlier[::7, ::7]))
    ink = cv2.absdiff(earlier, paper) > INK_CONTRAST
    changed = cv2.absdiff(earlier, over) > SAVING_ERROR
    lost = (ink & (cv2.absdiff(over, paper) <= INK_CONTRAST / 2)).astype(np.uint8)
    around = cv2.dilate(ink.astype(np.uint8), np.ones((9, 9), np.uint8)).astype(bool) & ~ink
    if cv2.erode(lost, np.ones((1, 2), np.uint8)).any() or cv2.erode(lost, np.ones((2, 1), np.uint8)).any():
        return False
    return bool(changed[around].sum() <= (1 - LEAST_CLEAR_SHARE) * around.sum())
