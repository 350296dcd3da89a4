"""What the writer network sees along a line, and the letter and word that each part of it belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inkstand.analysis.geometry import Floats, Indices
from inkstand.analysis.recognition.runtime import writer_network
from inkstand.analysis.recognition.tiling import Ribbon
from inkstand.analysis.writer.normalise import Tracing, redrawn
from inkstand.drivers.page import Pixels
from inkstand.models import WRITER_CELL

CONTEXT_COLUMNS = 24
# The commonest letters are each compared with their own kind; all other signs are one kind, the last.
COMMON_LETTERS = "etaoinsrhldcumfpgwyb"
KINDS = len(COMMON_LETTERS) + 1


@dataclass(frozen=True, eq=False)
class Traits:
    """One entry for each frame of the line. `features` is by member, then frame, and is in proportion to `ink`."""

    picture: Pixels
    features: Floats
    ink: Floats
    kind: Indices
    word: Indices
    words: int

    def by_word(self, values: Floats, groups: int = 1, group: Indices | int = 0) -> Floats:
        """Sums each member's frames within each word, keeping the groups apart."""
        belongs = np.arange(self.words * groups)[:, None] == self.word * groups + group
        return np.asarray(belongs.astype(np.float32) @ values).reshape(len(values), self.words, -1)

    def look(self) -> Floats:
        """Each word's part of the square root of the line's mean features, which keeps common ones from swamping."""
        sums = self.by_word(self.features)
        line = sums.sum(axis=1, keepdims=True)
        return np.asarray(sums * self.ink.sum() / (np.sqrt(line * line.sum(axis=2, keepdims=True)) + 1e-6))

    def letter_forms(self, usual: Floats, basis: Floats) -> Floats:
        """For each word and kind of letter, how far the features lie from that kind's usual ones."""
        apart = (self.features - self.ink[:, None] * usual[:, self.kind]) @ basis
        return self.by_word(apart, KINDS, self.kind)


def traits_of(tracings: Sequence[Tracing]) -> list[Traits]:
    network, pictures = writer_network(), [redrawn(line.centrelines * np.uint8(255)) for line in tracings]
    ribbon = Ribbon(pictures, network.columns, WRITER_CELL, CONTEXT_COLUMNS)
    members = ribbon.through(network)
    shades = cv2.resize(ribbon.framed, None, fx=1 / WRITER_CELL, fy=1 / WRITER_CELL, interpolation=cv2.INTER_AREA)
    cells, lines = np.sqrt(np.asarray(shades, np.float32).T / 255), []
    for tracing, picture, own in zip(tracings, pictures, ribbon.frames, strict=True):
        ink = cells[own, None]
        features = [
            ink @ network.real(name, raw[own]).reshape(len(ink), ink.shape[2], -1) for name, raw in members.items()
        ]
        middles = (np.arange(len(ink)) + 0.5) * WRITER_CELL
        kinds = np.array([COMMON_LETTERS.find(letter) % KINDS for letter in tracing.text or "?"])
        kind = kinds[np.searchsorted((tracing.letter_middles[1:] + tracing.letter_middles[:-1]) / 2, middles)]
        word = np.searchsorted(tracing.word_firsts[1:] - WRITER_CELL, middles)
        words = max(len(tracing.word_firsts), 1)
        lines.append(Traits(picture, np.array(features)[:, :, 0], ink.sum(axis=(1, 2)), kind, word, words))
    return lines
