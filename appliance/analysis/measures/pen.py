"""What only a tablet records: speed, pen lifts and pressure."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from inkstand.analysis.geometry import Indices, boxes_of
from inkstand.analysis.measures.samples import Taken
from inkstand.analysis.recognition.words import Words
from inkstand.analysis.results import Box
from inkstand.drivers.page import Points

# In middle zones: a dot has no speed.
SHORTEST_STROKE = 0.5
FIRMEST_PERCENTILE = 99


def pen_samples(pen: Sequence[Points], lines: Sequence[Words], shape: tuple[int, ...]) -> Iterator[Taken]:
    """Each stroke is rows of x, y, seconds and pressure. Only those that lie in a word count."""
    word_boxes = [box for words in lines for box in words.boxes]
    if not word_boxes or not pen:
        return
    points, lengths = np.concatenate(pen), np.array([len(path) for path in pen])
    xs, ys = np.rint(points[:, :2]).astype(np.intp).T
    boxes = boxes_of(xs, ys, np.repeat(np.arange(len(pen)), lengths), len(pen))
    middles = np.cumsum(lengths) - (lengths // 2 + 1)
    word = _word_map(lines, shape)[ys[middles], xs[middles]]
    strokes = list(compress(zip(pen, boxes, strict=True), word >= 0))
    middle_px = float(np.median([words.letters.reading.strip.band.height for words in lines]))
    yield from _speed_samples(strokes, SHORTEST_STROKE * middle_px)
    for count, box in zip(np.bincount(word[word >= 0], minlength=len(word_boxes)), word_boxes, strict=True):
        yield "pen_lifts", max(int(count) - 1, 0), box
    yield from _pressure_samples(strokes, points[:, 3])


def _word_map(lines: Sequence[Words], shape: tuple[int, ...]) -> Indices:
    """The word that each pixel of the page belongs to, counted through all the lines, or -1."""
    word_at, first = np.full(shape, -1, np.int16), 0
    for words in lines:
        line = words.letters.reading.strip.line
        word_at[line.ys, line.xs] = np.where(words.word < 0, -1, first + words.word)
        first += len(words.boxes)
    return word_at


def _speed_samples(strokes: Sequence[tuple[Points, Box]], shortest_px: float) -> Iterator[Taken]:
    for path, box in strokes:
        length_px = np.hypot(*np.diff(path[:, :2], axis=0).T).sum()
        seconds = np.diff(path[:, 2])
        if length_px > shortest_px and (seconds >= 0).all() and seconds.sum() > 0:
            yield "pen_speed", length_px / seconds.sum(), box


def _pressure_samples(strokes: Sequence[tuple[Points, Box]], on_page: Points) -> Iterator[Taken]:
    recorded = on_page[np.isfinite(on_page)]
    if not len(recorded) or not np.ptp(recorded):  # a pen with no sensor reports one value throughout
        return
    firmest = np.percentile(recorded, FIRMEST_PERCENTILE)
    for path, box in strokes:
        pressure = path[:, 3].mean()
        if firmest > 0 and np.isfinite(pressure):
            yield "relative_pressure", pressure / firmest, box
