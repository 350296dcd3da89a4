"""What only a tablet records: speed, pen lifts and pressure."""

from collections.abc import Iterator, Sequence

import numpy as np

from inkstand.analysis.geometry import boxes_of
from inkstand.analysis.measures.samples import Taken
from inkstand.analysis.recognition.words import Words
from inkstand.drivers.page import Points

# In middle zones: a dot has no speed.
SHORTEST_STROKE = 0.5
FIRMEST_PERCENTILE = 99


def pen_samples(pen: Sequence[Points], lines: Sequence[Words], shape: tuple[int, ...]) -> Iterator[Taken]:
    """Only strokes that lie in a word count."""
    if not (word_boxes := [box for words in lines for box in words.boxes]) or not pen:
        return
    word_at, first = np.full(shape, -1, np.int16), 0
    for words in lines:
        line = words.letters.reading.strip.line
        word_at[line.ys, line.xs] = np.where(words.word < 0, -1, first + words.word)
        first += len(words.boxes)
    points, stroke = np.concatenate(pen), np.repeat(np.arange(len(pen)), [len(path) for path in pen])
    xs, ys = np.rint(points[:, :2]).astype(np.intp).T
    middles = np.cumsum([len(path) for path in pen]) - [len(path) // 2 + 1 for path in pen]
    word, boxes = word_at[ys[middles], xs[middles]], boxes_of(xs, ys, stroke, len(pen))
    written: list[int] = np.flatnonzero(word >= 0).tolist()
    shortest_px = SHORTEST_STROKE * np.median([words.letters.reading.strip.band.height for words in lines])
    for index in written:
        length_px, seconds = np.hypot(*np.diff(pen[index][:, :2], axis=0).T).sum(), np.diff(pen[index][:, 2])
        if length_px > shortest_px and (seconds >= 0).all() and seconds.sum() > 0:
            yield "pen_speed", length_px / seconds.sum(), boxes[index]
    for strokes, box in zip(np.bincount(word[written], minlength=len(word_boxes)), word_boxes, strict=True):
        yield "pen_lifts", max(strokes - 1, 0), box
    pressures = points[np.isfinite(points[:, 3]), 3]
    # A pen with no sensor reports one value throughout.
    if len(pressures) and np.ptp(pressures) and (firmest := np.percentile(pressures, FIRMEST_PERCENTILE)) > 0:
        for index in written:
            if np.isfinite(pressure := pen[index][:, 3].mean()):
                yield "relative_pressure", pressure / firmest, boxes[index]
