"""Reads each connected piece of ink: is it one character, and does it hold loops? (Ball et al., section 2)"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.analysis.glyphs import to_cell
from appliance.analysis.lines import LineInk
from appliance.analysis.network import shipped_network
from appliance.analysis.results import Box, Character
from models import CHARACTERS, NOT_ONE_CHARACTER

# In units of `Ink.size_px`.
SMALLEST_CHARACTER = 0.33
SMALLEST_LOOP = 0.08
WIDEST_CHARACTER_TO_HEIGHT = 3.5


@dataclass(frozen=True)
class Pieces:
    isolated: tuple[Character, ...]
    exterior_contours: int
    interior_contours: int


def read_pieces(lines: Sequence[LineInk], size_px: float) -> Pieces:
    """Dots, commas and pinholes are left out: their number follows the pen and the scan, not the hand."""
    boxes, cells, exterior, interior = [], [], 0, 0
    for line in lines:
        contours, hierarchy = cv2.findContours(line.mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        for contour, parent in zip(contours, np.reshape(hierarchy, (-1, 4))[:, 3], strict=True):
            x, y, w, h = cv2.boundingRect(contour)
            if parent >= 0:
                interior += max(w, h) - 2 >= SMALLEST_LOOP * size_px
            elif h >= SMALLEST_CHARACTER * size_px:
                exterior += 1
                if w <= WIDEST_CHARACTER_TO_HEIGHT * h:
                    inside = np.zeros((h, w), np.uint8)
                    cv2.drawContours(inside, [contour], 0, 255, cv2.FILLED, offset=(-x, -y))
                    cells.append(to_cell(inside & line.mask[y : y + h, x : x + w]))
                    boxes.append(Box(line.box.x + x, line.box.y + y, w, h))
    logits = shipped_network().read(cells).logits
    odds = np.exp(logits - logits[:, NOT_ONE_CHARACTER:])[:, :NOT_ONE_CHARACTER]
    isolated = [Character(box, CHARACTERS[row.argmax()]) for box, row in zip(boxes, odds, strict=True) if row.sum() > 1]
    return Pieces(tuple(isolated), exterior, interior)
