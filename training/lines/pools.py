"""The pools of examples that the line network is trained on, each with its share."""

import random
from collections.abc import Sequence

from training.characters import glyph_sets
from training.characters.augment import Compositor
from training.corpus import FIRST_SETS
from training.lines import synthetic
from training.lines.examples import Example, examples_of, sideways
from training.staging import Staging

Pools = list[tuple[Sequence[Example], float]]


def gather(staging: Staging, chance: random.Random) -> tuple[Pools, list[Example]]:
    """The pools, and the held-out writers' transcribed lines on paper."""
    pages, recipe = [page for page in staging.pages() if page.source in FIRST_SETS], staging.recipe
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
