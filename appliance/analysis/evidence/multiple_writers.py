"""Looks for a second hand within a page, or among pages that are said to be by one writer."""

from collections.abc import Iterator

import numpy as np

from inkstand.analysis.evidence.calibration import Curve
from inkstand.analysis.geometry import Flags, Indices
from inkstand.analysis.writer.score import Hands, Lines

# As unbounded log10 ratios between the two parts.
APART_WITHIN_A_PAGE, APART_BETWEEN_PAGES = -1.5, -1.0
# Those that are surely read, so that writing which is struck out does not pass for another hand.
FEWEST_LETTERS = 40
MOST_CUTS = 40


def second_hand(lines: Lines, curve: Curve) -> Flags:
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


def widest_split(lines: Lines, unit: Indices, curve: Curve) -> tuple[float, Flags]:
    """The ratio between the two parts that are least alike, and the lesser part. Lines of one `unit` stay together."""
    splits = np.array([split[unit] for split in _splits(lines.hands(np.arange(unit.max() + 1)[:, None] == unit))])
    letters = splits @ lines.sure_letters
    splits = splits[np.minimum(letters, lines.sure_letters.sum() - letters) >= FEWEST_LETTERS]
    if not len(splits):
        return np.inf, np.zeros(len(unit), bool)
    first, second = lines.hands(splits), lines.hands(~splits)
    sizes = zip(first.letters.tolist(), second.letters.tolist(), strict=True)
    log10_lrs = list(map(curve.unbounded, np.diag(first.scores(second)).tolist(), sizes))
    widest = int(np.argmin(log10_lrs))
    parts = splits[widest], ~splits[widest]
    return log10_lrs[widest], min(parts, key=lambda part: (len(set(unit[part])), part @ lines.letters))


def _splits(units: Hands) -> Iterator[Flags]:
    """Each unit against the rest, then cuts in reading order, and along the way in which the units differ most."""
    count, weights = len(units.letters), np.sqrt(units.letters + 1)[:, None]
    yield from np.eye(count, dtype=bool)
    apart = units.directions - np.average(units.directions, axis=0, weights=units.letters + 1)
    main = np.linalg.eigh((apart * weights) @ (apart * weights).T)[1][:, -1] / weights[:, 0]
    for rank in (np.arange(count), np.argsort(np.argsort(main))):
        yield from (rank < cut for cut in range(1, count, 1 + count // MOST_CUTS))
