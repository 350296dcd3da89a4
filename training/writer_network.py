"""Trains the writer network's members to tell writers apart from a few letters, and writes them as one int8 model."""

import itertools
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from inkstand.analysis.writer.normalise import ROWS
from inkstand.models import WRITER_CELL, WRITER_MEMBERS, WRITER_NETWORK
from training.int8 import quantised
from training.writer_batches import Writers

FEATURES, EMBEDDING = 384, 192
WINDOW_COLUMNS = 768
# Of the additive-margin softmax (Wang et al., 2018).
MARGIN, SHARPNESS = 0.1, 20.0
REPORTS = 20


class FusedNormalisation(keras.layers.BatchNormalization):  # type: ignore[misc]
    """On a CPU, Keras's own takes a third of the training time."""

    def call(self, flow: Any, training: bool = False) -> Any:
        if not training:
            return super().call(flow, training=False)
        flow, *seen = tf.compat.v1.nn.fused_batch_norm(flow, self.gamma.value, self.beta.value, epsilon=self.epsilon)
        for moving, now in zip((self.moving_mean, self.moving_variance), seen, strict=True):
            moving.assign(self.momentum * moving + (1 - self.momentum) * now)
        return flow


def weights_path(member: int) -> Path:
    return Path(f"build/writers-{member}.weights.h5")


def build_member() -> keras.Model:
    """Each cell's features describe the ink within about a letter of it."""
    flow = lines = keras.Input((ROWS, None, 1))
    for filters, kernel, stride in ((16, 6, 2), (48, 4, 2), (48, 3, 1), (96, 4, 2), (96, 3, 1), (FEATURES, 1, 1)):
        flow = keras.layers.Conv2D(filters, kernel, stride, "same", use_bias=False)(flow)
        flow = keras.layers.ReLU()(FusedNormalisation(momentum=0.97)(flow))
    return keras.Model(lines, flow)


def train_member(member: int, writers: Writers, steps: int, bfloat16: bool) -> None:
    """In a process of its own."""
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    keras.utils.set_random_seed(member)
    keras.mixed_precision.set_global_policy("mixed_bfloat16" if bfloat16 else "float32")
    network = build_member()
    keras.mixed_precision.set_global_policy("float32")
    layers = keras.layers.BatchNormalization(), keras.layers.Dropout(0.1), keras.layers.Dense(EMBEDDING, use_bias=False)
    head = keras.Sequential([keras.Input((FEATURES,)), *layers])
    centres = keras.Variable(keras.random.normal((len(writers.sources), EMBEDDING), stddev=0.1))
    # A writer is told only from others of the same collection, so that a scanner or a tablet is no clue.
    no_rivals = np.where(writers.sources[:, None] == writers.sources, 0, -50).astype(np.float32)
    rate = keras.optimizers.schedules.CosineDecay(
        1e-4, 0.98 * steps, 0.005, warmup_target=4e-3, warmup_steps=steps / 50
    )
    optimiser = keras.optimizers.AdamW(rate, weight_decay=0.1, beta_2=0.99)
    variables = [*network.trainable_variables, *head.trainable_variables, centres]

    @tf.function  # type: ignore[untyped-decorator]
    def step(pictures: Any, truth: Any) -> Any:
        ink = tf.nn.avg_pool2d(pictures, WRITER_CELL, WRITER_CELL, "VALID") ** 0.5
        with tf.GradientTape() as tape:
            features = tf.cast(network(pictures, training=True), tf.float32)
            pooled = tf.reduce_sum(features * ink, (1, 2)) / (tf.reduce_sum(ink, (1, 2)) + 1)
            embedded = tf.nn.l2_normalize(head(pooled, training=True), 1)
            cosines = tf.matmul(embedded, tf.nn.l2_normalize(centres, 1), transpose_b=True)
            logits = SHARPNESS * (cosines - MARGIN * tf.one_hot(truth, len(no_rivals))) + tf.gather(no_rivals, truth)
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(truth, logits))
        optimiser.apply(tape.gradient(loss, variables), variables)
        return loss

    stream = writers.batches(random.Random(member))
    weights_path(member).parent.mkdir(exist_ok=True)
    for report in range(1, REPORTS + 1):
        loss = np.mean([step(*batch) for batch in itertools.islice(stream, steps // REPORTS)])
        print(f"member {member}, {report}/{REPORTS}: loss {loss:.3f}", flush=True)
        network.save_weights(weights_path(member))


def export(writers: Writers) -> None:
    """With a fixed width, so that the runtime plans its work once."""
    members: Sequence[keras.Model] = [build_member() for _ in range(WRITER_MEMBERS)]
    for number, member in enumerate(members):
        member.load_weights(weights_path(number))
    window = keras.Input((ROWS, WINDOW_COLUMNS, 1), 1, name="lines")
    network = keras.Model(window, {f"member{number}": member(window) for number, member in enumerate(members)})
    ribbons = [
        np.hstack(list(pictures))[None] for pictures, _ in itertools.islice(writers.batches(random.Random(0)), 20)
    ]
    windows = [part for ribbon in ribbons for part in np.split(ribbon, ribbon.shape[2] // WINDOW_COLUMNS, axis=2)]
    WRITER_NETWORK.write_bytes(quantised(network, windows))
