"""Reads each connected piece of ink: is it an isolated character, and has it loops? (Ball et al., section 2)"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.analysis.glyphs import to_cell
from appliance.analysis.lines import LineInk
from appliance.analysis.network import shipped_network
from appliance.analysis.results import Box, Character
from models import CHARACTERS

# In middle zones.
SMALLEST_NEIGHBOUR = 0.3
SMALLEST_PIECE = 0.5
REACH_FROM_CENTRE = 0.15
SMALLEST_LOOP = 0.15
# A faint pen breaks joined writing into fragments. They share columns, and the network is seldom sure of one.
MOST_SHARED_WIDTH = 0.3
LEAST_CERTAINTY = 0.85
WIDEST_CHARACTER_TO_HEIGHT = 3.5
# Cut from its line, a character does not show its case, and these cannot be told apart either.
_SHAPES = np.array(list(CHARACTERS.lower().translate(str.maketrans("01i9q52", "ollggsz"))))
SAME_SHAPE = (_SHAPES[:, None] == _SHAPES).astype(np.float32)


@dataclass(frozen=True)
class Pieces:
    isolated: tuple[Character, ...]
    exterior_contours: int
    interior_contours: int


def read_pieces(lines: Sequence[LineInk], middle_px: float) -> Pieces:
    """Dots, commas and pinholes are left out: their number follows the pen and the scan, not the hand."""
    boxes, cells, exterior, interior = [], [], 0, 0
    for line in lines:
        contours, hierarchy = cv2.findContours(line.mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        x, y, w, h = np.array([cv2.boundingRect(contour) for contour in contours]).T
        is_hole = np.reshape(hierarchy, (-1, 4))[:, 3] >= 0
        centre, reach = line.centre[x + w // 2], REACH_FROM_CENTRE * middle_px
        is_piece = ~is_hole & (h > SMALLEST_PIECE * middle_px) & (y < centre - reach) & (y + h > centre + reach)
        exterior += int(is_piece.sum())
        # A hole's contour runs through the ink around it, a pixel outside on each side.
        interior += int(np.sum(is_hole & (np.maximum(w, h) - 2 > SMALLEST_LOOP * middle_px)))
        is_neighbour = ~is_hole & (h >= SMALLEST_NEIGHBOUR * middle_px)
        alone = _shared_widths(x, w, is_neighbour) < MOST_SHARED_WIDTH * w
        for contour in compress(contours, is_piece & alone & (w <= WIDEST_CHARACTER_TO_HEIGHT * h)):
            box = Box(*cv2.boundingRect(contour))
            inside = np.zeros((box.h, box.w), np.uint8)
            cv2.drawContours(inside, [contour], 0, 255, cv2.FILLED, offset=(-box.x, -box.y))
            cells.append(to_cell(inside & line.mask[box.y : box.y + box.h, box.x : box.x + box.w]))
            boxes.append(box._replace(x=line.box.x + box.x, y=line.box.y + box.y))
    odds = np.exp(shipped_network().read(cells).logits)
    chances = (odds / odds.sum(axis=1, keepdims=True))[:, : len(CHARACTERS)]
    certain = np.flatnonzero((chances @ SAME_SHAPE).max(axis=1) > LEAST_CERTAINTY)
    return Pieces(tuple(Character(boxes[i], CHARACTERS[chances[i].argmax()]) for i in certain), exterior, interior)


def _shared_widths(x: NDArray[np.intp], w: NDArray[np.intp], counted: NDArray[np.bool_]) -> NDArray[np.intp]:
    """For each counted piece, how many of its columns hold another."""
    edges = np.zeros((x + w).max() + 1, np.intp)
    np.add.at(edges, x[counted], 1)
    np.add.at(edges, (x + w)[counted], -1)
    crowded_before = np.append(0, np.cumsum(np.cumsum(edges) > 1))
    return np.asarray(crowded_before[x + w] - crowded_before[x])
