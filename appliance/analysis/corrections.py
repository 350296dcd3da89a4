"""What an examiner has decided about where a page's writing is, and how it divides. Places are in page pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from inkstand.analysis.layout.normalise import Strip
from inkstand.analysis.layout.zones import Band
from inkstand.analysis.preprocess.background import Paper, cleaned
from inkstand.analysis.recognition.handwriting import Writing, find_writing
from inkstand.analysis.results import Box, Point, StyleLabel, ZoneEdge
from inkstand.drivers.page import Page

EDGES: tuple[ZoneEdge, ...] = get_args(ZoneEdge)
# In middle zones. A place further than this from every line was on one that is no longer measured.
REACH = 3.0


@dataclass(frozen=True)
class Edits:
    """If any region is included, only ink in those counts, and all of it is taken for handwriting.

    A zone line is its edge, a place on its line, and a place that it now passes through. A word break is a place,
    and whether words part there.
    """

    included: Sequence[Box] = ()
    excluded: Sequence[Box] = ()
    turn_degrees: int | None = None
    zone_lines: Sequence[tuple[ZoneEdge, Point, Point]] = ()
    word_breaks: Sequence[tuple[Point, bool]] = ()
    rejected: Sequence[Box] = ()
    style: StyleLabel | None = None

    def rejects(self, box: Box) -> bool:
        return any(map(box.coincides, self.rejected))

    def leaves_whole(self, box: Box) -> bool:
        """A gap that runs through ink which is left out is not the writer's."""
        within_one = any(region.shared_area(box) == box.w * box.h for region in self.included)
        return (within_one or not self.included) and not any(map(box.shared_area, self.excluded))


def writing_on(page: Page, edits: Edits) -> tuple[Paper, Writing]:
    paper = cleaned(page)
    if edits.included or edits.excluded:
        grey = np.full_like(paper.grey, paper.white) if edits.included else paper.grey.copy()
        for x, y, w, h in edits.included:
            grey[y : y + h, x : x + w] = paper.grey[y : y + h, x : x + w]
        for x, y, w, h in edits.excluded:
            grey[y : y + h, x : x + w] = paper.white
        paper = replace(paper, grey=grey)
    return paper, find_writing(paper, edits.turn_degrees, vouched_for=bool(edits.included))


def with_zone_lines(strips: Sequence[Strip], edits: Edits) -> list[Strip]:
    """A moved line pushes those that it passes. The networks have already read the strips as they were."""
    moved = list(strips)
    for edge, at, to in edits.zone_lines:
        if (index := _line_at(strips, at)) is not None:
            place, below = EDGES.index(edge), _on_line(strips[index], to)[1]
            gaps = np.array([0, 0, 1, 1])  # the middle zone keeps a pixel
            limits, edges = below + gaps - gaps[place], np.array([getattr(moved[index].band, each) for each in EDGES])
            pushed = [*np.minimum(edges, limits)[:place], below, *np.maximum(edges, limits)[place + 1 :]]
            moved[index] = replace(moved[index], band=Band(*map(float, pushed)))
    return moved


def word_breaks_by_line(strips: Sequence[Strip], edits: Edits) -> list[list[tuple[float, bool]]]:
    """Each as a place in its line's `Strip.upright`."""
    breaks: list[list[tuple[float, bool]]] = [[] for _ in strips]
    for at, parts in edits.word_breaks:
        if (index := _line_at(strips, at)) is not None:
            along, below = _on_line(strip := strips[index], at)
            breaks[index].append((along + strip.lean * below - strip.origin, parts))
    return breaks


def _on_line(strip: Strip, at: Point) -> tuple[float, float]:
    along, below = strip.line.from_page(np.array([at[0]]), np.array([at[1]]))
    return float(along[0]), float(below[0])


def _line_at(strips: Sequence[Strip], at: Point) -> int | None:
    away = []
    for strip in strips:
        along, below = _on_line(strip, at)
        away.append(np.hypot(max(-along, along - strip.line.length, 0), below - strip.band.centre))
    nearest = int(np.argmin(away))
    return nearest if away[nearest] < REACH * strips[nearest].band.height else None
