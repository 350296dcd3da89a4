"""Every train page, as it is and with its pen, size and medium varied, thinned as the analysis thins it."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from multiprocessing import Pool

import cv2
import numpy as np

from inkstand.analysis.recognition.handwriting import find_handwriting
from inkstand.analysis.recognition.words import Words, find_words
from inkstand.analysis.writer.normalise import Skeleton, skeletons_of
from inkstand.drivers.page import Page
from inkstand.models import WRITER_MEMBERS
from inkstand.validation.variations import variations_of
from training.corpus import CorpusPage


@dataclass(frozen=True, eq=False)
class Skeletonised:
    """The centre lines in `packed` are eight to a byte."""

    page: CorpusPage
    varied: bool
    packed: list[Skeleton]

    def skeletons(self) -> list[Skeleton]:
        return [replace(line, pixels=np.unpackbits(line.pixels, axis=1)) for line in self.packed]


def unseen_by(pages: Sequence[CorpusPage]) -> dict[str, int]:
    """For each writer, the member that is kept from them, so that its scores on them can calibrate the evidence.

    Writers are dealt in turn, so that each member loses as many of each source and as many pages.
    """
    own = defaultdict[str, list[CorpusPage]](list)
    for page in pages:
        own[page.writer].append(page)
    ordered = sorted(own, key=lambda writer: (own[writer][0].source, len(own[writer]), writer))
    return {writer: place % WRITER_MEMBERS for place, writer in enumerate(ordered)}


def skeletonise_pages(pages: Sequence[CorpusPage]) -> list[Skeletonised]:
    with Pool(initializer=cv2.setNumThreads, initargs=(1,)) as pool:
        return [*chain(*pool.map(_skeletonised, pages, 4))]


def _skeletonised(source: CorpusPage) -> list[Skeletonised]:
    return [
        Skeletonised(source, turn > 0, [replace(t, pixels=np.packbits(t.pixels, axis=1)) for t in skeletons_of(own)])
        for turn, own in enumerate(_lines(source))
        if own
    ]


def _lines(source: CorpusPage) -> Iterator[list[Words]]:
    def lines_of(page: Page) -> list[Words]:
        return find_words(find_handwriting(page)[1].readings)[0]

    yield (lines := lines_of(page := source.read()))
    if lines:
        middle_px = float(np.median([words.letters.reading.strip.band.height for words in lines]))
        yield from map(lines_of, variations_of(page, middle_px, random.Random(source.path.name)))
