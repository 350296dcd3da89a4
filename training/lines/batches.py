"""Distorts examples and packs them end to end, so that no training time goes on padding."""

import dataclasses
import random
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkstand.analysis.geometry import Floats
from inkstand.analysis.layout.normalise import CENTRE_ROW, ROWS
from inkstand.analysis.recognition.line_network import INKED_SHADE
from inkstand.drivers.page import Pixels
from inkstand.models import BLANK, COLUMNS_PER_FRAME, POSES, SYMBOLS
from training.lines.examples import ZOOM, Example

ROW_COLUMNS = 5120
FRAMES = ROW_COLUMNS // COLUMNS_PER_FRAME
WIDEST_EXAMPLE = 1200
# In a row. Every batch has one shape, so that it is compiled for once.
MOST_TEXTS, MOST_SYMBOLS = 14, 128
FLIPS = {"upside down": (0, 1), "mirrored": (1,), "flipped": (0,)}
FLIPPED_SHARE = 0.13
STACKED_SHARE = {True: 0.25, False: 0.006}
UNKNOWN = -1


def batch_of(pools: Sequence[tuple[Sequence[Example], float]], rows: int, chance: random.Random) -> dict[str, Any]:
    noise = np.random.default_rng(chance.getrandbits(32))
    filled = [packed(_row(pools, chance, noise)) for _ in range(rows)]
    return {name: np.stack([row[name] for row in filled]) for name in filled[0]}


def _row(
    pools: Sequence[tuple[Sequence[Example], float]], chance: random.Random, noise: np.random.Generator
) -> list[Example]:
    """Each pool is drawn from in proportion to its weight."""
    examples, room, misses = list[Example](), ROW_COLUMNS, 0
    while misses < 3:
        (pool,) = chance.choices([pool for pool, _ in pools], [weight for _, weight in pools])
        example, widest = chance.choice(pool), min(room, WIDEST_EXAMPLE)
        if example.picture.shape[1] > ZOOM * widest:
            misses += 1
            continue
        examples.append(distorted(_posed(example, pool, chance), widest, chance, noise))
        room -= examples[-1].picture.shape[1]
    return examples if any(map(_can_be_read, examples)) else _row(pools, chance, noise)


def _can_be_read(example: Example) -> bool:
    """Each symbol needs a frame, and a doubled one a blank frame between."""
    needed = len(example.text) + sum(first == second for first, second in pairwise(example.text))
    return 0 < needed <= min(example.picture.shape[1] // COLUMNS_PER_FRAME, MOST_SYMBOLS)


def _posed(example: Example, pool: Sequence[Example], chance: random.Random) -> Example:
    """Now and then flipped, or with more rows in one strip, as when small print lies beside large writing."""
    if example.pose != "upright":
        return example
    if chance.random() < STACKED_SHARE[example.printed]:
        rows = [e.picture[9 * ZOOM : 26 * ZOOM] for e in (example, *chance.choices(pool, k=chance.choice([1, 1, 2])))]
        stack = np.pad(np.vstack([row[:, : min(r.shape[1] for r in rows)] for row in rows]), ((64, 64), (0, 0)))
        zoom = chance.uniform(0.7, 1.3) / len(rows) * 0.75
        stack = np.asarray(cv2.resize(stack, None, fx=chance.uniform(0.35, 0.9), fy=zoom, interpolation=cv2.INTER_AREA))
        picture = cv2.getRectSubPix(stack, (stack.shape[1], ZOOM * ROWS), (stack.shape[1] / 2, len(stack) / 2))
        return Example(np.asarray(picture), printed=example.printed, pose="not a line")
    if chance.random() < FLIPPED_SHARE * (2 if example.printed else 1):
        pose = chance.choice(["mirrored", "upside down", *FLIPS])
        flipped = np.flip(example.picture, FLIPS[pose]).copy()
        return dataclasses.replace(example, picture=flipped, text="", edges=None, pose=pose)
    return example


def distorted(example: Example, room: int, chance: random.Random, noise: np.random.Generator) -> Example:
    """At the network's size. Print is not warped: its evenness is what marks it."""
    picture = _with_another_pen(example.picture, chance)
    stretch = np.exp(chance.gauss(0, 0.12)) * picture.shape[1] / ZOOM
    columns = min(max(round(stretch / COLUMNS_PER_FRAME), 2), room // COLUMNS_PER_FRAME) * COLUMNS_PER_FRAME
    warp = 0 if example.printed else chance.choice([0, 0.6, 1, 1.4])

    def field(rows: int, every: int, sd: float) -> Floats:
        knots = noise.normal(0, sd, (rows, columns // every + 2)).astype(np.float32)
        return np.asarray(cv2.resize(knots, (columns, ROWS), interpolation=cv2.INTER_CUBIC))

    rows = np.arange(ROWS, dtype=np.float32)[:, None] + 0.5 - CENTRE_ROW
    step = picture.shape[1] / columns
    drift = field(1, 24, warp * 1.2) + field(4, 9, warp * 0.55) + rows * field(1, 60, warp * 0.1)
    xs = (np.arange(columns) + 0.5 + drift + rows * chance.gauss(0, 0.1)) * step - 0.5
    height = np.exp(chance.gauss(0, 0.14) + field(1, 50, warp * 0.07))
    ys = ZOOM * (rows * height + CENTRE_ROW + chance.gauss(0, 0.9) + field(1, 50, warp) + field(4, 9, warp * 0.5)) - 0.5
    picture = np.asarray(cv2.remap(picture, xs.astype(np.float32), ys.astype(np.float32), cv2.INTER_LINEAR))
    edges = example.edges
    if edges is not None:
        edges = np.interp(edges, np.maximum.accumulate(xs[ROWS // 2]), np.arange(columns) + 0.5)
    return dataclasses.replace(example, picture=picture, edges=edges)


def _with_another_pen(picture: Pixels, chance: random.Random) -> Pixels:
    draw, shade = chance.random(), 1.0
    if draw < 0.15:
        picture = np.asarray(cv2.dilate(picture, np.ones((chance.randint(1, 2), chance.randint(1, 3)), np.uint8)))
    elif draw < 0.4:
        thinned = cv2.erode(picture, np.ones((2, 2), np.uint8))
        picture, shade = np.asarray(cv2.addWeighted(picture, 0.35, thinned, 0.65, 0)), chance.uniform(0.6, 1.2)
    if chance.random() < 0.08:  # what is left of a rule, or an underlining
        picture, row = picture.copy(), chance.randrange(len(picture) - 2)
        picture[row : row + chance.randint(1, 2), np.cumsum(picture.any(axis=0)) % 97 < chance.randint(10, 97)] = 255
    return np.asarray(cv2.convertScaleAbs(cv2.blur(picture, (2, 2)), alpha=shade * chance.uniform(0.85, 1.25)))


def packed(examples: Sequence[Example]) -> dict[str, NDArray[Any]]:
    """The examples end to end in one picture, with each frame's targets, and each text with its frames."""
    end_to_end, left = np.zeros((ROWS, ROW_COLUMNS, 1), np.uint8), 0
    pose, printed, symbol = (np.full(FRAMES, UNKNOWN, np.int32) for _ in range(3))
    reach, read = np.full((FRAMES, 2), UNKNOWN, np.float32), []
    for example in examples:
        width, text = example.picture.shape[1], [SYMBOLS.index(each) for each in example.text]
        end_to_end[:, left : left + width, 0] = example.picture
        first, frames = left // COLUMNS_PER_FRAME, width // COLUMNS_PER_FRAME
        inked = first + np.flatnonzero(example.picture.reshape(ROWS, frames, -1).max(axis=(0, 2)) > INKED_SHADE)
        pose[inked], printed[inked] = POSES.index(example.pose), example.printed
        own = slice(first, first + frames)
        if example.pose != "upright":
            symbol[own] = BLANK
        elif example.edges is not None:
            _place_letters(example.edges / COLUMNS_PER_FRAME, text, symbol[own], reach[own])
        if _can_be_read(example):
            read.append((text, (first, frames)))
        left += width
    texts, spans = np.full((MOST_TEXTS, MOST_SYMBOLS), UNKNOWN, np.int32), np.zeros((MOST_TEXTS, 2), np.int32)
    for place, (text, span) in enumerate(read[:MOST_TEXTS]):
        texts[place, : len(text)], spans[place] = text, span
    by_frame: dict[str, NDArray[Any]] = {"pose": pose, "printed": printed, "symbol": symbol, "reach": reach}
    return by_frame | {"picture": end_to_end, "texts": texts, "spans": spans}


def _place_letters(edges: Floats, text: Sequence[int], symbol: NDArray[np.int32], reach: Floats) -> None:
    """A letter is to be read at its middle, where the network also gives the distance to both its ends."""
    middles = np.arange(len(symbol)) + 0.5
    symbol[:] = BLANK
    for (first, last), code in zip(edges, text, strict=False):
        off_middle = np.abs(middles - (first + last) / 2)
        symbol[off_middle < 0.9] = UNKNOWN
        symbol[off_middle.argmin()] = code
        if SYMBOLS[code] != " ":
            within = off_middle <= max(0.5, (last - first) / 2)
            reach[within] = np.maximum(np.column_stack([middles - first, last - middles])[within], 0)
