"""A network takes pictures of one width, so lines are laid end to end and cut into overlapping tiles."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from inkstand.analysis.recognition.runtime import Network
from inkstand.drivers.page import Pixels

COLUMNS_BETWEEN_LINES = 24


class Tiling:
    """A frame is `frame_columns` wide and sees `context_columns` each way, so tiles overlap by twice as much.

    `end_to_end` is the picture of all the lines, from its first frame on, and `frames` says which are each line's.
    """

    def __init__(self, lines: Sequence[Pixels], tile_columns: int, frame_columns: int, context_columns: int) -> None:
        self.frames: list[slice] = []
        frame_count = 0
        for line in lines:
            length = math.ceil(line.shape[1] / frame_columns)
            self.frames.append(slice(frame_count, frame_count + length))
            frame_count += length + COLUMNS_BETWEEN_LINES // frame_columns
        lefts = range(0, frame_count * frame_columns, tile_columns - 2 * context_columns)
        padded = np.zeros((len(lines[0]), lefts[-1] + tile_columns), np.uint8)
        self.end_to_end = padded[:, context_columns:]
        for frames, line in zip(self.frames, lines, strict=True):
            left = frames.start * frame_columns
            self.end_to_end[:, left : left + line.shape[1]] = line
        self._tiles = [padded[:, left : left + tile_columns] for left in lefts]
        self._context_frames = context_columns // frame_columns

    def through(self, network: Network) -> dict[str, NDArray[np.int8]]:
        """Each raw output, with one row for each frame."""
        by_frame = {}
        for name, output in sorted(network.run_raw(self._tiles).items()):  # by tile, row, frame and channel
            inner = output[:, :, self._context_frames : -self._context_frames].swapaxes(1, 2)
            by_frame[name] = inner.reshape(len(inner) * inner.shape[1], -1)
        return by_frame
