"""Tells machine print from handwriting, by the line network's log odds of print in each frame."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkstand.analysis.geometry import Flags, Floats, runs_of
from inkstand.analysis.preprocess.binarise import Ink
from inkstand.analysis.recognition.line_network import FEWEST_FRAMES, Reading
from inkstand.analysis.recognition.orientation import read_upright
from inkstand.analysis.recognition.writing import Writing, components_of, read_ink
from inkstand.analysis.results import SetAside

# Setting handwriting aside is the worse error, so part of a line needs higher odds than a whole one.
WHOLE_LINE_ODDS, MORE_FOR_A_PART = 0.5, 2.0
# The neatest hands stay below this. Among lines that are mostly print, it is enough.
DOUBTFUL_ODDS = -2.0
MOST_ODDS = 6.0
# Less print than this has not misled the line finder.
MISLEADING_SHARE = 0.25
# Of a line's ink: with less print than this, it holds handwriting too.
WHOLLY_PRINTED_SHARE = 0.97
# With some print gone, print of another size may be found.
PRINT_ROUNDS = 3


def without_print(writing: Writing, given_degrees: int | None, rounds: int = PRINT_ROUNDS) -> Writing:
    ink = writing.ink
    if not ink or not rounds:
        return writing
    printed, found = _printed_components(writing, ink)
    if not found:
        return writing
    set_aside = (*writing.set_aside, *found)
    shares = [printed[reading.strip.line.component].mean() for reading in writing.readings]
    shares_a_line = any(0 < share < WHOLLY_PRINTED_SHARE for share in shares)
    if shares_a_line or printed[ink.component].mean() > MISLEADING_SHARE:
        read_again = read_upright(ink.only(~printed), given_degrees)
        return without_print(replace(read_again, set_aside=set_aside), given_degrees, rounds - 1)
    handwritten = [reading for reading, share in zip(writing.readings, shares, strict=True) if not share]
    return Writing(ink.only(~printed), handwritten, set_aside)


def _printed_components(writing: Writing, ink: Ink) -> tuple[Flags, list[SetAside]]:
    suspects: Sequence[Reading] = [reading for reading in writing.readings if _may_be_print(reading)]
    # Beside large handwriting, several rows of small print are found as one line, so they are read again alone.
    if 0 < len(suspects) < len(writing.readings):
        suspects = read_ink(ink.only(components_of(suspects, ink)), writing.turn_degrees).readings
    printed, found = np.zeros(len(ink.component_sides), bool), []
    for reading, pixels in zip(suspects, printed_pixels(suspects), strict=True):
        if pixels.any():
            printed[reading.strip.line.component[pixels]] = True
            found.append(SetAside(reading.strip.line.box_of(pixels), "print"))
    return printed, found


def _may_be_print(reading: Reading) -> bool:
    return reading.frames > 0 and (float(_around(reading).max()) > DOUBTFUL_ODDS or reading.chance("upright") < 0.9)


def printed_pixels(readings: Sequence[Reading]) -> list[Flags]:
    """Whole pieces of ink, so that a printed label can be parted from what was filled in beside it."""
    frames = [_printed_frames(reading, WHOLE_LINE_ODDS) for reading in readings]
    if 2 * sum(own.sum() for own in frames) > sum(map(len, frames)):
        frames = [_printed_frames(reading, DOUBTFUL_ODDS) for reading in readings]
    return [_pixels(reading, own) for reading, own in zip(readings, frames, strict=True)]


def _odds(reading: Reading) -> Floats:
    return np.clip(reading.print_odds[reading.inked], -MOST_ODDS, MOST_ODDS)


def _around(reading: Reading) -> Floats:
    padded = np.pad(_odds(reading), FEWEST_FRAMES // 2, "symmetric")
    return np.convolve(padded, np.full(FEWEST_FRAMES + 1, 1 / (FEWEST_FRAMES + 1)), "valid")


def _printed_frames(reading: Reading, whole_line_odds: float) -> Flags:
    printed = np.zeros(reading.frames, bool)
    if not reading.is_legible():
        return printed
    odds, around = _odds(reading), _around(reading)
    if odds.mean() > whole_line_odds and around.min() > whole_line_odds - MORE_FOR_A_PART:
        return ~printed
    for first, end in runs_of(around > min(whole_line_odds, 0)):
        if end - first >= FEWEST_FRAMES and reading.is_legible(part := slice(first, end)):
            printed[part] = odds[part].mean() > whole_line_odds + MORE_FOR_A_PART
    return printed


def _pixels(reading: Reading, printed: Flags) -> Flags:
    strip = reading.strip
    if not printed.any():
        return np.zeros(len(strip.upright), bool)
    votes = np.interp(strip.upright, reading.to_px(np.flatnonzero(reading.inked) + 0.5), printed) - 0.5
    return np.asarray(np.bincount(strip.line.pieces[0], votes)[strip.line.pieces[0]] > 0)
