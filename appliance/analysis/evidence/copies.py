"""Tells the very same line of ink, scanned again or resized, from the same words written again."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from inkstand.analysis.geometry import Floats, Indices
from inkstand.analysis.results import Analysis, Place
from inkstand.analysis.writer.ink_pattern import BANDS, STEPS

# No two different lines of the train split reach 0.6, not even of one text by one writer.
SAME_INK = 0.66
FEWEST_LETTERS = 10
# Of the letters. Less may be a heading that was copied onto both.
SHARED_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class InkPatterns:
    """One entry for each line that is long enough to be told from others."""

    rows: Floats
    letters: Indices
    places: Sequence[Place]

    @classmethod
    def of(cls, pages: Sequence[Analysis], first_page: int = 1) -> "InkPatterns":
        lines = [
            (profile, Place("a", number, line.box))
            for number, page in enumerate(pages, first_page)
            for line, profile in zip(page.lines, page.profile, strict=True)
            if profile.letters >= FEWEST_LETTERS
        ]
        rows = np.frombuffer(b"".join(line.fingerprint for line, _ in lines), np.int8).reshape(-1, BANDS * STEPS)
        lengths = np.linalg.norm(rows.astype(np.float32), axis=1, keepdims=True) + 1e-9
        return cls(
            rows / lengths, np.array([line.letters for line, _ in lines], np.intp), [place for _, place in lines]
        )

    def shared_with(self, other: "InkPatterns") -> tuple[list[Place], list[Place]]:
        """The lines of each that the other has too; none unless they are a good part of one."""
        same = self.rows @ other.rows.T > SAME_INK
        if not same.any():
            return [], []
        mine, theirs = np.asarray(same.any(axis=1)), np.asarray(same.any(axis=0))
        if max(mine @ self.letters / self.letters.sum(), theirs @ other.letters / other.letters.sum()) < SHARED_SHARE:
            return [], []
        return [*compress(self.places, mine)], [*compress(other.places, theirs)]
