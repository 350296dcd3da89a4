"""Trains the character network and writes it as full-integer int8 TFLite.

python -m training.characters CORPUS
"""

import argparse
import random
from pathlib import Path

import keras
import numpy as np
from numpy.typing import NDArray

from inkstand.analysis.recognition.glyphs import CELL_PX
from inkstand.drivers.page import Pixels
from inkstand.models import CHARACTER_NETWORK, CHARACTERS, NOT_ONE_CHARACTER
from training import glyph_sets
from training.augment import Compositor, single_cell
from training.character_accuracy import accuracy_pct
from training.int8 import quantised

SEED = 1
BATCH = 128
COMPOSED_PER_GLYPH = 0.16
FLOAT_NETWORK = Path("build/characters.keras")


def build_network() -> keras.Model:
    """Breci et al.'s layers: three convolutions, each pooled, a 128-wide embedding, then the classes."""
    cell = keras.Input((CELL_PX, CELL_PX, 1), name="cell")
    flow = cell
    for filters, kernel, padding in ((32, 5, "valid"), (64, 3, "same"), (128, 3, "same")):
        flow = keras.layers.Conv2D(filters, kernel, padding=padding, use_bias=False)(flow)
        flow = keras.layers.BatchNormalization(momentum=0.95)(flow)
        flow = keras.layers.MaxPool2D()(keras.layers.ReLU()(flow))
    flow = keras.layers.Dense(128, use_bias=False)(keras.layers.Dropout(0.15)(keras.layers.Flatten()(flow)))
    embedding = keras.layers.ReLU(name="embedding")(keras.layers.BatchNormalization(momentum=0.95)(flow))
    return keras.Model(cell, keras.layers.Dense(NOT_ONE_CHARACTER + 1)(embedding))


def as_input(cells: Pixels) -> NDArray[np.float32]:
    return np.divide(cells[..., None], 255, dtype=np.float32)


def epoch_of(glyphs: glyph_sets.Glyphs, chance: random.Random) -> tuple[Pixels, NDArray[np.int64]]:
    """Every glyph freshly augmented, with composed examples of "not one character", shuffled."""
    compositor, composed = Compositor(glyphs, chance), round(COMPOSED_PER_GLYPH * len(glyphs.classes))
    cells = [single_cell(image, CHARACTERS[c], chance) for image, c in zip(glyphs.images, glyphs.classes, strict=True)]
    cells += [compositor.cell() for _ in range(composed)]
    classes = np.concatenate([glyphs.classes, np.full(composed, NOT_ONE_CHARACTER)])
    order = np.random.default_rng(chance.getrandbits(32)).permutation(len(cells))
    return np.stack(cells)[order], classes[order]


def train(glyphs: glyph_sets.Glyphs, validation: glyph_sets.Glyphs, epochs: int) -> keras.Model:
    network, chance, validation_cells = build_network(), random.Random(SEED), as_input(validation.cells())
    steps = epochs * (1 + COMPOSED_PER_GLYPH) * len(glyphs.classes) // BATCH
    rate = keras.optimizers.schedules.CosineDecay(
        1e-4, 0.96 * steps, 0.002, warmup_target=3e-3, warmup_steps=0.04 * steps
    )
    loss = keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=0.02)
    network.compile(keras.optimizers.AdamW(rate, weight_decay=0.05), loss)
    one_hot = np.eye(NOT_ONE_CHARACTER + 1, dtype=np.float32)
    for epoch in range(epochs):
        cells, classes = epoch_of(glyphs, chance)
        network.fit(as_input(cells), one_hot[classes], BATCH, shuffle=False, verbose=2)
        logits = network.predict(validation_cells, BATCH, verbose=0)
        print(f"epoch {epoch + 1}, SD19 validation writers:", accuracy_pct(logits, validation.classes), flush=True)
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--epochs", type=int, default=10)
    arguments = parser.parse_args()
    keras.utils.set_random_seed(SEED)
    glyphs = glyph_sets.load(arguments.corpus, "sd19", "fit") + glyph_sets.load(arguments.corpus, "unipen", "fit")
    network = train(glyphs, glyph_sets.load(arguments.corpus, "sd19", "validation"), arguments.epochs)
    FLOAT_NETWORK.parent.mkdir(exist_ok=True)
    network.save(FLOAT_NETWORK)
    some = glyph_sets.Glyphs(glyphs.images[::37], glyphs.classes[::37])
    cells = as_input(epoch_of(some, random.Random(SEED))[0][:2000])
    both = keras.Model(network.input, {"logits": network.output, "embedding": network.get_layer("embedding").output})
    CHARACTER_NETWORK.write_bytes(quantised(both, list(cells[:, None])))


if __name__ == "__main__":
    main()
