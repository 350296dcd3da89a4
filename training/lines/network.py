"""Trains the line network on the transcriptions with CTC, and writes it as full-integer int8 TFLite."""

import itertools
import random
from collections.abc import Sequence
from typing import Any

import cv2
import keras
import numpy as np
import tensorflow as tf

from inkstand.analysis.layout.normalise import ROWS
from inkstand.models import BLANK, LINE_NETWORK, POSES, SYMBOLS
from training.characters import glyph_sets
from training.characters.augment import Compositor
from training.checkpoints import rounds_left
from training.int8 import quantised
from training.lines import synthetic
from training.lines.batches import BATCH_COLUMNS, FRAMES, UNKNOWN, batches
from training.lines.examples import ZOOM, Example, examples_of, sideways
from training.staging import Figures, Staging

SEED = 1
WINDOW_COLUMNS = 1024
FLOAT_WEIGHTS = "lines.weights.h5"
# Most lines are upright, and the network must not simply say so.
RARE_POSE_WEIGHT = 6.0
Pools = list[tuple[Sequence[Example], float]]


def build_network(columns: int | None, batch: int | None = None) -> keras.Model:
    """Convolutions alone: a frame sees about three letters each way, so it cannot make a word up from afar."""

    def block(flow: Any, filters: int, kernel: tuple[int, int], strides: tuple[int, int], padding: str = "same") -> Any:
        flow = keras.layers.Conv2D(filters, kernel, strides, padding, use_bias=False)(flow)
        return keras.layers.ReLU()(keras.layers.BatchNormalization(momentum=0.98)(flow))

    strip = keras.Input((ROWS, columns, 1), batch, name="strip")
    flow = block(block(strip, 16, (6, 6), (2, 2)), 48, (3, 3), (2, 1))
    flow = block(block(flow, 64, (3, 4), (2, 2)), 64, (3, 3), (1, 1))
    flow = shapes = block(flow, 160, (4, 1), (1, 1), "valid")
    for kernel in (3, 3, 5, 5):
        flow = keras.layers.Add()([flow, block(block(flow, 96, (1, kernel), (1, 1)), 160, (1, 1), (1, 1))])
    features, flow = {"shapes": shapes, "letters": flow}, keras.layers.Dropout(0.1)(flow)
    widths = {"symbols": BLANK + 1, "kinds": len(POSES) + 1, "reach": 2}
    return keras.Model(strip, {name: keras.layers.Conv2D(width, 1)(flow) for name, width in widths.items()} | features)


def gather(staging: Staging) -> tuple[Pools, list[Example]]:
    """The pools to train on, each with its share, and the held-out writers' lines."""
    pages, recipe, chance = staging.pages(), staging.recipe, random.Random(SEED)
    fitted = [page for page in pages if not page.held_out]
    paper, tablet, unread = (
        [example for page in fitted if page.source in sources for example in examples_of(page)]
        for sources in (("iam", "copiste"), ("ondb",), ("csafe",))
    )
    texts = [example.text for example in paper]
    unipen, sd19 = (Compositor(glyph_sets.load(staging.corpus, name, "fit"), chance) for name in ("unipen", "sd19"))
    composed = [synthetic.composed(chance.choice([unipen, unipen, sd19]), text, chance) for text in texts]
    drawn = [example for _ in range(recipe.drawn_lines) for example in synthetic.drawn(texts, chance)]
    fonts = synthetic.installed_fonts(recipe.fewest_fonts)[: recipe.most_fonts] * 2
    typeset = [example for font in fonts for example in synthetic.printed(font, texts, chance)]
    printed = [[example for example in typeset if bool(example.text) == level] for level in (True, False)]
    on_side = [example for page in fitted[::6] for example in sideways(page.read_as_given(), chance.choice([90, 270]))]
    pools = zip((paper, tablet, unread, composed, drawn, *printed, on_side), (45, 28, 4, 9, 1, 10, 1, 2), strict=True)
    held_out = [example for page in pages if page.held_out and page.lines for example in examples_of(page)]
    return [(pool, share) for pool, share in pools if pool], held_out


def loss_of(outputs: dict[str, Any], batch: dict[str, Any]) -> Any:
    symbols, kinds, reach = (outputs[name][0, 0] for name in ("symbols", "kinds", "reach"))
    firsts, lengths = batch["spans"][:, 0], batch["spans"][:, 1]
    frames = tf.minimum(tf.range(tf.reduce_max(lengths))[:, None] + firsts, FRAMES - 1)
    texts, written = batch["texts"], tf.where(batch["texts"] != UNKNOWN)
    labels = tf.SparseTensor(written, tf.gather_nd(texts, written), tf.shape(texts, tf.int64))
    reading = tf.compat.v1.nn.ctc_loss(
        labels, tf.gather(symbols, frames), lengths, ignore_longer_outputs_than_inputs=True
    )

    def where_known(losses: Any, targets: Any) -> Any:
        return tf.reduce_sum(tf.where(targets == UNKNOWN, 0.0, losses))

    def choosing(logits: Any, targets: Any, weights: Any = 1.0) -> Any:
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.maximum(targets, 0), logits)
        return where_known(weights * losses, targets)

    printed = tf.nn.sigmoid_cross_entropy_with_logits(tf.cast(batch["printed"], tf.float32), kinds[:, -1])
    return (
        tf.reduce_sum(tf.where(tf.math.is_finite(reading), reading, 0.0))
        + 0.5 * choosing(symbols, batch["symbol"])
        + 0.1 * choosing(kinds[:, :-1], batch["pose"], tf.where(batch["pose"] > 0, RARE_POSE_WEIGHT, 1.0))
        + 0.4 * where_known(printed, batch["printed"])
        + 0.7 * where_known(tf.abs(reach - batch["reach"]), batch["reach"])
    ) / FRAMES


def train(pools: Pools, held_out: Sequence[Example], staging: Staging) -> keras.Model:
    network, steps, rounds = build_network(None), staging.recipe.line_steps, staging.recipe.checkpoints
    rate = keras.optimizers.schedules.CosineDecay(
        1e-4, 0.98 * steps, 0.005, warmup_target=3e-3, warmup_steps=steps / 50
    )
    optimiser = keras.optimizers.AdamW(rate, weight_decay=0.06, beta_2=0.99, global_clipnorm=2)
    optimiser.build(network.trainable_variables)

    @tf.function(reduce_retracing=True)  # type: ignore[untyped-decorator]
    def step(batch: dict[str, Any]) -> Any:
        with tf.GradientTape() as tape:
            loss = loss_of(network(batch["picture"], training=True), batch)
        optimiser.apply(tape.gradient(loss, network.trainable_variables), network.trainable_variables)
        return loss

    for number in rounds_left(staging.checkpoint("lines"), rounds, [*network.variables, *optimiser.variables]):
        stream = batches(pools, random.Random(f"{SEED} {number}"))
        loss = np.mean([step(batch) for batch in itertools.islice(stream, steps // rounds)])
        error = symbol_error_pct(network, held_out)
        print(f"{number}/{rounds}: loss {loss:.4f}, held-out writers' character error {error:.1f}%", flush=True)
    return network


def symbol_error_pct(network: keras.Model, examples: Sequence[Example]) -> float:
    read, true = [], [[SYMBOLS.index(symbol) for symbol in example.text] for example in examples]
    for example in examples:
        picture = cv2.resize(example.picture, None, fx=1 / ZOOM, fy=1 / ZOOM, interpolation=cv2.INTER_AREA)
        picture = np.pad(picture, ((0, 0), (0, -picture.shape[1] % 256)))
        best = network.predict_on_batch(picture[None, :, :, None] / np.float32(255))["symbols"][0, 0].argmax(axis=1)
        read.append([int(code) for code, _ in itertools.groupby(best) if code != BLANK])
    errors = tf.edit_distance(*(tf.ragged.constant(rows, tf.int32).to_sparse() for rows in (read, true)), False)
    return 100 * float(np.sum(errors)) / sum(map(len, true))


def export(trained: keras.Model, pools: Pools) -> None:
    """With a fixed width, so that the runtime plans its work once."""
    network = build_network(WINDOW_COLUMNS, 1)
    network.set_weights(trained.get_weights())
    pictures = [batch["picture"] for batch in itertools.islice(batches(pools, random.Random(SEED)), 30)]
    windows = [window for picture in pictures for window in np.split(picture, BATCH_COLUMNS // WINDOW_COLUMNS, axis=2)]
    LINE_NETWORK.write_bytes(quantised(network, windows))


def rebuild(staging: Staging) -> Figures:
    pools, held_out = staging.once("line examples", lambda: gather(staging))
    keras.utils.set_random_seed(SEED)
    network = train(pools, held_out, staging)
    network.save_weights(staging.checkpoint(FLOAT_WEIGHTS))  # the style network starts from them
    export(network, pools)
    return {"characters wrong, %": symbol_error_pct(network, held_out)}
