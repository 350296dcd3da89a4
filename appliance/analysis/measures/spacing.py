"""The measures of whole lines: zones, spacing, drift and margins."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from inkstand.analysis.geometry import Axes, Floats, weighted_quantile
from inkstand.analysis.layout.normalise import Strip
from inkstand.analysis.measures.samples import Taken
from inkstand.analysis.results import Box, Zones

BASELINE_POINTS = 13
# A shorter line, in middle zones, is a word or two: it has no course of its own, and may lack a zone by chance.
SHORTEST_LINE = 10
# Of the usual spacing: a wider one is a paragraph's.
WIDEST_SPACING = 1.5
# Of the longest line: a shorter one stopped before the margin.
FULL_LINE = 0.7


def zones_of(strip: Strip) -> Zones:
    band = strip.band
    return Zones(*(round(max(px, 0), 2) for px in (band.top - band.highest, band.height, band.lowest - band.foot)))


def baseline_of(strip: Strip) -> Floats:
    """Points on the page, from the line's start to its end."""
    along = np.linspace(0, max(strip.line.length - 1, 1), BASELINE_POINTS)
    return np.column_stack(strip.line.to_page(along, np.full(BASELINE_POINTS, strip.band.foot)))


def direction_degrees(strips: Sequence[Strip]) -> float:
    """The lines' common slope on the page, clockwise, by least squares."""
    centred = [(np.arange(s.line.length) - (s.line.length - 1) / 2, s.line.centre) for s in strips]
    slope = sum(along @ down for along, down in centred) / (sum(along @ along for along, _ in centred) or 1)
    return float(strips[0].line.axes.degrees + np.degrees(np.arctan(slope)))


def zone_samples(strips: Sequence[Strip]) -> Iterator[Taken]:
    for strip in _long(strips) or strips:
        zones, box = zones_of(strip), strip.line.box
        yield from ((f"{zone}_zone", px, box) for zone, px in vars(zones).items())
        yield from (("upper_ratio", zones.upper / zones.middle, box), ("lower_ratio", zones.lower / zones.middle, box))


def course_samples(strips: Sequence[Strip]) -> Iterator[Taken]:
    axes = Axes(direction_degrees(strips))
    courses = {strip: axes.from_page(*baseline_of(strip).T) for strip in strips}
    spacings = []
    for upper, lower in pairwise(strips):
        (along, down), (next_along, next_down) = courses[upper], courses[lower]
        if (first := max(along[0], next_along[0])) < (last := min(along[-1], next_along[-1])):
            at = np.linspace(first, last, BASELINE_POINTS)
            spacing = np.mean(np.interp(at, next_along, next_down) - np.interp(at, along, down))
            spacings.append((float(spacing), upper.line.box.union(lower.line.box)))
    usual = weighted_quantile(np.array([px for px, _ in spacings]), np.ones(len(spacings))) if spacings else 0
    yield from (("line_spacing", px, box) for px, box in spacings if 0 < px < WIDEST_SPACING * usual)
    yield from (("baseline_drift", float(np.ptp(courses[strip][1])), strip.line.box) for strip in _long(strips))


def margin_samples(strips: Sequence[Strip], sheet: Box, turn_degrees: int) -> Iterator[Taken]:
    """From the sheet's edges, as they lie once the page is turned upright."""
    axes = Axes(turn_degrees)
    left, right, top, _ = _edges(sheet, axes)
    longest = max(strip.line.length for strip in strips)
    for box in (strip.line.box for strip in strips if strip.line.length >= FULL_LINE * longest):
        first, last, _, _ = _edges(box, axes)
        yield from (("left_margin", max(first - left, 0), box), ("right_margin", max(right - last, 0), box))
    yield "top_margin", max(_edges(strips[0].line.box, axes)[2] - top, 0), strips[0].line.box


def _edges(box: Box, axes: Axes) -> tuple[float, float, float, float]:
    along, down = axes.from_page(np.array([box.x, box.x + box.w]), np.array([box.y, box.y + box.h]))
    return float(along.min()), float(along.max()), float(down.min()), float(down.max())


def _long(strips: Sequence[Strip]) -> list[Strip]:
    return [strip for strip in strips if strip.line.length >= SHORTEST_LINE * strip.band.height]
