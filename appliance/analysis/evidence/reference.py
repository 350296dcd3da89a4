"""A case's relevant population: writers of the same class, office or town, whom the examiner has collected."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inkstand.analysis.evidence.specimen import Specimen
from inkstand.analysis.geometry import Floats
from inkstand.analysis.results import AnalysisError, ReferenceFit
from inkstand.analysis.writer.cohort import SAME_WRITING, Cohort, shipped_cohort
from inkstand.analysis.writer.lda import unit_directions

FEWEST_REFERENCE_WRITERS = 10


def require_enough_writers(name: str, count: int) -> None:
    if count < FEWEST_REFERENCE_WRITERS:
        needed = f"A reference needs {FEWEST_REFERENCE_WRITERS} writers or more whose writing can be compared."
        raise AnalysisError(f"{needed} {name} has {count}.")


@dataclass(frozen=True, eq=False)
class Reference:
    """`directions` is by writer, then member."""

    name: str
    directions: Floats

    @classmethod
    def of(cls, name: str, writers: Iterable[Sequence[Specimen]]) -> "Reference":
        """From each writer's documents that can be compared. A file that is there under two names counts once."""
        directions: list[Floats] = []
        for documents in filter(None, writers):
            direction = unit_directions(np.sum([document.direction for document in documents], axis=0))
            if all(np.sum(direction * other, axis=1).mean() < SAME_WRITING for other in directions):
                directions.append(direction)
        require_enough_writers(name, len(directions))
        return cls(name, np.array(directions))

    @cached_property
    def cohort(self) -> Cohort:
        """The shipped writers stay, so that a reference which is wrong for the writing cannot make it seem rare."""
        return shipped_cohort().with_writers(self.directions)

    def fit_of(self, a: Specimen, b: Specimen) -> ReferenceFit:
        return ReferenceFit(self.name, len(self.directions), (self._typicality_pct(a), self._typicality_pct(b)))

    def _typicality_pct(self, specimen: Specimen) -> int:
        """The share of the reference writers who are less like the others than this writing is."""
        rows = self.directions.reshape(len(self.directions), -1)
        total = rows.sum(axis=0)
        own_likeness = np.sum(rows * (total - rows), axis=1) / (len(rows) - 1)
        return round(100 * float(np.mean(own_likeness < specimen.direction.ravel() @ total / len(rows))))
