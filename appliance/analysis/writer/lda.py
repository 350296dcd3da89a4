"""From traits to the few hundred directions in which writers differ, and one writer's pages and pens do not."""

import functools
import io
from dataclasses import dataclass

import numpy as np

from inkstand.analysis.geometry import Floats
from inkstand.analysis.writer.features import Traits
from inkstand.models import WRITER_PROJECTION

# A member's vector has two parts: the general look of the writing, then the forms of its letters.
LOOK, FORMS = 96, 160
VECTOR = LOOK + FORMS


@dataclass(frozen=True, eq=False)
class Projection:
    """Each array is by member first. `cohort` holds the directions of the writers whom the member was fitted on."""

    look: Floats
    usual_forms: Floats
    form_basis: Floats
    forms: Floats
    centre: Floats
    cohort: Floats

    def word_vectors(self, line: Traits) -> Floats:
        """By word, then member."""
        parts = line.look() @ self.look, line.letter_forms(self.usual_forms, self.form_basis) @ self.forms
        inks = np.bincount(line.word, line.ink, line.words)
        return np.asarray(np.concatenate(parts, axis=2).swapaxes(0, 1) - inks[:, None, None] * self.centre)


@functools.cache
def shipped_projection() -> Projection:
    with np.load(io.BytesIO(WRITER_PROJECTION.read_bytes())) as arrays:
        return Projection(**{name: array.astype(np.float32) for name, array in arrays.items()})


def part_lengths(vectors: Floats) -> Floats:
    """What to divide each value by, so that a vector has unit length and its two parts weigh the same."""
    squares = np.add.reduceat(np.square(vectors), [0, LOOK], axis=-1)
    return np.repeat(np.sqrt(2 * squares) + 1e-9, [LOOK, FORMS], axis=-1)
