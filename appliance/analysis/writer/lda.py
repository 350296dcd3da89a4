"""Linear discriminant analysis: the directions in which writers differ, and one writer's pages and pens do not."""

import functools
import io
from dataclasses import dataclass

import numpy as np

from inkstand.analysis.geometry import Floats
from inkstand.analysis.writer.features import LineFeatures
from inkstand.models import WRITER_LDA

# A member's vector has two parts: the general look of the writing, then the forms of its letters.
LOOK, FORMS = 96, 160
VECTOR = LOOK + FORMS


@dataclass(frozen=True, eq=False)
class Lda:
    """Each array is by member first. `usual_forms` and `centre` are then by alphabet."""

    look: Floats
    usual_forms: Floats
    form_basis: Floats
    forms: Floats
    centre: Floats

    def word_vectors(self, line: LineFeatures) -> Floats:
        """By word, then member."""
        parts = line.look() @ self.look, line.letter_forms(self.usual_forms, self.form_basis) @ self.forms
        return np.asarray((np.concatenate(parts, axis=2) - line.ink_by_alphabet() @ self.centre).swapaxes(0, 1))


@functools.cache
def shipped_lda() -> Lda:
    with np.load(io.BytesIO(WRITER_LDA.read_bytes())) as arrays:
        return Lda(**{name: array.astype(np.float32) for name, array in arrays.items()})


def unit_directions(sums: Floats) -> Floats:
    return (sums / part_lengths(sums)).astype(np.float32)


def part_lengths(vectors: Floats) -> Floats:
    """What to divide each value by, so that a vector has unit length and its two parts weigh the same."""
    squares = np.add.reduceat(np.square(vectors), [0, LOOK], axis=-1)
    return np.repeat(np.sqrt(2 * squares) + 1e-9, [LOOK, FORMS], axis=-1)
