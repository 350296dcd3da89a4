"""The scored pairs of a labelled collection."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from inkstand.analysis.evidence.calibration import Curve
from inkstand.analysis.evidence.declining import unlike
from inkstand.analysis.evidence.specimen import media_of
from inkstand.analysis.geometry import Flags, Floats, Indices
from inkstand.analysis.results import Media
from inkstand.analysis.writer.score import Hands
from inkstand.validation.gathering import Gathered, Sample

MEDIA: tuple[Media, ...] = get_args(Media)
# Past this, pairs of different writers are drawn at random. Every pair by one writer is kept.
MOST_PAIRS = 1_000_000


@dataclass(frozen=True, eq=False)
class Pairs:
    """One row for each pair. `writers` and `letters` have a column for each side; `media` indexes `MEDIA`."""

    score: Floats
    writers: Indices
    letters: Indices
    media: Indices
    declined: Flags
    stand_in: Flags
    capitals: Flags

    def __getitem__(self, rows: Flags | Indices) -> "Pairs":
        return Pairs(*(column[rows] for column in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence["Pairs"]) -> "Pairs":
        return cls(*(np.concatenate(column) for column in zip(*(vars(part).values() for part in parts), strict=True)))

    @property
    def same(self) -> Flags:
        return np.asarray(self.writers[:, 0] == self.writers[:, 1])

    def log10_lrs(self, curves: Mapping[Media, Curve]) -> Floats:
        """NaN where declined."""
        rows = zip(*(column.tolist() for column in (self.media, self.score, self.letters, self.capitals)), strict=True)
        return np.where(self.declined, np.nan, [curves[MEDIA[media]].log10_lr(*pair) for media, *pair in rows])


class Collection:
    """Writers are numbered from `first_writer`, so that the pairs of several collections can be joined."""

    def __init__(self, gathered: Sequence[Gathered], first_writer: int = 0) -> None:
        self.samples = [sample for each in gathered for sample in each.samples]
        self.writer = first_writer + np.repeat(np.arange(len(gathered)), [len(each.samples) for each in gathered])
        self.hands = Hands.stacked([sample.specimen.hand for sample in self.samples])

    def pairs(self) -> Pairs:
        """Each sample against each known one that has none of its files."""
        known, declined, stand_in = (
            np.array([getattr(sample, key) for sample in self.samples]) for key in ("known", "declined", "stand_in")
        )
        capitals = np.array([sample.specimen.case == "capitals" for sample in self.samples])
        a, b, score = map(np.concatenate, zip(*self._scored(known), strict=True))
        kind, media, not_alike = _kinds(self.samples)
        return Pairs(
            score,
            np.column_stack([self.writer[a], self.writer[b]]),
            np.column_stack([self.hands.letters[a], self.hands.letters[b]]),
            media[kind[a], kind[b]],
            declined[a] | declined[b] | not_alike[kind[a], kind[b]],
            stand_in[a] | stand_in[b],
            capitals[a] | capitals[b],
        )

    def _scored(self, known: Flags) -> Iterator[tuple[Indices, Indices, Floats]]:
        chance, others = np.random.default_rng(0), np.flatnonzero(known)
        share, their_hands = MOST_PAIRS / (len(others) * (len(known) - len(others) / 2)), self.hands[known]
        for row, sample in enumerate(self.samples):
            kept = chance.random(len(others)) < share
            for place in np.flatnonzero(self.writer[others] == self.writer[row]):
                kept[place] = sample.files.isdisjoint(self.samples[others[place]].files)
            kept &= (others > row) | ~known[row]
            yield (
                np.full(kept.sum(), row),
                others[kept],
                self.hands[row : row + 1].scores(their_hands)[0, kept].round(4),
            )


def _kinds(samples: Sequence[Sample]) -> tuple[Indices, Indices, Flags]:
    """Samples are of a few kinds, so each pair of kinds is judged once: its media, and whether it is declined."""
    keys = [(sample.specimen.media, sample.specimen.style, sample.specimen.case) for sample in samples]
    kinds = {key: sample.specimen for key, sample in zip(keys, samples, strict=True)}
    return (
        np.array(list(map(list(kinds).index, keys))),
        np.array([[MEDIA.index(media_of(a.media | b.media)) for b in kinds.values()] for a in kinds.values()]),
        np.array([[any(unlike(a, b)) for b in kinds.values()] for a in kinds.values()]),
    )
