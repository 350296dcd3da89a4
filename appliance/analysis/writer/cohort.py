"""The writers against whom a hand is judged common or rare."""

import functools
import io
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from inkstand.analysis.geometry import Flags, Floats
from inkstand.models import COHORT, WRITER_MEMBERS

NEAREST_WRITERS = 5
# Only the very same writing is this alike. A compared page that is also in the reference must not make itself common.
SAME_WRITING = 0.99
Members: TypeAlias = tuple[int, ...]
EVERY_MEMBER: Members = tuple(range(WRITER_MEMBERS))


@dataclass(frozen=True, eq=False)
class Cohort:
    """`directions` is by writer, then member. `known_to` says which members count each writer."""

    directions: Floats
    known_to: Flags

    def commonness(self, directions: Floats, members: Members) -> Floats:
        """Each hand's likeness to its nearest writers. Its directions are by hand, then member."""
        likenesses = (directions[:, place] @ self._by_member[member].T for place, member in enumerate(members))
        nearest = [np.sort(np.where(own < SAME_WRITING, own, 0))[:, -NEAREST_WRITERS:] for own in likenesses]
        return np.asarray(np.mean(nearest, axis=(0, 2)))

    @cached_property
    def _by_member(self) -> list[Floats]:
        return [self.directions[self.known_to[:, member], member] for member in EVERY_MEMBER]

    def with_writers(self, directions: Floats) -> "Cohort":
        known_to = np.concatenate([self.known_to, np.ones(directions.shape[:2], bool)])
        return Cohort(np.concatenate([self.directions, directions]), known_to)


@functools.cache
def shipped_cohort() -> Cohort:
    with np.load(io.BytesIO(COHORT.read_bytes())) as arrays:
        return Cohort(arrays["directions"].astype(np.float32), arrays["known_to"])
