"""Each letter's ink, inside joined words too.

The line network reads a letter at its middle and says how far it reaches. The cut between two letters then moves to
where the least ink is.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inkstand.analysis.geometry import Flags, Floats, Indices, boxes_of, extents
from inkstand.analysis.recognition.line_network import Reading
from inkstand.analysis.results import Box
from inkstand.models import BLANK, CHARACTERS, SYMBOLS

# Checked on writers whom the network has not seen.
LEAST_CONFIDENCE = 0.6
# In columns of the strip: moving a cut this far costs as much as a column of ink.
CUT_REACH = 1.6
CUT_SOFTNESS = 0.12
# In middle zones.
BODY = 0.35
LARGEST_DOT = 0.65
# A piece with this share of its ink in one letter is not cut.
WHOLE_SHARE = 0.8
# A piece of ink holds a letter if it has this share of the letter's pixels.
HOLDING_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Letters:
    """One line's letters and signs in order. `owner` gives each pixel's letter; dots and accents have none, -1."""

    reading: Reading
    text: str
    confidence: Floats
    middles_px: Floats
    cuts_px: Floats
    owner: Indices

    @cached_property
    def sure(self) -> Flags:
        """The letters and digits that are reported and measured."""
        is_character = np.array([symbol in CHARACTERS for symbol in self.text], bool)
        return np.asarray(is_character & (self.confidence >= LEAST_CONFIDENCE) & np.isfinite(self.sizes_px[0]))

    @cached_property
    def boxes(self) -> list[Box]:
        line = self.reading.strip.line
        return boxes_of(line.xs, line.ys, self.owner, len(self.text))

    @cached_property
    def is_letter(self) -> Flags:
        return np.array([symbol.isalpha() for symbol in self.text], bool)

    @cached_property
    def holds(self) -> Flags:
        """Whether each piece of ink, by row, holds each letter, by column."""
        (piece, pieces), columns = self.reading.strip.line.pieces, len(self.text) + 1
        shares = np.bincount(piece * columns + self.owner + 1, minlength=pieces * columns).reshape(pieces, -1)[:, 1:]
        return np.asarray(shares > HOLDING_SHARE * shares.sum(axis=0))

    @cached_property
    def isolated(self) -> Flags:
        """The sure letters that share no piece of ink with another (Ball et al., section 2)."""
        return np.asarray(self.sure & ~self.holds[self.holds.sum(axis=1) > 1].any(axis=0))

    @cached_property
    def centres_px(self) -> Floats:
        """Midway between each letter's ends, with the slant taken out. NaN for one that owns no ink."""
        first, last = extents(self.reading.strip.upright, self.owner, len(self.text))
        return np.where(np.isfinite(first), first, np.nan) / 2 + last / 2

    @cached_property
    def sizes_px(self) -> tuple[Floats, Floats]:
        """Heights and widths, across and along the line."""
        line = self.reading.strip.line
        (top, foot), (first, last) = (extents(axis, self.owner, len(self.text)) for axis in (line.below, line.along))
        return foot - top + 1, last - first + 1

    def places_of(self, letters: str) -> list[int]:
        """Where any of these is surely read."""
        return [index for index, letter in enumerate(self.text) if letter in letters and self.sure[index]]


def find_letters(reading: Reading) -> Letters:
    best = reading.symbols.argmax(axis=1)
    chances = reading.symbols[np.arange(len(best)), best]
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    # A letter read in several frames in a row lies at their weighted middle.
    weights = np.add.reduceat(chances, starts)
    ends = np.arange(len(best))[:, None] + 0.5 + reading.reach * (-1, 1)
    ends = np.add.reduceat(ends * chances[:, None], starts) / weights[:, None]
    read = (best[starts] != BLANK) & (best[starts] != SYMBOLS.index(" "))
    firsts, lasts = reading.to_px(ends[read]).T
    middles = np.maximum.accumulate((firsts + lasts) / 2)
    cuts = _cuts(reading, firsts, lasts, middles)
    text = "".join(SYMBOLS[code] for code in best[starts[read]])
    owner = _owners(reading, cuts, middles) if text else np.full(len(reading.strip.upright), -1)
    return Letters(reading, text, np.maximum.reduceat(chances, starts)[read], middles, cuts, owner)


def _cuts(reading: Reading, firsts: Floats, lasts: Floats, middles: Floats) -> Floats:
    """Between each letter and the next, in `Strip.upright`."""
    strip = reading.strip
    if len(middles) < 2:
        return np.zeros(0)
    in_body = strip.within(0.8)
    columns = np.arange(int(strip.upright.max()) + 1) + 0.5
    ink = np.bincount(strip.upright[in_body].astype(np.intp), minlength=len(columns)).astype(float)
    ink = np.convolve(np.pad(ink, 1), [0.25, 0.5, 0.25], "valid") / (ink.sum() / max(np.count_nonzero(ink), 1) or 1)
    between = np.clip(np.searchsorted(middles, columns) - 1, 0, len(middles) - 2)
    low, high = np.minimum(lasts[:-1], firsts[1:])[between], np.maximum(lasts[:-1], firsts[1:])[between]
    off = np.abs(columns - np.clip(columns, low, high)) + 0.3 * np.abs(columns - (low + high) / 2)
    # Any gap is a better place than any stroke, however far it is from where the letters were thought to end.
    cost = ink + 0.5 * (ink > 0) + np.sqrt(off / (CUT_REACH * strip.column_px)) * 0.7
    cost[(columns < middles[0]) | (columns > middles[-1])] = np.inf
    # Along a joining stroke many places cost nearly the same, and their mean is steadier than the least.
    chances = np.exp(-cost / CUT_SOFTNESS)
    sums, totals = (np.bincount(between, each, len(middles) - 1) for each in (chances * columns, chances))
    return np.asarray(np.clip(sums / np.maximum(totals, 1e-300), middles[:-1], middles[1:]))


def _owners(reading: Reading, cuts: Floats, middles: Floats) -> Indices:
    strip, line = reading.strip, reading.strip.line
    slab = np.searchsorted(cuts, np.arange(int(strip.upright.max()) + 1) + 0.5)[strip.upright.astype(np.intp)]
    piece, pieces = line.pieces
    shares = np.bincount(piece * len(middles) + slab, minlength=pieces * len(middles)).reshape(pieces, -1)
    first, last = extents(strip.upright, piece, pieces)
    in_body = strip.within(BODY)
    has_body = np.bincount(piece[in_body], minlength=pieces) > 0
    spanned = np.searchsorted(middles, last) - np.searchsorted(middles, first)
    whole = ~has_body | (shares.max(axis=1) > WHOLE_SHARE * shares.sum(axis=1)) | (spanned <= 1)
    owner = np.where(whole[piece], shares.argmax(axis=1)[piece], slab)
    top, foot = extents(line.below, piece, pieces)
    is_dot = np.maximum(foot - top, last - first) < np.where(has_body, 0.25, LARGEST_DOT) * strip.band.height
    return np.where(is_dot[piece] | (~whole[piece] & ~_holds_on(reading, owner, in_body)), -1, owner).astype(np.int32)


def _holds_on(reading: Reading, owner: Indices, in_body: Flags) -> Flags:
    """The pixels that are still joined to their letter's body once it is cut out: not a neighbour's bar or loop."""
    line = reading.strip.line
    # Odd letters are drawn below the even ones, so that one labelling parts them all.
    apart = np.zeros((2 * line.box.h + 1, line.box.w), np.uint8)
    at = line.in_mask + (owner & 1) * ((line.box.h + 1) * line.box.w)
    apart.ravel()[at] = 1
    parts, labels = cv2.connectedComponents(apart, ltype=cv2.CV_16U)
    part = np.asarray(labels, np.uint16).ravel()[at]
    return np.asarray(np.bincount(part[in_body], minlength=parts)[part] > 0)
