"""A page's writer profile, as it is stored."""

from collections.abc import Sequence

import numpy as np

from inkstand.analysis.geometry import Floats, in_steps
from inkstand.analysis.recognition.words import Words
from inkstand.analysis.results import LineProfile
from inkstand.analysis.writer.features import features_of
from inkstand.analysis.writer.ink_pattern import ink_pattern_of
from inkstand.analysis.writer.lda import VECTOR, shipped_lda
from inkstand.analysis.writer.normalise import skeletons_of
from inkstand.models import WRITER_MEMBERS


def profile_of(lines: Sequence[Words]) -> tuple[LineProfile, ...]:
    profile = []
    for words, features in zip(lines, features_of(skeletons_of(lines)), strict=True):
        step, steps = in_steps(shipped_lda().word_vectors(features))
        is_letter, ink = words.letters.is_letter, round(float(features.ink.sum()), 2)
        letters, sure = int(is_letter.sum()), int(words.letters.sure[is_letter].sum())
        profile.append(LineProfile(letters, sure, ink, step, steps.tobytes(), ink_pattern_of(features.picture)))
    return tuple(profile)


def word_vectors(line: LineProfile) -> Floats:
    """By word, then member."""
    return np.frombuffer(line.words, np.int8).reshape(-1, WRITER_MEMBERS, VECTOR) * np.float32(line.step)
