"""Short stretches of one writer's lines, each a little out of shape."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkstand.analysis.geometry import Floats
from inkstand.analysis.writer.normalise import ROWS, ZOOM, redrawn
from inkstand.drivers.page import Pixels
from training.writers.examples import Skeletonised

# About five letters. On longer stretches the network learns its own writers and does worse on others.
COLUMNS = 64
SIZE_SD, WIDTH_SD, SLANT_SD, TILT_SD, RISE_SD = 0.08, 0.06, 0.12, 0.02, 3.0
RULED_SHARE, CUT_SHARE = 0.15, 0.06
AS_WRITTEN_WEIGHT = 2
# How many collections count in full. A smaller one, drawn as often, would be learnt by heart.
FULL_COLLECTIONS = 3


class Writers:
    def __init__(self, pages: Sequence[Skeletonised]) -> None:
        lines = defaultdict[tuple[str, str], list[Pixels]](list)
        for each in pages:
            long = [line.pixels for line in each.packed if 8 * line.pixels.shape[1] > 1.5 * ZOOM * COLUMNS]
            lines[each.page.source, each.page.writer] += long * (1 if each.varied else AS_WRITTEN_WEIGHT)
        self._lines = [own for own in lines.values() if own]
        self.sources = np.array([source for (source, _), own in lines.items() if own])
        self._running_weights = np.cumsum(self._weights()).tolist()

    def _weights(self) -> Floats:
        """One who wrote four times as much is drawn twice as often. The large collections all count alike."""
        weights = np.array([sum(line.shape[1] for line in own) ** 0.5 for own in self._lines])
        source = np.unique(self.sources, return_inverse=True)[1]
        totals = np.bincount(source, weights)
        full = np.sort(totals)[-FULL_COLLECTIONS:].min()
        return np.asarray(weights * np.minimum(full / totals, 1)[source])

    def batch(self, stretches: int, chance: random.Random) -> dict[str, NDArray[Any]]:
        writers = chance.choices(range(len(self._lines)), cum_weights=self._running_weights, k=stretches)
        end_to_end = redrawn(np.hstack([_stretch(chance.choice(self._lines[writer]), chance) for writer in writers]))
        pictures = end_to_end.reshape(ROWS, stretches, COLUMNS, 1).swapaxes(0, 1)
        return {"picture": np.ascontiguousarray(pictures), "writer": np.array(writers, np.int32)}


def _stretch(packed: Pixels, chance: random.Random) -> Pixels:
    width, height = ZOOM * COLUMNS, ZOOM * ROWS
    middle = chance.uniform(0.35 * width, 8 * packed.shape[1] - 0.35 * width)
    first = max(int(middle - 0.8 * width) // 8, 0)
    near = np.unpackbits(packed[:, first : first + width // 5 + 2], axis=1) * np.uint8(255)
    size, wide = np.exp([chance.gauss(0, SIZE_SD), chance.gauss(0, WIDTH_SD)])
    warp = size * np.array([[wide, chance.gauss(0, SLANT_SD), 0], [chance.gauss(0, TILT_SD), 1 / wide, 0]])
    warp[:, 2] = (middle - 8 * first, chance.gauss(height / 2, RISE_SD)) - warp[:, :2] @ (width / 2, height / 2)
    stretch = np.asarray(
        cv2.warpAffine(near, warp, (width, height), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP), np.uint8
    )
    if chance.random() < RULED_SHARE:  # where a rule was erased
        stretch[(row := chance.randrange(height)) : row + chance.randint(1, 3)] = 0
    if chance.random() < CUT_SHARE:  # by the edge of a crop
        stretch[:: chance.choice([1, -1])][: chance.randrange(height // 4, height // 2)] = 0
    return stretch
