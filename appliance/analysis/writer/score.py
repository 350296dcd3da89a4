"""The hand in some lines of writing, and the score between two hands."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from inkstand.analysis.geometry import Flags, Floats, Indices
from inkstand.analysis.results import Analysis
from inkstand.analysis.writer.lda import LOOK, VECTOR, part_lengths, shipped_lda
from inkstand.analysis.writer.profile import word_vectors
from inkstand.models import WRITER_MEMBERS

NEAREST_WRITERS = 10
Members: TypeAlias = tuple[int, ...]
EVERY_MEMBER: Members = tuple(range(WRITER_MEMBERS))


def score_of(cosine: Floats, commonness: Floats, other_commonness: Floats) -> Floats:
    """The score of two hands. Agreement in a common style says less than agreement in a rare one."""
    return np.asarray(cosine - (commonness + other_commonness) / 2)


@dataclass(frozen=True, eq=False)
class Hands:
    """One row for each hand. `commonness` is its likeness to the nearest writers of the shipped cohort."""

    directions: Floats
    commonness: Floats
    letters: Indices

    def __getitem__(self, rows: Indices | Flags | slice) -> "Hands":
        return Hands(self.directions[rows], self.commonness[rows], self.letters[rows])

    @classmethod
    def stacked(cls, each: Sequence["Hands"]) -> "Hands":
        return cls(*(np.concatenate(arrays) for arrays in zip(*(vars(one).values() for one in each), strict=True)))

    def scores(self, others: "Hands") -> Floats:
        """Each of these, by row, against each of the others."""
        return score_of(self.directions @ others.directions.T, self.commonness[:, None], others.commonness)


@dataclass(frozen=True, eq=False)
class LineVectors:
    """The profiled lines of one or more pages. `members` is narrowed only to judge writers of the train split."""

    sums: Floats
    ink: Floats
    letters: Indices
    sure_letters: Indices
    page: Indices
    members: Members

    @classmethod
    def of(cls, pages: Sequence[Analysis], members: Members = EVERY_MEMBER) -> "LineVectors":
        profiles = [line for page in pages for line in page.profile]
        sums = np.array([word_vectors(line).sum(axis=0, dtype=float) for line in profiles])
        return cls(
            sums.reshape(-1, WRITER_MEMBERS, VECTOR)[:, members],
            np.array([line.ink for line in profiles]),
            np.array([line.letters for line in profiles], np.intp),
            np.array([line.sure_letters for line in profiles], np.intp),
            np.repeat(np.arange(len(pages)), [len(page.profile) for page in pages]),
            members,
        )

    def __getitem__(self, rows: Indices) -> "LineVectors":
        letters, sure = self.letters[rows], self.sure_letters[rows]
        return LineVectors(self.sums[rows], self.ink[rows], letters, sure, self.page[rows], self.members)

    @cached_property
    def hand(self) -> Hands:
        return self.hands(np.ones((1, len(self.ink)), bool))

    def hands(self, chosen: Flags) -> Hands:
        """One for each row, which flags the lines to pool."""
        sums = np.tensordot(chosen.astype(float), self.sums, 1)
        directions = (sums / part_lengths(sums)).astype(np.float32)
        likeness = directions.swapaxes(0, 1) @ shipped_lda().cohort[self.members, :].swapaxes(1, 2)
        commonness = np.sort(likeness)[..., -NEAREST_WRITERS:].mean(axis=(0, 2))
        return Hands(
            directions.reshape(len(sums), -1) / np.float32(sums.shape[1] ** 0.5), commonness, chosen @ self.letters
        )

    @property
    def strangeness(self) -> float:
        """How far the writing lies from the average hand, in the units of the reference writers' spread."""
        return float(np.sqrt(np.mean(np.square(self.sums.sum(axis=0)[:, :LOOK] / (self.ink.sum() or 1)))))
