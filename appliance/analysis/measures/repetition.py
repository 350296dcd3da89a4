"""Tells a handwriting typeface, or a plotter's pen, from a hand: its letters repeat exactly."""

from collections.abc import Sequence

import numpy as np

from inkstand.analysis.geometry import Floats
from inkstand.analysis.measures.ink_patterns import means_by_group, patterns_of
from inkstand.analysis.recognition.letters import Letters

# Of the pattern: its cells, and their blurs. It reaches one middle zone each way from the letter's centre.
SHAPE, BLURS = (16, 16), (0.6, 1.5)
# One straight stroke is much like another, whoever made it.
PLAIN_LETTERS = "ilI1"
FEWEST_REPEATS = 10
# Among more, even a hand's letters find a close twin.
MOST_LETTERS = 150
MACHINE_LIKENESS = 0.96


def is_machine_made(lines: Sequence[Letters]) -> bool:
    likeness = repeat_likeness(lines)
    return likeness is not None and likeness >= MACHINE_LIKENESS


def repeat_likeness(lines: Sequence[Letters]) -> float | None:
    """The median, over the letters that occur twice or more, of each one's likeness to its closest twin."""
    middle_px = float(np.median([line.reading.strip.band.height for line in lines]))
    patterns, names = [], list[str]()
    for line in sorted(lines, key=lambda line: -line.legible.sum()):
        chosen = [index for index in np.flatnonzero(line.legible) if line.text[index] not in PLAIN_LETTERS]
        if chosen and len(names) < MOST_LETTERS:
            patterns.append(_letter_patterns(line, middle_px)[chosen])
            names += [line.text[index] for index in chosen]
    are_twins = (np.array(names)[:, None] == np.array(names)) & ~np.eye(len(names), dtype=bool)
    repeated = are_twins.any(axis=1)
    if repeated.sum() < FEWEST_REPEATS:
        return None
    every = np.concatenate(patterns)
    return float(np.median(np.where(are_twins, every @ every.T, -1).max(axis=1)[repeated]))


def _letter_patterns(letters: Letters, middle_px: float) -> Floats:
    line, owned = letters.reading.strip.line, letters.owner >= 0
    owner, count = letters.owner[owned].astype(np.intp), len(letters.text)
    # Not along the baseline's curve, which would bend two copies of a letter differently.
    along, down = line.axes.from_page(line.xs[owned], line.ys[owned])
    along, down = (axis - means_by_group(axis, owner, count)[owner] for axis in (along, down))
    return patterns_of(along / middle_px, down / middle_px, owner, count, SHAPE, BLURS)
