"""Trains the writer network's members to tell writers apart from a few letters, and writes them as one int8 model."""

import itertools
import random
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from inkstand.analysis.geometry import Floats
from inkstand.analysis.writer.normalise import ROWS
from inkstand.models import WRITER_CELL, WRITER_MEMBERS, WRITER_NETWORK
from training.checkpoints import rounds_left
from training.int8 import quantised
from training.staging import Figures, Staging
from training.writers import lda
from training.writers.batches import Writers
from training.writers.examples import skeletonise_pages, unseen_by

FEATURES, EMBEDDING = 384, 192
WINDOW_COLUMNS = 768
# Of the additive-margin softmax (Wang et al., 2018).
MARGIN, SHARPNESS = 0.1, 20.0


class FusedNormalisation(keras.layers.BatchNormalization):  # type: ignore[misc]
    """On a CPU, Keras's own takes a third of the training time."""

    def call(self, flow: Any, training: bool = False) -> Any:
        if not training:
            return super().call(flow, training=False)
        flow, *seen = tf.compat.v1.nn.fused_batch_norm(flow, self.gamma.value, self.beta.value, epsilon=self.epsilon)
        for moving, now in zip((self.moving_mean, self.moving_variance), seen, strict=True):
            moving.assign(self.momentum * moving + (1 - self.momentum) * now)
        return flow


def build_member() -> keras.Model:
    """Each cell's features describe the ink within about a letter of it."""
    flow = lines = keras.Input((ROWS, None, 1))
    for filters, kernel, stride in ((16, 6, 2), (48, 4, 2), (48, 3, 1), (96, 4, 2), (96, 3, 1), (FEATURES, 1, 1)):
        flow = keras.layers.Conv2D(filters, kernel, stride, "same", use_bias=False)(flow)
        flow = keras.layers.ReLU()(FusedNormalisation(momentum=0.97)(flow))
    return keras.Model(lines, flow)


def train_member(member: int, writers: Writers, staging: Staging) -> list[Floats]:
    """Returns its weights. Each member has a process of its own."""
    steps, rounds = staging.recipe.writer_steps, staging.recipe.checkpoints
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    keras.utils.set_random_seed(member)
    network = build_member()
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
    optimiser.build(variables)

    @tf.function  # type: ignore[untyped-decorator]
    def step(pictures: Any, truth: Any) -> Any:
        ink = tf.nn.avg_pool2d(pictures, WRITER_CELL, WRITER_CELL, "VALID") ** 0.5
        with tf.GradientTape() as tape:
            features = network(pictures, training=True)
            pooled = tf.reduce_sum(features * ink, (1, 2)) / (tf.reduce_sum(ink, (1, 2)) + 1)
            embedded = tf.nn.l2_normalize(head(pooled, training=True), 1)
            cosines = tf.matmul(embedded, tf.nn.l2_normalize(centres, 1), transpose_b=True)
            logits = SHARPNESS * (cosines - MARGIN * tf.one_hot(truth, len(no_rivals))) + tf.gather(no_rivals, truth)
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(truth, logits))
        optimiser.apply(tape.gradient(loss, variables), variables)
        return loss

    state = [*network.variables, *head.variables, centres, *optimiser.variables]
    for number in rounds_left(staging.checkpoint(f"writers {member}"), rounds, state):
        stream = writers.batches(random.Random(f"{member} {number}"))
        loss = np.mean([step(*batch) for batch in itertools.islice(stream, steps // rounds)])
        print(f"member {member}, {number}/{rounds}: loss {loss:.3f}", flush=True)
    return list(network.get_weights())


def export(weights: Sequence[list[Floats]], writers: Writers) -> None:
    """With a fixed width, so that the runtime plans its work once."""
    members: Sequence[keras.Model] = [build_member() for _ in range(WRITER_MEMBERS)]
    for member, trained in zip(members, weights, strict=True):
        member.set_weights(trained)
    window = keras.Input((ROWS, WINDOW_COLUMNS, 1), 1, name="lines")
    network = keras.Model(window, {f"member{number}": member(window) for number, member in enumerate(members)})
    rows = [np.hstack(list(pictures))[None] for pictures, _ in itertools.islice(writers.batches(random.Random(0)), 20)]
    windows = [part for row in rows for part in np.split(row, row.shape[2] // WINDOW_COLUMNS, axis=2)]
    WRITER_NETWORK.write_bytes(quantised(network, windows))


def rebuild(staging: Staging) -> Figures:
    """How well the profile tells writers apart shows in the calibration's figures."""
    pages = staging.pages()
    examples, unseen = staging.once("writer examples", lambda: skeletonise_pages(pages)), unseen_by(pages)
    members = range(WRITER_MEMBERS)
    seen = (Writers([each for each in examples if unseen[each.page.writer] != member]) for member in members)
    with ProcessPoolExecutor(WRITER_MEMBERS, get_context("spawn")) as workers:
        weights = list(workers.map(partial(train_member, staging=staging), members, seen))
    export(weights, Writers(examples))
    lda.fit(examples, unseen)
    return {}
