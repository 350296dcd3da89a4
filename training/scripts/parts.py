"""Parts of lines whose script is known, and the real ones among them."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from inkstand.analysis.layout.normalise import Strip
from inkstand.drivers.page import Pixels
from inkstand.models import Script
from inkstand.validation.variations import faint_pen
from training.corpus import CorpusPage
from training.lines.examples import ZOOM, middle_zone_px, page_strips, sideways

# About twenty letters.
PART_COLUMNS = 220


@dataclass(frozen=True, eq=False)
class Part:
    """`script` is None for what is not upright writing, and `printed` where it is neither print nor a real hand."""

    picture: Pixels
    script: Script | None
    printed: bool | None = False
    faint: bool = False


def cut_up(strips: Sequence[Strip]) -> Iterator[Pixels]:
    for strip in strips:
        yield from np.array_split(strip.picture(ZOOM), max(round(strip.columns / PART_COLUMNS), 1), axis=1)


def as_written(source: CorpusPage) -> list[Part]:
    return [Part(picture, source.script) for picture in cut_up(page_strips(source.read_as_given()))]


def with_a_faint_pen(source: CorpusPage) -> list[Part]:
    page = source.read_as_given()
    strips = page_strips(faint_pen(page, middle_zone_px(page), random.Random(source.path.name)))
    return [Part(picture, source.script, faint=True) for picture in cut_up(strips)]


def on_its_side(source: CorpusPage) -> list[Part]:
    turn_degrees = random.Random(source.path.name).choice([90, 270])
    return [
        Part(each.picture[:, : ZOOM * PART_COLUMNS], None) for each in sideways(source.read_as_given(), turn_degrees)
    ]
