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
from training.lines.batches import distorted
from training.lines.examples import ZOOM, Example
from training.lines.network import FLOAT_WEIGHTS, WINDOW_COLUMNS, build_network
from training.staging import Staging
from training.style.examples import Styled

BATCH, RATE = 6, 4e-4
USUAL_JOINEDNESS = 0.55


def build_style_network(staging: Staging, columns: int | None, batch: int | None = None) -> keras.Model:
    reader = build_network(columns, batch)
    reader.load_weights(staging.checkpoint(FLOAT_WEIGHTS))
    features = keras.layers.Concatenate()([reader.output["shapes"], reader.output["letters"]])
    joined = keras.layers.Rescaling(0.3, USUAL_JOINEDNESS)(
        keras.layers.Conv2D(1, 1, kernel_initializer="zeros")(features)
    )
    return keras.Model(reader.input, {"joinedness": joined})


def tuned(pages: Sequence[Styled], weights: Sequence[float], staging: Staging, chance: random.Random) -> keras.Model:
    network, noise = build_style_network(staging, None), np.random.default_rng(chance.getrandbits(32))
    optimiser = keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(RATE, staging.recipe.style_steps))

    @tf.function  # type: ignore[untyped-decorator]
    def step(windows: Any, targets: Any) -> None:
        with tf.GradientTape() as tape:
            sums, frames = _summed(network, windows)
            loss = tf.reduce_mean(tf.square(sums / tf.maximum(frames, 1) - targets))
        optimiser.apply(tape.gradient(loss, network.trainable_variables), network.trainable_variables)

    for _ in range(staging.recipe.style_steps):
        chosen = chance.choices(pages, weights, k=BATCH)
        windows = np.array([_window(page.end_to_end, chance, noise) for page in chosen])
        step(windows, np.array([page.joinedness for page in chosen], np.float32))
    return network


def look_of(network: keras.Model, picture: Pixels) -> float:
    """The estimates summed over a strip's inked frames, as `Joins.look` holds them."""
    padded = np.pad(picture, ((0, 0), (0, -picture.shape[1] % COLUMNS_PER_FRAME)))
    return float(_summed(network, padded[None, :, :, None] / np.float32(255))[0][0])


def export(network: keras.Model, pages: Sequence[Styled], staging: Staging, chance: random.Random) -> None:
    fixed, noise = build_style_network(staging, WINDOW_COLUMNS, 1), np.random.default_rng(chance.getrandbits(32))
    fixed.set_weights(network.get_weights())
    windows = [_window(page.end_to_end, chance, noise)[None].astype(np.float32) for page in pages[::3]]
    STYLE_NETWORK.write_bytes(quantised(fixed, windows))


def _summed(network: keras.Model, windows: Any) -> tuple[Any, Any]:
    shades = tf.reduce_max(tf.reshape(windows, (len(windows), ROWS, -1, COLUMNS_PER_FRAME)), (1, 3))
    inked = tf.cast(shades > INKED_SHADE / 255, tf.float32)
    # Not `training`, so that the line network's batch statistics stay.
    return tf.reduce_sum(network(windows)["joinedness"][:, 0, :, 0] * inked, 1), tf.reduce_sum(inked, 1)


def _window(strips: Pixels, chance: random.Random, noise: np.random.Generator) -> Floats:
    stretch = np.roll(strips, chance.randrange(strips.shape[1]), axis=1)[:, : ZOOM * WINDOW_COLUMNS]
    picture = distorted(Example(np.ascontiguousarray(stretch)), WINDOW_COLUMNS, chance, noise).picture
    return np.pad(picture, ((0, 0), (0, WINDOW_COLUMNS - picture.shape[1])))[:, :, None] / np.float32(255)
