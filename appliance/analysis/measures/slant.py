"""Each word's slant: the angle between the baseline and the strokes. 90 is upright, and less leans forward."""

import math
from collections.abc import Iterator

import numpy as np

from inkstand.analysis.measures.samples import Taken
from inkstand.analysis.recognition.words import Words

# A word's slant needs this much rise in its outlines' chords, in middle zones.
LEAST_RISE = 8


def slant_samples(words: Words) -> Iterator[Taken]:
    strip = words.letters.reading.strip
    line, chords = strip.line, strip.chords
    word_of_chord = words.word_at(chords.along + strip.lean * chords.below - strip.origin)
    baseline_slopes = np.gradient(line.centre) if line.length > 1 else np.zeros(1)
    for index, box in enumerate(words.boxes):
        own = word_of_chord == index
        if chords.rises[own].sum() <= LEAST_RISE * strip.band.height:
            continue
        lean = chords.lean(strip.lean, own)
        if lean is not None:
            slope = np.interp(chords.along[own].mean(), np.arange(line.length), baseline_slopes)
            yield "slant", 90 - math.degrees(math.atan(lean) - math.atan(slope)), box
