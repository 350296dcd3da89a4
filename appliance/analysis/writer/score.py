"""The hand in some lines of writing, and the score between two hands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkstand.analysis.geometry import Flags, Floats, Indices
from inkstand.analysis.results import Analysis
from inkstand.analysis.writer.cohort import EVERY_MEMBER, Cohort, Members, shipped_cohort
from inkstand.analysis.writer.lda import LOOK, VECTOR, unit_directions
from inkstand.analysis.writer.profile import word_vectors
from inkstand.models import WRITER_MEMBERS


def score_of(cosine: Floats, commonness: Floats, other_commonness: Floats) -> Floats:
    """The score of two hands. Agreement in a common style says less than agreement in a rare one."""
    return np.asarray(cosine - (commonness + other_commonness) / 2)


@dataclass(frozen=True, eq=False)
class Hands:
    """One row for each hand. `commonness` is its likeness to the nearest writers of a cohort."""

    directions: Floats
    commonness: Floats
    letters: Indices

    @classmethod
    def of(cls, directions: Floats, letters: Indices, members: Members, cohort: Cohort) -> "Hands":
        """`directions` is by hand, then member."""
        side_by_side = directions.reshape(len(directions), -1) / np.float32(len(members) ** 0.5)
        return cls(side_by_side, cohort.commonness(directions, members), letters)

    def __getitem__(self, rows: Indices | Flags | slice) -> "Hands":
        return Hands(self.directions[rows], self.commonness[rows], self.letters[rows])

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

    @property
    def direction(self) -> Floats:
        """Of all the lines together, by member."""
        return unit_directions(self.sums.sum(axis=0))

    @property
    def hand(self) -> Hands:
        return self.hands(np.ones((1, len(self.ink)), bool))

    def hands(self, chosen: Flags) -> Hands:
        """One for each row, which flags the lines to pool, against the shipped cohort."""
        directions = unit_directions(np.tensordot(chosen.astype(float), self.sums, 1))
        return Hands.of(directions, chosen @ self.letters, self.members, shipped_cohort())

    @property
    def strangeness(self) -> float:
        """How far the writing lies from the average hand, in the units of the reference writers' spread."""
        return float(np.sqrt(np.mean(np.square(self.sums.sum(axis=0)[:, :LOOK] / (self.ink.sum() or 1)))))

    @property
    def unfamiliarity(self) -> float:
        """High where the networks both read little and see much that is new: another language or age, or faint ink."""
        return float(1 - self.sure_letters.sum() / max(int(self.letters.sum()), 1)) * self.strangeness
