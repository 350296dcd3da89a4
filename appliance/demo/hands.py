"""Seeded synthetic handwriting, as pen strokes in millimetres. It shows the product and proves no accuracy."""

import random
from dataclasses import dataclass

import numpy as np

from inkstand.demo.alphabet import strokes_of
from inkstand.drivers.page import Points

MARGIN_MM = 15.0
LINE_WIDTH_MM = 150.0


@dataclass(frozen=True)
class Hand:
    """`middle_mm` is the height of the middle zone; the other lengths are multiples of it."""

    middle_mm: float
    upper: float
    lower: float
    width: float
    slant: float
    letter_gap: float
    word_gap: float
    joined_share: float
    tremor: float = 0.035
    varies_its_letters: bool = True  # or it is taken for a plotter


HANDS = {
    "upright-print": Hand(3.0, 0.8, 0.7, 1.0, 0.0, 0.32, 1.7, 0.0),
    "small-print": Hand(2.2, 1.1, 0.9, 1.15, -0.12, 0.36, 2.4, 0.05),
    "slanted-cursive": Hand(2.6, 1.3, 1.3, 0.95, 0.35, 0.4, 2.2, 1.0),
    "round-cursive": Hand(3.4, 0.65, 0.8, 1.1, 0.08, 0.3, 1.4, 0.92),
}


def random_hand(chance: random.Random) -> Hand:
    between = chance.uniform
    return Hand(
        middle_mm=between(2, 3.5),
        upper=between(0.6, 1.4),
        lower=between(0.6, 1.4),
        width=between(0.85, 1.2),
        slant=between(-0.2, 0.5),
        letter_gap=between(0.2, 0.45),
        word_gap=between(1.3, 2.4),
        joined_share=chance.choice([0, 0, 0.5, 1]),
        tremor=between(0, 0.06),
    )


def write(text: str, hand: Hand, seed: int) -> list[Points]:
    """Lower-case text, wrapped into lines, with y growing downwards."""
    chance, paths = np.random.default_rng(seed), list[Points]()
    pitch_mm = hand.middle_mm * (2.0 + hand.upper + hand.lower)
    left, baseline = MARGIN_MM, MARGIN_MM + pitch_mm / 2
    for word in text.split():
        strokes = [stroke * (hand.middle_mm, -hand.middle_mm) for stroke in _word(word, hand, chance)]
        across = np.concatenate(strokes)[:, 0]
        if left + np.ptp(across) > MARGIN_MM + LINE_WIDTH_MM:
            left, baseline = MARGIN_MM, baseline + pitch_mm
        origin = np.array([left - across.min(), baseline + hand.middle_mm * chance.normal(0, hand.tremor)])
        paths += [stroke + origin for stroke in strokes]
        left += np.ptp(across) + hand.middle_mm * hand.word_gap * chance.normal(1, 3 * hand.tremor)
    return paths


def _word(word: str, hand: Hand, chance: np.random.Generator) -> list[Points]:
    bodies, marks, left = list[Points](), list[Points](), 0.0
    for letter in word:
        body, *extras = (_drawn(pieces, hand, chance) + np.array([left, 0]) for pieces in strokes_of(letter))
        gap = chance.uniform(1 - 12 * hand.tremor, 1 + 12 * hand.tremor) if hand.varies_its_letters else 1
        left = np.vstack([body, *extras])[:, 0].max() + gap * hand.letter_gap
        marks += extras
        if bodies and chance.random() < hand.joined_share:
            bodies[-1] = np.vstack([bodies[-1], _join(bodies[-1][-1], body), body])
        else:
            bodies.append(body)
    return [stroke @ np.array([[1, 0], [hand.slant, 1]]) for stroke in bodies + marks]


def _drawn(pieces: list[Points], hand: Hand, chance: np.random.Generator) -> Points:
    x, y = np.vstack([_smooth(piece) for piece in pieces]).T
    y = np.interp(y, [-2, 0, 1, 3], [-2 * hand.lower, 0, 1, 1 + 2 * hand.upper])
    # A slow wobble along the stroke, so that no two copies of a letter are the same.
    wobble = [np.interp(np.linspace(0, 4, len(x)), range(5), chance.normal(0, hand.tremor, 5)) for _ in "xy"]
    width, lean = chance.normal((hand.width, 0), 3 * hand.tremor) if hand.varies_its_letters else (hand.width, 0)
    return np.column_stack([x * width + y * lean + wobble[0], y + wobble[1]])


def _smooth(points: Points) -> Points:
    """A Catmull-Rom curve through the points."""
    tangents = np.gradient(points, axis=0) / 3
    spans = zip(points, points + tangents, (points - tangents)[1:], points[1:], strict=False)
    return np.vstack([_bezier(np.array(span)) for span in spans])


def _join(end: Points, body: Points) -> Points:
    """The pen goes over the top of a round letter, and loops up into a tall one."""
    start = body[0]
    approach = (-0.5, 0.3) if body[5, 0] < start[0] - 0.1 else (0.6, -0.2) if start[1] > 1.3 else (-0.15, -0.4)
    return _bezier(np.array([end, np.add(end, (0.3, 0)), start + approach, start]))


def _bezier(controls: Points) -> Points:
    t = np.linspace(0, 1, 8)[:, None]
    return np.asarray(np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ controls)
