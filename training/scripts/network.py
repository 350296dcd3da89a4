"""Trains the script network on what the line network sees in each frame."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import keras
import numpy as np
from keras import ops

from inkstand.analysis.recognition.handwriting import find_handwriting
from inkstand.analysis.recognition.line_network import CONTEXT_COLUMNS, INKED_SHADE
from inkstand.analysis.recognition.runtime import line_network
from inkstand.analysis.recognition.script_network import side_by_side
from inkstand.analysis.recognition.scripts import page_script
from inkstand.analysis.recognition.tiling import Tiling
from inkstand.models import COLUMNS_PER_FRAME, FAINT, NO_SCRIPT, PRINTED, SCRIPT_NETWORK, SCRIPTS
from training.corpus import SETS, CorpusPage, from_pages
from training.lines.batches import FLIPS, UNKNOWN, WIDEST_EXAMPLE, distorted
from training.lines.examples import Example
from training.lines.synthetic import installed_fonts
from training.loop import Objective, adamw
from training.scripts import synthetic
from training.scripts.parts import Part, as_written, on_its_side, with_a_faint_pen
from training.staging import Figures, Staging

Pools = list[tuple[Sequence[Part], float]]

SEED, HIDDEN, BATCH, EPOCHS = 1, 256, 128, 8
# Each Latin set has a share of 4.
SHARES = {"greek": 13, "arabic": 13, "bangla": 6}
MOST_PAGES_OF_A_SET, ONE_FAINT_PAGE_IN, FAINT_SHARE, FLIPPED_SHARE = 100, 3, 0.15, 0.16
PARTS_AT_ONCE = 200
# One frame says little, so each part is judged by the mean of this many.
FRAMES_OF_A_PART = 16


def gather(staging: Staging) -> Pools:
    fitted, recipe, chance = (
        [page for page in staging.pages() if not page.held_out],
        staging.recipe,
        random.Random(SEED),
    )
    pools: Pools = [(from_pages(on_its_side, fitted[::12]), 3)]
    for source in SETS:
        own, share = [page for page in fitted if page.source == source], SHARES.get(source, 4)
        own = own if source in SHARES else chance.sample(own, min(len(own), MOST_PAGES_OF_A_SET))
        pools.append((from_pages(as_written, own), share))
        pools.append((from_pages(with_a_faint_pen, own[::ONE_FAINT_PAGE_IN]), FAINT_SHARE * share))
    fonts = installed_fonts(recipe.fewest_script_fonts, synthetic.FONT_FAMILIES)[: recipe.most_fonts]
    pools.append((list(synthetic.lettered(fonts, recipe.lettered_pages, chance)), 22))
    for make in (synthetic.scrawled, synthetic.drawn):
        pools.append(([part for _ in range(recipe.drawn_lines // 2) for part in make(chance)], 2))
    return [(pool, share) for pool, share in pools if pool]


def frames_of(pools: Pools, count: int, chance: random.Random) -> tuple[Any, Any]:
    """For each of that many parts: the features of some frames; and its script, whether printed and whether faint."""
    noise, features, truths = np.random.default_rng(chance.getrandbits(32)), [], []
    for _ in range(count // PARTS_AT_ONCE):
        chosen = chance.choices([pool for pool, _ in pools], [share for _, share in pools], k=PARTS_AT_ONCE)
        parts = [_posed(chance.choice(pool), chance) for pool in chosen]
        examples = (Example(part.picture, printed=bool(part.printed)) for part in parts)
        pictures = [distorted(example, WIDEST_EXAMPLE, chance, noise).picture for example in examples]
        tiling = Tiling(pictures, line_network().columns, COLUMNS_PER_FRAME, CONTEXT_COLUMNS)
        seen = side_by_side(tiling.through(line_network()))
        for part, picture, own in zip(parts, pictures, tiling.frames, strict=True):
            inked = picture.max(axis=0).reshape(-1, COLUMNS_PER_FRAME).max(axis=1) > INKED_SHADE
            if inked.any():
                features.append(seen[own][inked][np.linspace(0, inked.sum() - 1, FRAMES_OF_A_PART).astype(int)])
                script = SCRIPTS.index(part.script) if part.script else NO_SCRIPT
                truths.append((script, UNKNOWN if part.printed is None else part.printed, part.faint))
    return np.array(features), np.array(truths, np.int8)


def _posed(part: Part, chance: random.Random) -> Part:
    if chance.random() > FLIPPED_SHARE:
        return part
    return replace(part, picture=np.flip(part.picture, chance.choice(list(FLIPS.values()))).copy(), script=None)


class ScriptLoss(Objective):
    def __init__(self, network: keras.Model) -> None:
        super().__init__()
        self.network = network

    def call(self, batch: tuple[Any, Any], training: bool = False) -> Any:
        logits, truth = ops.mean(self.network(batch[0], training=training), axis=1), ops.cast(batch[1], "int32")
        script = ops.sparse_categorical_crossentropy(truth[:, 0], logits[:, : NO_SCRIPT + 1], from_logits=True)
        flags = ops.cast(truth[:, 1:] > 0, "float32")
        flagging = ops.binary_crossentropy(flags, logits[:, PRINTED : FAINT + 1], from_logits=True)
        return ops.mean(script + 0.5 * ops.sum(ops.where(truth[:, 1:] == UNKNOWN, 0.0, flagging), axis=1))


def fit(features: Any, truths: Any) -> dict[str, Any]:
    """The weights, with the scaling of the features folded in."""
    keras.utils.set_random_seed(SEED)
    mean, sd = features[::20].mean(axis=(0, 1)), features[::20].std(axis=(0, 1)) + 1
    hidden, output = keras.layers.Dense(HIDDEN, "relu"), keras.layers.Dense(FAINT + 1)
    scaling = keras.layers.Normalization(mean=mean, variance=sd**2)
    loss = ScriptLoss(
        keras.Sequential([keras.Input(features.shape[1:]), scaling, keras.layers.Dropout(0.1), hidden, output])
    )
    loss.compile(adamw(3e-3, EPOCHS * len(truths) // BATCH + 50, weight_decay=0.1))
    loss.fit((features, truths), batch_size=BATCH, epochs=EPOCHS, verbose=2)
    (weights, bias), (last, last_bias) = hidden.get_weights(), output.get_weights()
    fitted = {"hidden": weights / sd[:, None], "hidden_bias": bias - mean / sd @ weights}
    return {
        name: array.astype(np.float32) for name, array in (fitted | {"output": last, "output_bias": last_bias}).items()
    }


def _is_wrong(page: CorpusPage) -> bool:
    readings = find_handwriting(page.read())[1].readings
    return not readings or page_script(readings) != page.script


def rebuild(staging: Staging) -> Figures:
    pools = staging.once("script examples", lambda: gather(staging))
    frames = staging.once("script frames", lambda: frames_of(pools, staging.recipe.script_parts, random.Random(SEED)))
    np.savez(SCRIPT_NETWORK, **fit(*frames))
    held_out = [page for page in staging.pages() if page.held_out]
    wrong = Counter(page.source for page in held_out if _is_wrong(page))
    print(f"Of {len(held_out)} pages by held-out writers, these got the wrong script: {dict(wrong)}")
    return {"pages wrong, %": 100 * wrong.total() / len(held_out)}
