"""Tunes a copy of the line network to estimate, from the look of a line, how joined its page's writing is."""

import random
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from inkstand.analysis.geometry import Floats
from inkstand.analysis.layout.normalise import ROWS
from inkstand.analysis.recognition.line_network import INKED_SHADE
from inkstand.drivers.page import Pixels
from inkstand.models import COLUMNS_PER_FRAME, STYLE_NETWORK
from training.int8 import quantised
from training.line_batches import distorted
from training.line_examples import ZOOM, Example
from training.lines import FLOAT_WEIGHTS, WINDOW_COLUMNS, build_network

STEPS, BATCH, RATE = 1400, 6, 4e-4
USUAL_JOINEDNESS = 0.55
# A page's strips end to end at `ZOOM`, with its joinedness.
Ribbon = tuple[Pixels, float]


def build_style_network(columns: int | None, batch: int | None = None) -> keras.Model:
    reader = build_network(columns, batch)
    reader.load_weights(FLOAT_WEIGHTS)
    features = keras.layers.Concatenate()([reader.output["shapes"], reader.output["letters"]])
    joined = keras.layers.Rescaling(0.3, USUAL_JOINEDNESS)(
        keras.layers.Conv2D(1, 1, kernel_initializer="zeros")(features)
    )
    return keras.Model(reader.input, {"joinedness": joined})


def tuned(ribbons: Sequence[Ribbon], weights: Sequence[float], chance: random.Random) -> keras.Model:
    network, noise = build_style_network(None), np.random.default_rng(chance.getrandbits(32))
    optimiser = keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(RATE, STEPS))

    @tf.function  # type: ignore[untyped-decorator]
    def step(windows: Any, targets: Any) -> None:
        with tf.GradientTape() as tape:
            sums, frames = _summed(network, windows)
            loss = tf.reduce_mean(tf.square(sums / tf.maximum(frames, 1) - targets))
        optimiser.apply(tape.gradient(loss, network.trainable_variables), network.trainable_variables)

    for _ in range(STEPS):
        chosen = chance.choices(ribbons, weights, k=BATCH)
        step(
            np.array([_window(ribbon, chance, noise) for ribbon, _ in chosen]),
            np.array([t for _, t in chosen], np.float32),
        )
    return network


def look_of(network: keras.Model, picture: Pixels) -> float:
    """The estimates summed over a strip's inked frames, as `Joins.look` holds them."""
    padded = np.pad(picture, ((0, 0), (0, -picture.shape[1] % COLUMNS_PER_FRAME)))
    return float(_summed(network, padded[None, :, :, None] / np.float32(255))[0][0])


def export(network: keras.Model, ribbons: Sequence[Ribbon], chance: random.Random) -> None:
    fixed, noise = build_style_network(WINDOW_COLUMNS, 1), np.random.default_rng(chance.getrandbits(32))
    fixed.set_weights(network.get_weights())
    windows = [_window(ribbon, chance, noise)[None].astype(np.float32) for ribbon, _ in ribbons[::3]]
    STYLE_NETWORK.write_bytes(quantised(fixed, windows))


def _summed(network: keras.Model, windows: Any) -> tuple[Any, Any]:
    shades = tf.reduce_max(tf.reshape(windows, (len(windows), ROWS, -1, COLUMNS_PER_FRAME)), (1, 3))
    inked = tf.cast(shades > INKED_SHADE / 255, tf.float32)
    # Not `training`, so that the line network's batch statistics stay.
    return tf.reduce_sum(network(windows)["joinedness"][:, 0, :, 0] * inked, 1), tf.reduce_sum(inked, 1)


def _window(ribbon: Pixels, chance: random.Random, noise: np.random.Generator) -> Floats:
    stretch = np.roll(ribbon, chance.randrange(ribbon.shape[1]), axis=1)[:, : ZOOM * WINDOW_COLUMNS]
    picture = distorted(Example(np.ascontiguousarray(stretch)), WINDOW_COLUMNS, chance, noise).picture
    return np.pad(picture, ((0, 0), (0, WINDOW_COLUMNS - picture.shape[1])))[:, :, None] / np.float32(255)
