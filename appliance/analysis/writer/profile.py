"""A page's writer profile, as it is stored."""

from collections.abc import Sequence

import numpy as np

from inkstand.analysis.evidence.copies import fingerprint_of
from inkstand.analysis.geometry import Floats, in_steps
from inkstand.analysis.recognition.words import Words
from inkstand.analysis.results import LineProfile
from inkstand.analysis.writer.features import traits_of
from inkstand.analysis.writer.lda import VECTOR, shipped_projection
from inkstand.analysis.writer.normalise import tracings_of
from inkstand.models import WRITER_MEMBERS


def profile_of(lines: Sequence[Words]) -> tuple[LineProfile, ...]:
    profile = []
    for words, traits in zip(lines, traits_of(tracings_of(lines)), strict=True):
        step, steps = in_steps(shipped_projection().word_vectors(traits))
        is_letter, ink = words.letters.is_letter, round(float(traits.ink.sum()), 2)
        letters, sure = int(is_letter.sum()), int(words.letters.sure[is_letter].sum())
        profile.append(LineProfile(letters, sure, ink, step, steps.tobytes(), fingerprint_of(traits.picture)))
    return tuple(profile)


def word_vectors(line: LineProfile) -> Floats:
    """By word, then member."""
    return np.frombuffer(line.words, np.int8).reshape(-1, WRITER_MEMBERS, VECTOR) * np.float32(line.step)
