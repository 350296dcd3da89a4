"""Gives each of an examiner's zone moves and word breaks to the line of writing that it was made on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkstand.analysis.corrections import WordBreak, ZoneMove
from inkstand.analysis.layout.normalise import Strip
from inkstand.analysis.layout.zones import Band
from inkstand.analysis.results import Point, ZoneEdge

# In middle zones. A place further than this from every line was on one that is no longer measured.
REACH = 3.0
LEAST_MIDDLE_ZONE_PX = 1


def with_zone_moves(strips: Sequence[Strip], moves: Sequence[ZoneMove]) -> list[Strip]:
    """For measuring alone: the networks have already read the strips as they were."""
    moved = list(strips)
    for edge, at, to in moves:
        index = _line_at(strips, at)
        if index is not None:
            _, below = _on_line(strips[index], to)
            moved[index] = replace(moved[index], band=_with_edge_at(moved[index].band, edge, below))
    return moved


def _with_edge_at(band: Band, edge: ZoneEdge, below: float) -> Band:
    """A moved edge pushes those that it passes."""
    if edge in ("highest", "top"):
        highest = below if edge == "highest" else min(band.highest, below)
        top = below if edge == "top" else max(band.top, below)
        foot = max(band.foot, below + LEAST_MIDDLE_ZONE_PX)
        lowest = max(band.lowest, foot)
    else:
        lowest = below if edge == "lowest" else max(band.lowest, below)
        foot = below if edge == "foot" else min(band.foot, below)
        top = min(band.top, below - LEAST_MIDDLE_ZONE_PX)
        highest = min(band.highest, top)
    return Band(highest, top, foot, lowest)


def word_breaks_by_line(strips: Sequence[Strip], breaks: Sequence[WordBreak]) -> list[list[tuple[float, bool]]]:
    """Each as a place in its line's `Strip.upright`, and whether words part there."""
    by_line: list[list[tuple[float, bool]]] = [[] for _ in strips]
    for at, parts in breaks:
        index = _line_at(strips, at)
        if index is not None:
            strip = strips[index]
            along, below = _on_line(strip, at)
            by_line[index].append((along + strip.lean * below - strip.origin, parts))
    return by_line


def _on_line(strip: Strip, at: Point) -> tuple[float, float]:
    along, below = strip.line.from_page(np.array([at[0]]), np.array([at[1]]))
    return float(along[0]), float(below[0])


def _line_at(strips: Sequence[Strip], at: Point) -> int | None:
    distances = [_distance_px(strip, at) for strip in strips]
    nearest = int(np.argmin(distances))
    return nearest if distances[nearest] < REACH * strips[nearest].band.height else None


def _distance_px(strip: Strip, at: Point) -> float:
    along, below = _on_line(strip, at)
    past_an_end = max(-along, along - strip.line.length, 0)
    return float(np.hypot(past_an_end, below - strip.band.centre))
