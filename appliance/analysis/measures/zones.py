"""The heights of each line's zones, and their ratios."""

from collections.abc import Iterator, Sequence

from inkstand.analysis.layout.normalise import Strip
from inkstand.analysis.measures.samples import Taken
from inkstand.analysis.results import Zones

# A shorter line, in middle zones, is a word or two: it has no course of its own, and may lack a zone by chance.
SHORTEST_LINE = 10


def zones_of(strip: Strip) -> Zones:
    band = strip.band
    return Zones(*(round(max(px, 0), 2) for px in (band.top - band.highest, band.height, band.lowest - band.foot)))


def zone_samples(strips: Sequence[Strip]) -> Iterator[Taken]:
    for strip in long_lines(strips) or strips:
        zones, box = zones_of(strip), strip.line.box
        yield "upper_zone", zones.upper, box
        yield "middle_zone", zones.middle, box
        yield "lower_zone", zones.lower, box
        yield "upper_ratio", zones.upper / zones.middle, box
        yield "lower_ratio", zones.lower / zones.middle, box


def long_lines(strips: Sequence[Strip]) -> list[Strip]:
    return [strip for strip in strips if strip.line.length >= SHORTEST_LINE * strip.band.height]
