"""A page's writer profile, as it is stored."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from inkstand.analysis.geometry import Floats, in_steps
from inkstand.analysis.recognition.words import Words
from inkstand.analysis.results import LineProfile
from inkstand.analysis.writer.features import LineFeatures, features_of
from inkstand.analysis.writer.lda import VECTOR, shipped_lda
from inkstand.analysis.writer.normalise import skeletons_of
from inkstand.analysis.writer.word_patterns import word_patterns
from inkstand.models import WRITER_MEMBERS


def profile_of(lines: Sequence[Words]) -> tuple[LineProfile, ...]:
    return tuple(map(_line_profile, lines, features_of(skeletons_of(lines))))


def _line_profile(words: Words, features: LineFeatures) -> LineProfile:
    step, steps = in_steps(shipped_lda().word_vectors(features))
    letters, is_letter = words.letters, words.letters.is_letter
    word_of_letter = words.word_at(letters.middles_px[is_letter])
    return LineProfile(
        letters=int(is_letter.sum()),
        sure_letters=int(letters.legible[is_letter].sum()),
        ink=round(float(features.ink.sum()), 2),
        step=step,
        words=steps.tobytes(),
        fingerprint=in_steps(word_patterns(words))[1].tobytes() if words.boxes else b"",
        word_boxes=tuple(words.boxes),
        word_letters=tuple(np.bincount(word_of_letter, minlength=len(words.boxes))[: len(words.boxes)].tolist()),
        wording="".join(compress(letters.text, letters.legible & is_letter)).encode(),
        faintness=round(letters.reading.faintness, 2),
    )


def word_vectors(line: LineProfile) -> Floats:
    """By word, then member."""
    return np.frombuffer(line.words, np.int8).reshape(-1, WRITER_MEMBERS, VECTOR) * np.float32(line.step)
