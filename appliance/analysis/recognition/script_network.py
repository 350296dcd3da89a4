"""A small network on the line network's inner features. It sees the script, print in any script, and faint ink."""

import functools
import io
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inkstand.analysis.geometry import Floats
from inkstand.models import SCRIPT_NETWORK


def side_by_side(features: Mapping[str, NDArray[np.int8]]) -> NDArray[np.int8]:
    """Its input, with a row for each frame."""
    return np.hstack([features["shapes"], features["letters"]])


@dataclass(frozen=True, eq=False)
class ScriptNetwork:
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def logits(self, features: NDArray[np.int8]) -> Floats:
        hidden = np.maximum(features.astype(np.float32) @ self.hidden + self.hidden_bias, 0)
        return np.asarray(hidden @ self.output + self.output_bias)


@functools.cache
def script_network() -> ScriptNetwork:
    with np.load(io.BytesIO(SCRIPT_NETWORK.read_bytes())) as arrays:
        return ScriptNetwork(**arrays)
