"""Finds the other occurrences of a character that the examiner has marked (Breci et al., section 3.3).

A window slides along each line. The network embeds the template and the ink in each window, and a character is
found where enough windows in a row lie close to the template.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, takewhile

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.analysis.glyphs import to_cell
from appliance.analysis.ink import find_ink
from appliance.analysis.lines import LineInk, find_lines
from appliance.analysis.network import shipped_network
from appliance.analysis.results import AnalysisError, Box, Match
from drivers.page import Page, Pixels
from models import CHARACTERS

# Set for precision over recall, since a false match spoils a measure and a missed one does not.
CLOSE_DISTANCE = 0.65
WINDOWS_IN_A_ROW = 5
# A step is a pixel for a usual letter at 300 dpi, and the same share of the letter at any other size.
STEPS_PER_WINDOW = 36
# In units of the template's own size.
WINDOW_WIDTH = 1.1
HEADROOM = 0.5
LOWEST_MATCH = 0.6
NARROWEST_MATCH = 0.5
# In units of `Ink.size_px`.
TEMPLATE_SIZES = (0.2, 6.0)


@dataclass(frozen=True, eq=False)
class Template:
    """Lengths are in units of its page's `Ink.size_px`, so that it can be sought on pages of any resolution."""

    letter: str
    cell: Pixels
    width: float
    height: float
    top_below_centre: float


def cut_template(page: Page, box: Box, letter: str | None = None) -> Template:
    """With no `letter`, the network's reading names it."""
    height, width = page.grey.shape
    if box.x + box.w / 2 > width or box.y + box.h / 2 > height:
        raise AnalysisError(f"The box lies outside the page, which is {width} by {height} pixels.")
    ink = find_ink(page.grey)
    lines = find_lines(ink) if ink else []
    line = max(lines, key=lambda line: np.count_nonzero(_crop(line, box)[0]), default=None)
    if ink is None or line is None or not (glyph := _glyph(line, box)):
        raise AnalysisError("There is no writing in the box. Draw it round one character.")
    pixels, (x, y, w, h) = glyph
    if not TEMPLATE_SIZES[0] <= max(w, h) / ink.size_px <= TEMPLATE_SIZES[1]:
        raise AnalysisError("The ink in the box is too small or too large. Draw the box round one character.")
    cell = to_cell(pixels)
    letter = letter or CHARACTERS[shipped_network().read([cell]).logits[0, : len(CHARACTERS)].argmax()]
    centre = line.box.y + float(line.centre[x + w // 2 - line.box.x])
    return Template(letter, cell, w / ink.size_px, h / ink.size_px, (y - centre) / ink.size_px)


def find_matches(lines: Sequence[LineInk], size_px: float, templates: Sequence[Template]) -> tuple[Match, ...]:
    """Several templates of one letter pool their matches."""
    candidates = []
    for template in templates:
        embedding = shipped_network().read([template.cell]).embeddings[0]
        candidates += [match for line in lines for match in _search_line(line, size_px, template, embedding)]
    kept: list[Match] = []
    for match in sorted(candidates, key=lambda match: match.distance):
        if not any(_same_ink(match.box, other.box) for other in kept):
            kept.append(match)
    return tuple(sorted(kept, key=lambda match: (match.letter, match.box)))


def _search_line(line: LineInk, size_px: float, template: Template, embedding: NDArray[np.float32]) -> Iterator[Match]:
    height = template.height * size_px
    # A thin letter still needs room to stay whole in several windows.
    width = max(WINDOW_WIDTH * template.width * size_px, height / 3)
    narrow = template.width * size_px - height / 4  # a post's width is only its slant and its pen
    step = max(1.0, width / STEPS_PER_WINDOW)

    @functools.cache
    def match_at(position: int) -> Match | None:
        middle = round(position * step)
        top = line.box.y + line.centre[np.clip(middle, 0, line.box.w - 1)] + template.top_below_centre * size_px
        left, top = line.box.x + middle - width / 2, top - HEADROOM * height
        window = Box(round(left), round(top), round(width), round((1 + 2 * HEADROOM) * height))
        if not (glyph := _glyph(line, window)):
            return None
        pixels, box = glyph
        too_small = box.h < LOWEST_MATCH * height or box.w < NARROWEST_MATCH * narrow
        if too_small or box.y == window.y or box.y + box.h == window.y + window.h:  # or part of a taller letter
            return None
        distance = float(np.linalg.norm(shipped_network().read([to_cell(pixels)]).embeddings[0] - embedding))
        return Match(box, template.letter, round(distance, 3)) if distance < CLOSE_DISTANCE else None

    # Every long enough run passes through one of these positions, so the rest need no trying.
    for position in range(0, int(line.box.w / step) + WINDOWS_IN_A_ROW, WINDOWS_IN_A_ROW):
        if not match_at(position):
            continue
        before, after = (
            takewhile(bool, map(match_at, onwards)) for onwards in (count(position - 1, -1), count(position))
        )
        run = [match for match in (*before, *after) if match]
        if len(run) >= WINDOWS_IN_A_ROW:
            yield min(run, key=lambda match: match.distance)


def _crop(line: LineInk, box: Box) -> tuple[Pixels, int, int]:
    """The line's ink within a box, and the page position of that crop."""
    left, top = max(box.x - line.box.x, 0), max(box.y - line.box.y, 0)
    right, bottom = max(box.x + box.w - line.box.x, 0), max(box.y + box.h - line.box.y, 0)
    return line.mask[top:bottom, left:right], line.box.x + left, line.box.y + top


def _glyph(line: LineInk, window: Box) -> tuple[Pixels, Box] | None:
    """The character in a window and its own box, less the bits of its neighbours that reach in from the edges."""
    ink, left, top = _crop(line, window)
    if not ink.any():
        return None
    pieces, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    if pieces > 2:
        x, y, w, h, area = np.asarray(stats, np.int32)[1:].T
        cut = (left + x == window.x) | (left + x + w == window.x + window.w)
        cut |= (top + y == window.y) | (top + y + h == window.y + window.h)
        ink = np.append(0, 255 * (~cut | (area > area.max() / 2))).astype(np.uint8)[np.asarray(labels, np.int32)]
    box = Box(*cv2.boundingRect(ink))
    return ink[box.y : box.y + box.h, box.x : box.x + box.w], box._replace(x=left + box.x, y=top + box.y)


def _same_ink(a: Box, b: Box) -> bool:
    across, down = min(a.x + a.w, b.x + b.w) - max(a.x, b.x), min(a.y + a.h, b.y + b.h) - max(a.y, b.y)
    return across > min(a.w, b.w) / 2 and down > min(a.h, b.h) / 2
