"""The isolated glyphs of `corpus/characters/`, split by writer."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from inkstand.analysis.recognition.glyphs import to_cell
from inkstand.drivers.page import Pixels
from inkstand.models import CHARACTERS

VALIDATION_ONE_WRITER_IN = 20
ENLARGEMENT = 3


@dataclass(frozen=True, eq=False)
class Glyphs:
    images: Pixels
    classes: NDArray[np.int64]

    def __add__(self, other: "Glyphs") -> "Glyphs":
        return Glyphs(np.concatenate([self.images, other.images]), np.concatenate([self.classes, other.classes]))

    def cells(self) -> Pixels:
        """The network's input for each glyph, with no augmentation."""
        return np.stack([to_cell(trimmed(enlarged(image))) for image in self.images])


def load(corpus: Path, name: str, part: str, one_in: int = 1) -> Glyphs:
    """One part of a set: `fit`, `validation` (both from the train split) or `test`."""
    stored = np.load(corpus / "characters" / f"{name}.npz")
    test, held_out = stored["test"], stored["writer"] % VALIDATION_ONE_WRITER_IN == 0
    parts = {"fit": ~test & ~held_out, "validation": ~test & held_out, "test": test}
    chosen = np.flatnonzero(parts[part])[::one_in]
    return Glyphs(stored["images"][chosen], np.array([CHARACTERS.index(c) for c in stored["labels"][chosen]]))


def enlarged(image: Pixels) -> Pixels:
    """SD19 glyphs are about 12 px tall, so they are cropped and distorted on a finer grid."""
    return np.asarray(cv2.resize(image, None, fx=ENLARGEMENT, fy=ENLARGEMENT, interpolation=cv2.INTER_CUBIC))


def trimmed(ink: Pixels) -> Pixels:
    x, y, w, h = cv2.boundingRect((ink > ink.max() // 4).view(np.uint8))
    return ink[y : y + h, x : x + w] if w else ink
