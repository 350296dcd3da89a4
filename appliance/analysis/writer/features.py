"""What the writer network sees along a line, and the letter and word that each part of it belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inkstand.analysis.geometry import Floats, Indices
from inkstand.analysis.recognition.runtime import writer_network
from inkstand.analysis.recognition.tiling import Tiling
from inkstand.analysis.writer.normalise import Skeleton, redrawn
from inkstand.models import SCRIPTS, WRITER_CELL

CONTEXT_COLUMNS = 24
# The commonest letters are each compared with their own kind; all other signs are one kind, the last.
COMMON_LETTERS = "etaoinsrhldcumfpgwyb"
KINDS = len(COMMON_LETTERS) + 1
# Each has its own usual letter forms, and its own average hand.
ALPHABETS = (*SCRIPTS, "Latin capitals")


@dataclass(frozen=True, eq=False)
class LineFeatures:
    """One entry for each frame of the line. `features` is by member, then frame, and is in proportion to `ink`."""

    features: Floats
    ink: Floats
    kind: Indices
    alphabet: Indices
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

    def ink_by_alphabet(self) -> Floats:
        """By word, then alphabet."""
        return np.asarray(self.by_word(self.ink[None, :, None], len(ALPHABETS), self.alphabet)[0])

    def letter_forms(self, usual: Floats, basis: Floats) -> Floats:
        """For each word and kind of letter, how far the features lie from that kind's usual ones in its alphabet."""
        apart = (self.features - self.ink[:, None] * usual[:, self.alphabet, self.kind]) @ basis
        return self.by_word(apart, KINDS, self.kind)


def features_of(skeletons: Sequence[Skeleton]) -> list[LineFeatures]:
    network = writer_network()
    pictures = [redrawn(line.pixels * np.uint8(255)) for line in skeletons]
    tiling = Tiling(pictures, network.columns, WRITER_CELL, CONTEXT_COLUMNS)
    members = tiling.through(network)
    shades = cv2.resize(tiling.end_to_end, None, fx=1 / WRITER_CELL, fy=1 / WRITER_CELL, interpolation=cv2.INTER_AREA)
    cell_ink = np.sqrt(np.asarray(shades, np.float32).T / 255)  # by frame, then row
    lines = []
    for skeleton, own in zip(skeletons, tiling.frames, strict=True):
        ink = cell_ink[own, None]
        frames, _, rows = ink.shape
        # A frame's features are those of its column of cells, each weighed by its ink.
        features = [ink @ network.real(name, raw[own]).reshape(frames, rows, -1) for name, raw in members.items()]
        middles = (np.arange(frames) + 0.5) * WRITER_CELL
        kind, alphabet = _letters_at(skeleton, middles)
        lines.append(
            LineFeatures(
                features=np.array(features)[:, :, 0],
                ink=ink.sum(axis=(1, 2)),
                kind=kind,
                alphabet=alphabet,
                word=np.searchsorted(skeleton.word_firsts[1:] - WRITER_CELL, middles),
                words=max(len(skeleton.word_firsts), 1),
            )
        )
    return lines


def _letters_at(skeleton: Skeleton, columns: Floats) -> tuple[Indices, Indices]:
    """Their kinds, and their alphabets."""
    text = skeleton.text or "?"
    kinds = [COMMON_LETTERS.index(letter) if letter in COMMON_LETTERS else KINDS - 1 for letter in text.lower()]
    are_capitals = np.array([skeleton.script == "Latin" and letter.isupper() for letter in text])
    alphabets = np.where(are_capitals, ALPHABETS.index("Latin capitals"), ALPHABETS.index(skeleton.script))
    letter = np.searchsorted((skeleton.letter_middles[1:] + skeleton.letter_middles[:-1]) / 2, columns)
    return np.array(kinds)[letter], alphabets[letter]
