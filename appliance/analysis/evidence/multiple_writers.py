"""Looks for a second hand within a page, or among pages that are said to be by one writer."""

from collections.abc import Iterator

import numpy as np

from inkstand.analysis.evidence.calibration import Curve
from inkstand.analysis.geometry import Flags, Floats, Indices
from inkstand.analysis.writer.score import Hands, LineVectors

# As unbounded log10 ratios between the two parts.
APART_WITHIN_A_PAGE, APART_BETWEEN_PAGES = -1.5, -1.0
# Those that are surely read, so that writing which is struck out does not pass for another hand.
FEWEST_LETTERS = 40
MOST_CUTS = 40


def second_hand(lines: LineVectors, curve: Curve) -> Flags:
    """Flags the lines of the lesser hand; none if there is no sign of one."""
    found = np.zeros(len(lines.page), bool)
    for page in np.unique(lines.page):
        own = np.flatnonzero(lines.page == page)
        log10_lr, lesser = widest_split(lines[own], np.arange(len(own)), curve)
        found[own] = lesser & (log10_lr < APART_WITHIN_A_PAGE)
    if found.any() or len(np.unique(lines.page)) < 2:
        return found
    log10_lr, lesser = widest_split(lines, np.unique(lines.page, return_inverse=True)[1], curve)
    return lesser & (log10_lr < APART_BETWEEN_PAGES)


def widest_split(lines: LineVectors, unit: Indices, curve: Curve) -> tuple[float, Flags]:
    """The ratio between the two parts that are least alike, and the lesser part. Lines of one `unit` stay together."""
    lines_of_unit = np.arange(unit.max() + 1)[:, None] == unit
    splits = np.array([split[unit] for split in _splits(lines.hands(lines_of_unit))])  # by split, then line
    letters = splits @ lines.sure_letters
    splits = splits[np.minimum(letters, lines.sure_letters.sum() - letters) >= FEWEST_LETTERS]
    if not len(splits):
        return np.inf, np.zeros(len(unit), bool)
    first, second = lines.hands(splits), lines.hands(~splits)
    scores = np.diag(first.scores(second)).tolist()
    sizes = zip(first.letters.tolist(), second.letters.tolist(), strict=True)
    log10_lrs = list(map(curve.unbounded, scores, sizes))
    widest = int(np.argmin(log10_lrs))

    def units_and_letters(part: Flags) -> tuple[int, int]:
        return len(set(unit[part])), int(part @ lines.letters)

    return log10_lrs[widest], min(splits[widest], ~splits[widest], key=units_and_letters)


def _splits(units: Hands) -> Iterator[Flags]:
    """Each unit against the rest, then cuts in reading order, and along the way in which the units differ most."""
    count = len(units.letters)
    yield from np.eye(count, dtype=bool)
    reading_order = np.arange(count)
    order_by_difference = np.argsort(np.argsort(_first_principal_component(units)))
    for rank in (reading_order, order_by_difference):
        yield from (rank < cut for cut in range(1, count, 1 + count // MOST_CUTS))


def _first_principal_component(units: Hands) -> Floats:
    """Each unit's place on it. Units with more letters weigh more."""
    weights = np.sqrt(units.letters + 1)
    apart = units.directions - np.average(units.directions, axis=0, weights=units.letters + 1)
    weighted = apart * weights[:, None]
    _, components = np.linalg.eigh(weighted @ weighted.T)
    return np.asarray(components[:, -1] / weights)
