"""The one way that a line becomes the line network's input, in training and in use.

A strip is the line straightened, stood upright, and brought to one height and one density of strokes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from inkstand.analysis.geometry import Flags, Floats, runs_of, weighted_quantile
from inkstand.analysis.layout.line_ink import LineInk
from inkstand.analysis.layout.slant import Chords, chords_of
from inkstand.analysis.layout.zones import Band, middle_band
from inkstand.drivers.page import Pixels

ROWS = 32
MIDDLE_ROWS = 9.5
CENTRE_ROW = 16.5
COLUMNS_PER_STROKE = 6
MARGIN_COLUMNS = 8
# On this grid, in 16 bits, interpolation needs no rounding, so every processor gives the networks the same picture.
STEPS_PER_PX = 16
# In middle zones.
STROKE_PITCH_RANGE = (0.32, 1.2)
# A line this long weighs as much as the page in setting its own scale.
TELLING_LENGTH = 8


@dataclass(frozen=True, eq=False)
class Strip:
    line: LineInk
    band: Band
    chords: Chords
    lean: float
    row_px: float
    column_px: float

    @cached_property
    def upright(self) -> Floats:
        """Each pixel's place along the line with the slant taken out, from 0."""
        return self.line.along + self.lean * self.line.below - self.origin

    @cached_property
    def origin(self) -> float:
        return float(np.min(self.line.along + self.lean * self.line.below))

    @cached_property
    def columns(self) -> int:
        return int(self.upright.max() / self.column_px) + 2 * MARGIN_COLUMNS

    @cached_property
    def piece_middles(self) -> Floats:
        """Each piece of ink's mean place in `upright`."""
        return np.bincount(self.line.pieces[0], self.upright) / self.line.piece_areas

    def within(self, middle_zones: float) -> Flags:
        """The pixels that lie this near the centre of the middle zone."""
        return np.asarray(np.abs(self.line.below - self.band.centre) < middle_zones * self.band.height)

    def to_px(self, columns: Floats) -> Floats:
        """From the strip's columns to `upright`."""
        return (columns - MARGIN_COLUMNS) * self.column_px

    def to_columns(self, upright_px: Floats) -> Floats:
        return upright_px / self.column_px + MARGIN_COLUMNS

    def picture(self, zoom: int = 1, rows: int = ROWS, centre_row: float = CENTRE_ROW) -> Pixels:
        """Ink is bright."""
        line, columns = self.line, self.columns
        below = ((np.arange(rows * zoom) + 0.5) / zoom - centre_row)[:, None] * self.row_px + self.band.centre
        along = self.to_px((np.arange(columns * zoom) + 0.5) / zoom) + self.origin
        xs, ys = line.to_page(along - self.lean * below if self.lean else along, below)
        # Averaging first keeps thin strokes from falling between the samples.
        blur = round(min(self.row_px, self.column_px) / zoom * 0.9) | 1
        mask = cv2.blur(line.mask, (blur, blur), borderType=cv2.BORDER_CONSTANT) if blur > 1 else line.mask
        xs, ys, shades = _on_grid(xs - line.box.x), _on_grid(ys - line.box.y), mask * np.uint16(STEPS_PER_PX**2)
        # OpenCV remaps at most 32,766 columns at a time.
        parts = (slice(left, left + 30_000) for left in range(0, columns * zoom, 30_000))
        fine = np.hstack([np.asarray(cv2.remap(shades, xs[:, part], ys[:, part], cv2.INTER_LINEAR)) for part in parts])
        return np.asarray((fine + STEPS_PER_PX**2 // 2) // STEPS_PER_PX**2, np.uint8)


def _on_grid(places: Floats) -> NDArray[np.float32]:
    return np.asarray(np.rint(places * STEPS_PER_PX), np.float32) / np.float32(STEPS_PER_PX)


def strips_of(lines: Sequence[LineInk]) -> list[Strip]:
    """A short line takes its scale and slant mostly from the page, and a long one from itself."""
    bands = [middle_band(line) for line in lines]
    lengths, middles = np.array([line.length for line in lines]), np.array([band.height for band in bands])
    own = lengths**2 / (lengths**2 + (TELLING_LENGTH * weighted_quantile(middles, lengths)) ** 2)

    def steadied(values: Floats) -> Floats:
        return np.asarray(own * values + (1 - own) * weighted_quantile(values, lengths))

    middles = steadied(middles)
    chords = [chords_of(line, middle) for line, middle in zip(lines, middles, strict=True)]
    leans = steadied(np.array([each.lean() or 0 for each in chords]))
    pitches = steadied(np.array([_stroke_pitch(line, band) for line, band in zip(lines, bands, strict=True)]))
    pitches = np.clip(pitches, *np.outer(STROKE_PITCH_RANGE, middles))
    return list(map(Strip, lines, bands, chords, leans, middles / MIDDLE_ROWS, pitches / COLUMNS_PER_STROKE))


def _stroke_pitch(line: LineInk, band: Band) -> float:
    """The usual distance between the strokes that cross the middle zone, leaving out the gaps between words."""
    steps = []
    for share in (-0.15, 0, 0.15):
        crossing = np.abs(line.below - (band.centre + share * band.height)) < 0.75
        steps.append(np.diff(runs_of(np.bincount(line.along[crossing].astype(np.intp)) > 0).mean(axis=1)))
    ordered = np.sort(np.concatenate(steps))
    return float(ordered[: len(ordered) * 5 // 6].mean()) * 1.15 if len(ordered) > 5 else band.height / 2
