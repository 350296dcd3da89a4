"""The pools of examples that the line network is trained on, each with its share."""

import random
from collections.abc import Sequence
from functools import partial

from inkstand.validation.variations import faint_pen, felt_tip
from training.characters import glyph_sets
from training.characters.augment import Compositor
from training.corpus import SETS, from_pages
from training.lines import synthetic
from training.lines.examples import Example, sideways, transcribed, unread
from training.staging import Staging

Pools = list[tuple[Sequence[Example], float]]

# The sets that are transcribed line by line. VNOnDB's text is not taught, so that one collection stays in a language
# that the network has not learnt, as a lab's may be.
ON_PAPER, ON_A_TABLET = ("iam", "copiste"), ("ondb",)
MOST_UNREAD_PAGES_OF_A_SET = 30


def gather(staging: Staging, chance: random.Random) -> tuple[Pools, list[Example]]:
    """The pools, and the held-out writers' transcribed lines on paper."""
    pages = staging.pages()
    fitted = [page for page in pages if not page.held_out]
    on_paper = [page for page in fitted if page.source in ON_PAPER]
    paper = from_pages(transcribed, on_paper)
    pools: Pools = [
        (paper, 36),
        (from_pages(partial(transcribed, pen=faint_pen), on_paper[::2]), 7),
        (from_pages(partial(transcribed, pen=felt_tip), on_paper[1::6]), 2),
        (from_pages(transcribed, [page for page in fitted if page.source in ON_A_TABLET]), 24),
    ]
    for source in SETS:
        if source not in ON_PAPER + ON_A_TABLET:
            own = [page for page in fitted if page.source == source]
            pools.append((from_pages(unread, chance.sample(own, min(len(own), MOST_UNREAD_PAGES_OF_A_SET))), 1))
    turned = (sideways(page.read_as_given(), chance.choice([90, 270])) for page in fitted[::24])
    pools.append(([example for own in turned for example in own], 2))
    pools += _synthetic(staging, [example.text for example in paper], chance)
    held_out = from_pages(transcribed, [page for page in pages if page.held_out and page.lines])
    return [(pool, share) for pool, share in pools if pool], held_out


def _synthetic(staging: Staging, texts: Sequence[str], chance: random.Random) -> Pools:
    recipe = staging.recipe
    unipen, sd19 = (Compositor(glyph_sets.load(staging.corpus, name, "fit"), chance) for name in ("unipen", "sd19"))
    entries = [*texts, *(synthetic.figures(chance) for _ in texts[::6])]
    composed = [synthetic.composed(chance.choice([unipen, unipen, sd19]), text, chance) for text in entries]
    drawn = [example for _ in range(recipe.drawn_lines) for example in synthetic.drawn(texts, chance)]
    fonts = synthetic.installed_fonts(recipe.fewest_fonts)[: recipe.most_fonts] * 2
    typeset = [example for font in fonts for example in synthetic.printed(font, texts, chance)]
    level, on_its_side = ([example for example in typeset if bool(example.text) == has] for has in (True, False))
    return [(composed, 10), (drawn, 1), (level, 10), (on_its_side, 1)]
