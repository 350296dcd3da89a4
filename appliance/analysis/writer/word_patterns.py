"""Each word's ink pattern, which is the same at any size, turn and weight of pen."""

import numpy as np

from inkstand.analysis.geometry import Floats
from inkstand.analysis.measures.ink_patterns import means_by_group, patterns_of
from inkstand.analysis.recognition.words import Words

WORD_PATTERN_SHAPE, BLURS = (12, 32), (0.5, 1.0)
# How far the pattern reaches along the word and across it, in standard deviations of the word's ink.
REACH_ALONG, REACH_ACROSS = 2.0, 2.4


def word_patterns(words: Words) -> Floats:
    """On the word's own principal axes. Dots and accents are left out, since a copy often loses them."""
    line, count = words.letters.reading.strip.line, len(words.boxes)
    counted = (words.word >= 0) & (words.letters.owner >= 0)
    word = words.word[counted].astype(np.intp)

    def mean(values: Floats) -> Floats:
        return means_by_group(values, word, count)

    xs, ys = line.axes.from_page(line.xs[counted], line.ys[counted])
    xs, ys = xs - mean(xs)[word], ys - mean(ys)[word]
    # One pixel more each way, so that a straight stroke has a width.
    xx, yy, xy = mean(xs * xs) + 1, mean(ys * ys) + 1, mean(xs * ys)
    turn, half_difference = np.arctan2(2 * xy, xx - yy) / 2, np.hypot((xx - yy) / 2, xy)
    reach_along = REACH_ALONG * np.sqrt((xx + yy) / 2 + half_difference)
    reach_across = REACH_ACROSS * np.sqrt((xx + yy) / 2 - half_difference)
    cos, sin = np.cos(turn), np.sin(turn)
    along = xs * (cos / reach_along)[word] + ys * (sin / reach_along)[word]
    across = ys * (cos / reach_across)[word] - xs * (sin / reach_across)[word]
    return patterns_of(along, across, word, count, WORD_PATTERN_SHAPE, BLURS)
