"""Trains the writer network's members to tell writers apart from a few letters, and writes them as one int8 model."""

import random
from collections.abc import Sequence
from functools import partial
from typing import Any

import keras
import numpy as np
from keras import ops

from inkstand.analysis.writer.normalise import ROWS
from inkstand.models import WRITER_CELL, WRITER_MEMBERS, WRITER_NETWORK
from training.backend import Normalisation
from training.int8 import quantised
from training.loop import Objective, adamw, train
from training.staging import Figures, Staging
from training.writers.batches import COLUMNS, Writers
from training.writers.examples import Skeletonised, skeletonised_pages

FEATURES, EMBEDDING = 384, 192
WINDOW_COLUMNS = 768
STRETCHES = 96
# Of the additive-margin softmax (Wang et al., 2018).
MARGIN, SHARPNESS = 0.1, 20.0


def build_member() -> keras.Model:
    """Each cell's features describe the ink within about a letter of it."""
    flow = lines = keras.Input((ROWS, None, 1))
    for filters, kernel, stride in ((16, 6, 2), (48, 4, 2), (48, 3, 1), (96, 4, 2), (96, 3, 1), (FEATURES, 1, 1)):
        flow = keras.layers.Conv2D(filters, kernel, stride, "same", use_bias=False)(flow)
        flow = keras.layers.ReLU()(Normalisation(momentum=0.97)(flow))
    return keras.Model(lines, flow)


class TellingLoss(Objective):
    """A writer is told only from others of the same collection, so that a scanner or a tablet is no clue."""

    def __init__(self, network: keras.Model, writers: Writers) -> None:
        super().__init__()
        self.network, self.source = network, np.unique(writers.sources, return_inverse=True)[1].astype(np.int32)
        layers = (
            keras.layers.BatchNormalization(),
            keras.layers.Dropout(0.1),
            keras.layers.Dense(EMBEDDING, use_bias=False),
        )
        self.head = keras.Sequential([keras.Input((FEATURES,)), *layers])
        self.centres = self.add_weight((len(self.source), EMBEDDING), keras.initializers.RandomNormal(stddev=0.1))

    def call(self, batch: dict[str, Any], training: bool = False) -> Any:
        pictures, writer = ops.cast(batch["picture"], "float32") / 255, batch["writer"]
        ink = ops.sqrt(ops.average_pool(pictures, WRITER_CELL, WRITER_CELL))
        pooled = ops.sum(self.network(pictures, training=training) * ink, (1, 2)) / (ops.sum(ink, (1, 2)) + 1)
        cosines = ops.normalize(self.head(pooled, training=training)) @ ops.transpose(ops.normalize(self.centres))
        logits = SHARPNESS * (cosines - MARGIN * ops.one_hot(writer, len(self.source)))
        are_rivals = ops.equal(ops.take(self.source, writer)[:, None], self.source)
        losses = ops.sparse_categorical_crossentropy(writer, ops.where(are_rivals, logits, -50.0), from_logits=True)
        return ops.mean(losses)


def trained_member(member: int, examples: Sequence[Skeletonised], staging: Staging) -> keras.Model:
    keras.utils.set_random_seed(member)
    network, recipe = build_member(), staging.recipe
    writers = Writers([each for each in examples if each.page.seen_by[member]])
    optimiser, checkpoint = adamw(4e-3, recipe.writer_steps, weight_decay=0.1), staging.checkpoint(f"member {member}")
    make_batch = partial(writers.batch, STRETCHES)
    train(TellingLoss(network, writers), optimiser, make_batch, recipe.writer_steps, recipe.checkpoints, checkpoint)
    return network


def export(members: Sequence[keras.Model], writers: Writers) -> None:
    """With a fixed width, so that the runtime plans its work once."""
    window, chance = keras.Input((ROWS, WINDOW_COLUMNS, 1), 1, name="lines"), random.Random(0)
    network = keras.Model(window, {f"member{number}": member(window) for number, member in enumerate(members)})
    stretches = (writers.batch(WINDOW_COLUMNS // COLUMNS, chance)["picture"] for _ in range(160))
    WRITER_NETWORK.write_bytes(quantised(network, [np.hstack(list(own))[None] / np.float32(255) for own in stretches]))


def rebuild(staging: Staging) -> Figures:
    """How well the profile tells writers apart shows in the calibration's figures."""
    examples = skeletonised_pages(staging)
    export([trained_member(member, examples, staging) for member in range(WRITER_MEMBERS)], Writers(examples))
    return {}
