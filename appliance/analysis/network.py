"""Runs the int8 character network. This is the only place that imports a TFLite runtime."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from drivers.page import Pixels
from models import CHARACTER_NETWORK

try:
    from ai_edge_litert.interpreter import Interpreter
except ModuleNotFoundError:  # 32-bit ARM
    from tflite_runtime.interpreter import Interpreter


@dataclass(frozen=True, eq=False)
class Readings:
    """One row for each cell. Embeddings have unit length."""

    logits: NDArray[np.float32]
    embeddings: NDArray[np.float32]


class CharacterNetwork:
    def __init__(self, weights: bytes) -> None:
        self._interpreter = Interpreter(model_content=weights, num_threads=1)
        signature = self._interpreter.get_signature_runner()
        self._input, outputs = signature.get_input_details()["cell"], signature.get_output_details()
        self._outputs = outputs["logits"], outputs["embedding"]
        del signature  # it holds a reference that blocks the interpreter's own calls
        self._interpreter.allocate_tensors()

    def read(self, cells: Sequence[Pixels] | Pixels) -> Readings:
        scale, zero = self._input["quantization"]
        shades = np.clip(np.rint(np.arange(256) / 255 / scale + zero), -128, 127).astype(np.int8)
        raw = [np.empty((len(cells), output["shape"][1]), np.int8) for output in self._outputs]
        for row, cell in enumerate(cells):  # batching gains nothing under XNNPACK
            self._interpreter.set_tensor(self._input["index"], shades[cell][None, :, :, None])
            self._interpreter.invoke()
            for values, output in zip(raw, self._outputs, strict=True):
                values[row] = self._interpreter.get_tensor(output["index"])
        logits, embeddings = (
            (values.astype(np.float32) - output["quantization"][1]) * np.float32(output["quantization"][0])
            for values, output in zip(raw, self._outputs, strict=True)
        )
        return Readings(logits, embeddings / np.maximum(np.linalg.norm(embeddings, axis=1, keepdims=True), 1e-6))


@functools.cache
def shipped_network() -> CharacterNetwork:
    """One per process; an interpreter must not be shared between threads."""
    return CharacterNetwork(CHARACTER_NETWORK.read_bytes())
