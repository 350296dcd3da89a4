"""Trains the line network on the transcriptions with CTC, and writes it as full-integer int8 TFLite.

python -m training.lines CORPUS
"""

import argparse
import itertools
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import keras
import numpy as np
import tensorflow as tf

from inkstand.analysis.layout.normalise import ROWS
from inkstand.models import BLANK, LINE_NETWORK, POSES, SYMBOLS
from training import glyph_sets, synthetic_lines
from training.augment import Compositor
from training.corpus import train_pages
from training.int8 import quantised
from training.line_batches import FRAMES, RIBBON_COLUMNS, UNKNOWN, batches
from training.line_examples import ZOOM, Example, examples_of, sideways

SEED = 1
WINDOW_COLUMNS = 1024
FLOAT_WEIGHTS = Path("build/lines.weights.h5")
REPORTS = 20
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


def gather(corpus: Path, chance: random.Random) -> tuple[Pools, list[Example]]:
    """The pools to train on, each with its share, and the held-out writers' lines."""
    pages = train_pages(corpus)
    fitted = [page for page in pages if not page.held_out]
    paper, tablet, unread = (
        [example for page in fitted if page.source in sources for example in examples_of(page)]
        for sources in (("iam", "copiste"), ("ondb",), ("csafe",))
    )
    texts = [example.text for example in paper]
    glyphs = [Compositor(glyph_sets.load(corpus, name, "fit"), chance) for name in ("unipen", "unipen", "sd19")]
    composed = [synthetic_lines.composed(chance.choice(glyphs), text, chance) for text in texts]
    drawn = [example for _ in range(200) for example in synthetic_lines.drawn(texts, chance)]
    fonts = synthetic_lines.installed_fonts() * 2
    typeset = [example for font in fonts for example in synthetic_lines.printed(font, texts, chance)]
    printed = [[example for example in typeset if bool(example.text) == level] for level in (True, False)]
    on_side = [example for page in fitted[::6] for example in sideways(page.read(), chance.choice([90, 270]))]
    pools = zip((paper, tablet, unread, composed, drawn, *printed, on_side), (45, 28, 4, 9, 1, 10, 1, 2), strict=True)
    return list(pools), [example for page in pages if page.held_out and page.lines for example in examples_of(page)]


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


def train(pools: Pools, held_out: Sequence[Example], steps: int, chance: random.Random) -> keras.Model:
    network = build_network(None)
    rate = keras.optimizers.schedules.CosineDecay(
        1e-4, 0.98 * steps, 0.005, warmup_target=3e-3, warmup_steps=steps / 50
    )
    optimiser = keras.optimizers.AdamW(rate, weight_decay=0.06, beta_2=0.99, global_clipnorm=2)

    @tf.function(reduce_retracing=True)  # type: ignore[untyped-decorator]
    def step(batch: dict[str, Any]) -> Any:
        with tf.GradientTape() as tape:
            loss = loss_of(network(batch["ribbon"], training=True), batch)
        optimiser.apply(tape.gradient(loss, network.trainable_variables), network.trainable_variables)
        return loss

    stream = batches(pools, chance)
    for report in range(1, REPORTS + 1):
        loss = np.mean([step(batch) for batch in itertools.islice(stream, steps // REPORTS)])
        error = symbol_error_pct(network, held_out)
        print(f"{report}/{REPORTS}: loss {loss:.4f}, held-out writers' character error {error:.1f}%", flush=True)
        network.save_weights(FLOAT_WEIGHTS)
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


def export(pools: Pools, chance: random.Random) -> None:
    """With a fixed width, so that the runtime plans its work once."""
    network = build_network(WINDOW_COLUMNS, 1)
    network.load_weights(FLOAT_WEIGHTS)
    ribbons = [batch["ribbon"] for batch in itertools.islice(batches(pools, chance), 30)]
    windows = [window for ribbon in ribbons for window in np.split(ribbon, RIBBON_COLUMNS // WINDOW_COLUMNS, axis=2)]
    LINE_NETWORK.write_bytes(quantised(network, windows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--steps", type=int, default=48_000)
    arguments, chance = parser.parse_args(), random.Random(SEED)
    keras.utils.set_random_seed(SEED)
    FLOAT_WEIGHTS.parent.mkdir(exist_ok=True)
    pools, held_out = gather(arguments.corpus, chance)
    train(pools, held_out, arguments.steps, chance)
    export(pools, chance)


if __name__ == "__main__":
    main()
