"""Makes isolated glyphs look like ink cut from a page, and composes the "not one character" class."""

import random

import cv2
import numpy as np

from inkstand.analysis.recognition.glyphs import to_cell
from inkstand.drivers.page import Pixels, Points
from inkstand.models import CHARACTERS
from training.characters.glyph_sets import ENLARGEMENT, Glyphs, enlarged, trimmed

ASCENDING, DESCENDING = "bdfhklt", "gjpqy"
# Lower case in roughly the proportions of running text.
RUNNING_TEXT = "eeeeeetttttaaaaooooiiiinnnnssshhhrrrddllccuummwffggyppbvk"
MIDDLE_ZONE_PX = 24
CANVAS_PX = 112


def _distorted(image: Pixels, chance: random.Random) -> Pixels:
    """Enlarged, turned, slanted and stretched."""
    turn, slant, stretch = chance.gauss(0, 0.07), chance.gauss(-0.03, 0.14), np.exp(chance.gauss(0, 0.12))
    linear = ENLARGEMENT * np.array([[stretch, slant - turn], [turn, 1]])
    shift = CANVAS_PX / 2 - linear @ np.array(image.shape) / 2
    return trimmed(np.asarray(cv2.warpAffine(image, np.column_stack([linear, shift]), (CANVAS_PX, CANVAS_PX))))


def _bilevel(ink: Pixels, chance: random.Random) -> Pixels:
    """Thresholded as a page is; the level stands in for the pen's width."""
    if chance.random() < 0.45:  # a fine pen: only the ridge of each stroke
        ridge = ink > chance.uniform(0.7, 0.88) * cv2.dilate(ink, np.ones((3, 3), np.uint8))
        return np.where(ridge & (ink > ink.max() // 3), 255, 0).astype(np.uint8)
    return np.asarray(cv2.threshold(ink, int(ink.max()) * chance.uniform(0.25, 0.65), 255, cv2.THRESH_BINARY)[1])


def _side(ink: Pixels, column: int) -> int:
    """The row at which a joining stroke meets one edge of a trimmed glyph."""
    return len(ink) - 1 - int(ink[::-1, column].argmax())


def _with_joining_strokes(ink: Pixels, chance: random.Random) -> Pixels:
    """With the stubs that a letter keeps when it is cut out of a cursive word."""
    height, width = ink.shape
    margin, pen = max(2, round(min(height, width) * chance.uniform(0.1, 0.3))), max(1, max(height, width) // 12)
    padded = np.zeros((height, width + 2 * margin), np.uint8)
    padded[:, margin:-margin] = ink
    if chance.random() < 0.6:
        row = _side(ink, 0)
        cv2.line(padded, (0, row + round(margin * chance.uniform(0, 1.3))), (margin, row), 255, pen)
    if chance.random() < 0.7:
        row = _side(ink, -1)
        end = (width + 2 * margin, row - round(margin * chance.uniform(-0.2, 1)))
        cv2.line(padded, (margin + width, row), end, 255, pen)
    return padded


def single_cell(image: Pixels, character: str, chance: random.Random) -> Pixels:
    """One glyph: as it is, distorted, or distorted and thresholded."""
    draw = chance.random()
    if draw < 0.15:
        return to_cell(trimmed(enlarged(image)))
    ink = _distorted(image, chance)
    if draw > 0.5:
        ink = trimmed(_bilevel(np.asarray(cv2.GaussianBlur(ink, (3, 3), 0)), chance))
        if character.islower() and chance.random() < 0.5:
            ink = _with_joining_strokes(ink, chance)
    return to_cell(trimmed(ink))


class Compositor:
    """Sets several glyphs on a baseline, touching or joined by a stroke. The results are synthetic."""

    def __init__(self, glyphs: Glyphs, chance: random.Random) -> None:
        self._chance, self._images = chance, glyphs.images
        self._of = {character: np.flatnonzero(glyphs.classes == index) for index, character in enumerate(CHARACTERS)}

    def _letter(self, character: str) -> tuple[Pixels, int]:
        """A glyph at its size in running text, and the row of its top."""
        chance, pool = self._chance, self._of[character]
        ink = _distorted(self._images[pool[chance.randrange(len(pool))]], chance)
        tall = character in ASCENDING + DESCENDING or not character.islower()
        height = round(MIDDLE_ZONE_PX * (chance.uniform(1.4, 2.1) if tall else chance.uniform(0.85, 1.15)))
        width = min(max(2, round(ink.shape[1] * height / len(ink))), 2 * MIDDLE_ZONE_PX)
        ink = trimmed(_bilevel(np.asarray(cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA)), chance))
        baseline = 3 * MIDDLE_ZONE_PX + chance.randint(-2, 2)
        return ink, baseline - (MIDDLE_ZONE_PX if character in DESCENDING else len(ink))

    def _set(self, text: str, joined_share: float, gaps: tuple[int, int]) -> tuple[Pixels, Points]:
        """The ink, and each character's first and last column. Unjoined letters lie `gaps` apart."""
        chance, canvas = self._chance, np.zeros((5 * MIDDLE_ZONE_PX, 3 * MIDDLE_ZONE_PX * len(text)), np.uint8)
        pen, left, pen_at, edges = chance.randint(1, 3), 0, None, list[list[float]]()
        for character in text:
            if character == " ":
                edges.append([left, left := left + round(MIDDLE_ZONE_PX * chance.uniform(0.7, 2))])
                pen_at = None
                continue
            ink, top = self._letter(character)
            first: float = left
            if pen_at and chance.random() < joined_share:
                left += chance.randint(0, 11)
                cv2.line(canvas, pen_at, (left, top + _side(ink, 0)), 255, pen)
                first = edges[-1][1] = (first + left) / 2
            elif pen_at:
                first = left = max(0, left + chance.randint(*gaps))
            canvas[top : top + len(ink), left : left + ink.shape[1]] |= ink
            left += ink.shape[1]
            edges.append([first, left])
            pen_at = (left - 1, top + _side(ink, -1))
        return canvas, np.array(edges, float)

    def line(self, text: str) -> tuple[Pixels, Points]:
        return self._set(text, 0 if text == text.upper() else self._chance.choice([0, 0.5, 0.9, 1]), (-3, 8))

    def cell(self) -> Pixels:
        chance = self._chance
        text = chance.choices(RUNNING_TEXT, k=chance.choice([2, 2, 2, 2, 2, 3, 3, 3, 4, 5, 7]))
        if chance.random() < 0.12:
            text[0] = chance.choice(CHARACTERS)
        canvas, edges = self._set("".join(text), chance.random() < 0.6, (-3, -1))
        if chance.random() < 0.12:  # what a sliding window sees between two letters
            first, second = edges[:2].mean(axis=1).astype(int)
            canvas = canvas[:, first : max(second, first + 8)]
        return to_cell(trimmed(canvas))
