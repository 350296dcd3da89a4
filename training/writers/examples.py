"""Every train page, as it is and with its pen, size and medium varied, thinned as the analysis thins it."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from multiprocessing import Pool

import numpy as np

from inkstand.analysis.recognition.handwriting import find_handwriting
from inkstand.analysis.recognition.words import Words, find_words
from inkstand.analysis.results import AnalysisError
from inkstand.analysis.writer.normalise import Skeleton, skeletons_of
from inkstand.drivers.page import Page
from inkstand.validation.variations import variations_of
from training.composed_pages import WORDS, composed_pages
from training.corpus import CorpusPage
from training.staging import Staging

VARIATIONS_OF_A_PAGE = 4


@dataclass(frozen=True, eq=False)
class Skeletonised:
    """The centre lines in `packed` are eight to a byte."""

    page: CorpusPage
    varied: bool
    packed: list[Skeleton]

    def skeletons(self) -> list[Skeleton]:
        return [replace(line, pixels=np.unpackbits(line.pixels, axis=1)) for line in self.packed]


def skeletonised_pages(staging: Staging, with_words: bool = True) -> list[Skeletonised]:
    pages, examples = [*staging.pages(), *composed_pages(staging)], []
    for source in dict.fromkeys(page.source for page in pages if with_words or page.source != WORDS):
        own = [page for page in pages if page.source == source]
        examples += staging.once(f"skeletons of {source}", partial(_of_one_set, own))
    return examples


def _of_one_set(pages: Sequence[CorpusPage]) -> list[Skeletonised]:
    """Each writer's first page is varied too, if its script gets ratios."""
    firsts = {page.writer: page for page in reversed(pages) if page.script != "other" and page.source != WORDS}
    with Pool() as pool:
        return [*chain(*pool.starmap(_skeletonised, [(page, firsts.get(page.writer) is page) for page in pages], 2))]


def _skeletonised(source: CorpusPage, is_varied: bool) -> list[Skeletonised]:
    return [
        Skeletonised(source, turn > 0, [replace(t, pixels=np.packbits(t.pixels, axis=1)) for t in skeletons_of(own)])
        for turn, own in enumerate(_lines(source, is_varied))
        if own
    ]


def _lines(source: CorpusPage, is_varied: bool) -> Iterator[list[Words]]:
    yield (lines := _lines_of(page := source.read()))
    if lines and is_varied:
        middle_px = float(np.median([words.letters.reading.strip.band.height for words in lines]))
        yield from map(_lines_of, variations_of(page, middle_px, random.Random(source.path.name), VARIATIONS_OF_A_PAGE))


def _lines_of(page: Page) -> list[Words]:
    try:
        return find_words(find_handwriting(page)[1].readings)[0]
    except AnalysisError:  # a variation can take a page past a limit
        return []
