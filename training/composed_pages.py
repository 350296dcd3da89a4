"""Synthetic pages, each made of one real writer's isolated words or capitals."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice

import cv2
import numpy as np

from inkstand.drivers.page import Pixels
from training.characters.glyph_sets import trimmed
from training.corpus import CorpusPage, with_judges
from training.staging import Staging

WORDS, CAPITALS = "cedar", "sd19-capitals"
FEWEST_WORDS_IN_A_LINE = 2
# SD19 labels a small c or o in running text as a capital. Only those who write in capitals have many of these.
UNMISTAKABLE_CAPITALS, FEWEST_UNMISTAKABLE = list("ABDEGHLNQRT"), 20
# More would outweigh the real pages.
MOST_WRITERS_OF_CAPITALS = 240
CAPITAL_PX, LETTERS_PER_WORD, WORDS_PER_LINE = 56, 4, 5
WORD_GAP_PX, LINE_GAP_PX = 50, 60


def composed_pages(staging: Staging) -> list[CorpusPage]:
    (folder := staging.checkpoint("composed pages")).mkdir(parents=True, exist_ok=True)
    pages = []
    for source, writers in ((WORDS, _pages_of_words(staging)), (CAPITALS, _pages_of_capitals(staging))):
        for writer, greys in enumerate(islice(writers, staging.recipe.most_composed_writers)):
            for number, grey in enumerate(greys):
                cv2.imwrite(str(path := folder / f"{source}-{writer}-{number}.png"), grey)
                pages.append(CorpusPage(path, source, f"{source}-{writer}"))
    return with_judges(pages)


def _pages_of_words(staging: Staging) -> Iterator[list[Pixels]]:
    """One page for each writer, with a line from each of the letters that they wrote."""
    stored = np.load(staging.corpus / "words" / "cedar_and.npz")
    images, writers, letters = (stored[name][~stored["test"]] for name in ("images", "writer", "page"))
    for writer in np.unique(writers):
        own = writers == writer
        lines = (np.unpackbits(images[own & (letters == letter)], axis=2) * 255 for letter in np.unique(letters[own]))
        if kept := [list(map(trimmed, words)) for words in lines if len(words) >= FEWEST_WORDS_IN_A_LINE]:
            yield [_page(kept)]


def _pages_of_capitals(staging: Staging) -> Iterator[list[Pixels]]:
    """Two pages for each writer, which share no glyph."""
    stored, chance = np.load(staging.corpus / "characters" / "sd19.npz"), random.Random(0)
    chosen = ~stored["test"] & np.char.isupper(stored["labels"])
    images, writers, labels = (stored[name][chosen] for name in ("images", "writer", "labels"))
    names, counts = np.unique(writers[np.isin(labels, UNMISTAKABLE_CAPITALS)], return_counts=True)
    for writer in names[counts >= FEWEST_UNMISTAKABLE][:MOST_WRITERS_OF_CAPITALS]:
        glyphs = [_as_capital(image, chance) for image in images[writers == writer]]
        chance.shuffle(glyphs)
        words = [_side_by_side(word, chance.randint(4, 12)) for word in _in_groups(glyphs, LETTERS_PER_WORD)]
        yield [_page(_in_groups(half, WORDS_PER_LINE)) for half in (words[0::2], words[1::2])]


def _as_capital(image: Pixels, chance: random.Random) -> Pixels:
    zoom = CAPITAL_PX * chance.uniform(0.92, 1.08) / max(len(trimmed(image)), 5)
    return trimmed(np.asarray(cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)))


def _in_groups(inks: Sequence[Pixels], size: int) -> list[Sequence[Pixels]]:
    return [inks[first : first + size] for first in range(0, len(inks), size)]


def _side_by_side(inks: Sequence[Pixels], gap_px: int) -> Pixels:
    """Standing on one baseline."""
    height = max(map(len, inks))
    return np.hstack([np.pad(ink, ((height - len(ink), 0), (0, gap_px))) for ink in inks])


def _page(lines: Sequence[Sequence[Pixels]]) -> Pixels:
    rows = [_side_by_side(words, WORD_GAP_PX) for words in lines]
    width = max(row.shape[1] for row in rows)
    ink = np.vstack([np.pad(row, ((0, LINE_GAP_PX), (0, width - row.shape[1]))) for row in rows])
    return ~np.pad(ink, ((LINE_GAP_PX, 0), (WORD_GAP_PX, 0))).astype(np.uint8)
