"""Finds ink that was used twice, word by word: a second scan, a crop, a tracing, or words pasted into a new text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkstand.analysis.geometry import Flags, Floats, Indices
from inkstand.analysis.measures.ink_patterns import unit_rows
from inkstand.analysis.results import Analysis, Box, Place, Side
from inkstand.analysis.writer.word_patterns import WORD_PATTERN_SHAPE

# The least likeness of a copy, for words of 0, 1, 2, 3 and more letters. A short word written again can come close.
SAME_INK = np.array([np.inf, np.inf, 0.96, 0.92, 0.85])
# On one page. A very short page needs half of its letters, and at least half of this.
FEWEST_COPIED_LETTERS = 12
# A page that is there twice shows in its longest words, and the work then grows far less with the number of pages.
WORDS_TRIED_WITHIN_A_SIDE = 12
ROWS_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class InkPatterns:
    """One entry for each word of a side."""

    patterns: Floats
    letters: Indices
    page: Indices
    boxes: Indices

    @classmethod
    def of(cls, pages: Sequence[Analysis]) -> "InkPatterns":
        lines = [(number, line) for number, page in enumerate(pages, 1) for line in page.profile]
        steps = np.frombuffer(b"".join(line.fingerprint for _, line in lines), np.int8)
        return cls(
            unit_rows(steps.reshape(-1, math.prod(WORD_PATTERN_SHAPE)).astype(np.float32)),
            np.array([count for _, line in lines for count in line.word_letters], np.intp),
            np.array([number for number, line in lines for _ in line.word_boxes], np.intp),
            np.array([box for _, line in lines for box in line.word_boxes], np.intp),
        )

    def shared_with(self, other: "InkPatterns") -> tuple[list[Place], list[Place]]:
        """The words of each side that the other has too; none unless they are enough to rule out chance."""
        mine, theirs = self._copies(np.arange(len(self.letters)), other)
        if not (self._are_enough(mine) or other._are_enough(theirs)):
            return [], []
        return self._places("a", mine), other._places("b", theirs)

    def repeated(self) -> list[Place]:
        """Some of the words that two of this side's pages share."""
        if len(np.unique(self.page)) < 2:
            return []
        longest_first = np.argsort(-self.letters, kind="stable")
        by_page = (longest_first[self.page[longest_first] == page] for page in np.unique(self.page))
        tried, found = self._copies(np.concatenate([own[:WORDS_TRIED_WITHIN_A_SIDE] for own in by_page]), None)
        return self._places("a", tried | found) if self._are_enough(tried) else []

    def _copies(self, words: Indices, other: "InkPatterns | None") -> tuple[Flags, Flags]:
        """Which of these words have a copy, and which words those are. With no other side, on other pages of this."""
        among = other or self
        mine, theirs = np.zeros(len(self.letters), bool), np.zeros(len(among.letters), bool)
        for first in range(0, len(words), ROWS_AT_ONCE):
            rows = words[first : first + ROWS_AT_ONCE]
            likeness = self.patterns[rows] @ among.patterns.T
            row, twin = np.nonzero(likeness > SAME_INK[-1])
            word = rows[row]
            same = likeness[row, twin] > SAME_INK.take(np.minimum(self.letters[word], among.letters[twin]), mode="clip")
            if other is None:
                same &= self.page[word] != self.page[twin]
            mine[word[same]] = theirs[twin[same]] = True
        return mine, theirs

    def _are_enough(self, copied: Flags) -> bool:
        letters = np.bincount(self.page, self.letters * copied)
        needed = np.clip(np.bincount(self.page, self.letters) / 2, FEWEST_COPIED_LETTERS / 2, FEWEST_COPIED_LETTERS)
        return bool((letters >= needed).any())

    def _places(self, side: Side, words: Flags) -> list[Place]:
        return [
            Place(side, page, Box(*box))
            for page, box in zip(self.page[words].tolist(), self.boxes[words].tolist(), strict=True)
        ]
