"""Lines of any length go end to end through windows of a network's one width."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from inkstand.analysis.recognition.runtime import Network
from inkstand.drivers.page import Pixels

COLUMNS_BETWEEN_LINES = 24


class Ribbon:
    """A frame is `frame_columns` wide and sees `context_columns` each way, so windows overlap by twice as much.

    `frames` holds each line's, and `framed` is the ribbon from its first frame on.
    """

    def __init__(self, lines: Sequence[Pixels], window_columns: int, frame_columns: int, context_columns: int) -> None:
        lengths = np.array([-(-line.shape[1] // frame_columns) for line in lines])
        between = COLUMNS_BETWEEN_LINES // frame_columns
        ends = np.cumsum(lengths + between)
        firsts = ends - lengths - between
        lefts = range(0, ends[-1] * frame_columns, window_columns - 2 * context_columns)
        ribbon = np.zeros((len(lines[0]), lefts[-1] + window_columns), np.uint8)
        self.framed, self.frames = ribbon[:, context_columns:], list(map(slice, firsts, firsts + lengths))
        for left, line in zip(firsts * frame_columns, lines, strict=True):
            self.framed[:, left : left + line.shape[1]] = line
        self._windows = [ribbon[:, left : left + window_columns] for left in lefts]
        self._context = context_columns // frame_columns

    def through(self, network: Network) -> dict[str, NDArray[np.int8]]:
        """Each raw output, with one row for each frame."""
        outputs = sorted(network.run_raw(self._windows).items())
        inner = ((name, output[:, :, self._context : -self._context].swapaxes(1, 2)) for name, output in outputs)
        return {name: output.reshape(len(output) * output.shape[1], -1) for name, output in inner}
