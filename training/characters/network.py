"""Trains the character network and writes it as full-integer int8 TFLite."""

import random
from functools import partial

import keras
import numpy as np
from numpy.typing import NDArray

from inkstand.analysis.recognition.glyphs import CELL_PX
from inkstand.analysis.recognition.runtime import character_network
from inkstand.drivers.page import Pixels
from inkstand.models import CHARACTER_NETWORK, CHARACTERS, NOT_ONE_CHARACTER
from training.characters import glyph_sets
from training.characters.accuracy import GROUPS, accuracy_pct
from training.characters.augment import Compositor, single_cell
from training.checkpoints import rounds_left
from training.int8 import quantised
from training.staging import Figures, Staging

SEED = 1
BATCH = 128
COMPOSED_PER_GLYPH = 0.16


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


def train(glyphs: glyph_sets.Glyphs, validation: glyph_sets.Glyphs, staging: Staging) -> keras.Model:
    network, epochs = build_network(), staging.recipe.character_epochs
    validation_cells = as_input(validation.cells())
    steps = epochs * (1 + COMPOSED_PER_GLYPH) * len(glyphs.classes) // BATCH
    rate = keras.optimizers.schedules.CosineDecay(
        1e-4, 0.96 * steps, 0.002, warmup_target=3e-3, warmup_steps=0.04 * steps
    )
    loss = keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=0.02)
    optimiser = keras.optimizers.AdamW(rate, weight_decay=0.05)
    optimiser.build(network.trainable_variables)
    variables = [*network.variables, *optimiser.variables]
    network.compile(optimiser, loss)
    one_hot = np.eye(NOT_ONE_CHARACTER + 1, dtype=np.float32)
    for epoch in rounds_left(staging.checkpoint("characters"), epochs, variables):
        cells, classes = epoch_of(glyphs, random.Random(f"{SEED} {epoch}"))
        network.fit(as_input(cells), one_hot[classes], BATCH, shuffle=False, verbose=2)
        logits = network.predict(validation_cells, BATCH, verbose=0)
        print(f"epoch {epoch}, SD19 validation writers:", accuracy_pct(logits, validation.classes), flush=True)
    return network


def export(network: keras.Model, glyphs: glyph_sets.Glyphs) -> None:
    every = max(len(glyphs.classes) // 9000, 1)
    some = glyph_sets.Glyphs(glyphs.images[::every], glyphs.classes[::every])
    cells = as_input(epoch_of(some, random.Random(SEED))[0][:2000])
    both = keras.Model(network.input, {"logits": network.output, "embedding": network.get_layer("embedding").output})
    CHARACTER_NETWORK.write_bytes(quantised(both, list(cells[:, None])))


def print_test_accuracy(network: keras.Model, staging: Staging) -> None:
    """The model card's table. Nothing is decided by it."""
    print("| set | weights |", " | ".join(GROUPS), "|")
    for name in ("sd19", "unipen"):
        glyphs = glyph_sets.load(staging.corpus, name, "test", staging.recipe.one_glyph_in)
        cells = glyphs.cells()
        for weights, logits in (
            ("float", network.predict(as_input(cells), BATCH, verbose=0)),
            ("int8", character_network().run(cells)["logits"]),
        ):
            figures = accuracy_pct(logits, glyphs.classes).values()
            print(f"| {name.upper()} | {weights} |", " | ".join(f"{figure:.2f}" for figure in figures), "|")


def rebuild(staging: Staging) -> Figures:
    keras.utils.set_random_seed(SEED)
    load = partial(glyph_sets.load, staging.corpus, one_in=staging.recipe.one_glyph_in)
    glyphs, validation = load("sd19", "fit") + load("unipen", "fit"), load("sd19", "validation")
    network = train(glyphs, validation, staging)
    export(network, glyphs)
    print_test_accuracy(network, staging)
    right_pct = accuracy_pct(character_network().run(validation.cells())["logits"], validation.classes)
    return {f"{group} wrong, %": 100 - right_pct[group] for group in ("digits", "capitals")}
