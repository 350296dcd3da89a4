"""The measures taken word by word: gaps, letter spacing and slant."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from inkstand.analysis.measures.samples import Taken
from inkstand.analysis.recognition.words import Words

# A word's slant needs this much rise in its outlines' chords, in middle zones.
LEAST_RISE = 8
# Of the line's usual step from letter to letter: a wider one has a letter in it that was not read.
WIDEST_STEP = 2.0


def spacing_samples(words: Words) -> Iterator[Taken]:
    for gap, (before, after) in zip(words.gaps, pairwise(words.boxes), strict=True):
        yield "word_gap", gap, before.union(after)
    letters = words.letters
    steps = np.diff(letters.centres_px)
    pairs = np.flatnonzero(words.pairs & np.isfinite(steps))
    for first in pairs[steps[pairs] < WIDEST_STEP * np.median(steps[pairs])] if len(pairs) else ():
        yield "letter_spacing", steps[first], letters.boxes[first].union(letters.boxes[first + 1])


def slant_samples(words: Words) -> Iterator[Taken]:
    """The angle between the baseline and the strokes: 90 is upright, and less leans forward."""
    strip = words.letters.reading.strip
    line, chords = strip.line, strip.chords
    word = words.word_at(chords.along + strip.lean * chords.below - strip.origin)
    slopes = np.gradient(line.centre) if line.length > 1 else np.zeros(1)
    for index, box in enumerate(words.boxes):
        own = word == index
        if (
            chords.rises[own].sum() > LEAST_RISE * strip.band.height
            and (lean := chords.lean(strip.lean, own)) is not None
        ):
            slope = np.interp(chords.along[own].mean(), np.arange(line.length), slopes)
            yield "slant", 90 - math.degrees(math.atan(lean) - math.atan(slope)), box
