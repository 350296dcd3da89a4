"""The scored pairs of a labelled collection."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from inkstand.analysis.evidence.calibration import Curve
from inkstand.analysis.evidence.declining import unlike
from inkstand.analysis.evidence.margin import allowance_of, margin_of, pair_unfamiliarity, shortfalls_of
from inkstand.analysis.evidence.specimen import hands_of, kind_of
from inkstand.analysis.geometry import Flags, Floats, Indices
from inkstand.analysis.results import PairKind
from inkstand.analysis.writer.cohort import Cohort, shipped_cohort
from inkstand.analysis.writer.score import score_of
from inkstand.validation.gathering import Gathered, Sample

KINDS: tuple[PairKind, ...] = get_args(PairKind)
# Past this, pairs of different writers are drawn at random. Every pair by one writer is kept.
MOST_PAIRS = 1_000_000


@dataclass(frozen=True, eq=False)
class Pairs:
    """One row for each pair. `writers` and `letters` have a column for each side; `kind` indexes `KINDS`."""

    score: Floats
    writers: Indices
    letters: Indices
    kind: Indices
    declined: Flags
    stand_in: Flags
    unfamiliarity: Floats
    margin: Floats
    allowance: Floats
    collection: Indices

    def __getitem__(self, rows: Flags | Indices) -> "Pairs":
        return Pairs(*(column[rows] for column in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence["Pairs"]) -> "Pairs":
        return cls(*(np.concatenate(column) for column in zip(*(vars(part).values() for part in parts), strict=True)))

    @property
    def same(self) -> Flags:
        return np.asarray(self.writers[:, 0] == self.writers[:, 1])

    def are_covered_by(self, curves: Mapping[PairKind, Curve]) -> Flags:
        return np.isin(self.kind, [KINDS.index(kind) for kind in curves])

    def log10_lrs(self, curves: Mapping[PairKind, Curve]) -> Floats:
        """NaN where declined."""
        columns = self.kind, self.score, self.letters, self.unfamiliarity, self.margin, self.allowance
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return np.where(self.declined, np.nan, [curves[KINDS[kind]].log10_lr(*pair) for kind, *pair in rows])


class Collection:
    """Writers are numbered from `first_writer`, so that the pairs of several collections can be joined."""

    def __init__(self, gathered: Sequence[Gathered], first_writer: int = 0, number: int = 0) -> None:
        self.samples = [sample for each in gathered for sample in each.samples]
        self.specimens = [sample.specimen for sample in self.samples]
        self.writer = first_writer + np.repeat(np.arange(len(gathered)), [len(each.samples) for each in gathered])
        self._number = number

    def pairs(self, cohort: Cohort) -> Pairs:
        """Each sample against each known one that has none of its files."""
        a, b, cosine, shared_wording = self._paired
        hands = hands_of(self.specimens, cohort)
        declined = np.array([sample.declined for sample in self.samples])
        stand_in = np.array([sample.stand_in for sample in self.samples])
        faintness = np.array([specimen.faintness for specimen in self.specimens])
        unfamiliarity = np.array([specimen.unfamiliarity for specimen in self.specimens])
        shortfall = shortfalls_of(self.specimens, hands)
        sort, kind, not_alike = _sorts(self.samples)
        return Pairs(
            score=score_of(cosine, hands.commonness[a], hands.commonness[b]).round(4),
            writers=np.column_stack([self.writer[a], self.writer[b]]),
            letters=np.column_stack([hands.letters[a], hands.letters[b]]),
            kind=kind[sort[a], sort[b]],
            declined=declined[a] | declined[b] | not_alike[sort[a], sort[b]],
            stand_in=stand_in[a] | stand_in[b],
            unfamiliarity=pair_unfamiliarity(unfamiliarity[a], unfamiliarity[b]),
            margin=margin_of(shortfall[np.array([a, b])], faintness[np.array([a, b])], shared_wording),
            allowance=allowance_of(faintness[a], faintness[b]),
            collection=np.full(len(a), self._number),
        )

    def breci_distances(self) -> Floats:
        """In the order of `pairs`. Infinite where two documents share no measure."""
        vectors, (a, b, *_) = [sample.breci_vector for sample in self.samples], self._paired
        distances = (vectors[row].distance_to(vectors[other]) for row, other in zip(a, b, strict=True))
        return np.array([np.inf if distance is None else distance for distance in distances])

    @cached_property
    def _paired(self) -> tuple[Indices, Indices, Floats, Floats]:
        """What no cohort changes: each pair's two samples, their cosine, and the wording that they share."""
        directions = hands_of(self.specimens, shipped_cohort()).directions
        partners = list(self._partners())
        a, b = np.repeat(np.arange(len(partners)), [len(own) for own in partners]), np.concatenate(partners)
        cosine = np.concatenate([directions[own] @ directions[row] for row, own in enumerate(partners)])
        wording = [self.specimens[row].shared_wording(self.specimens[other]) for row, other in zip(a, b, strict=True)]
        return a, b, cosine, np.array(wording)

    def _partners(self) -> Iterator[Indices]:
        """For each sample, the known ones that it is paired with."""
        known = np.array([sample.known for sample in self.samples])
        chance, others = np.random.default_rng(0), np.flatnonzero(known)
        share = MOST_PAIRS / (len(others) * (len(known) - len(others) / 2))
        for row, sample in enumerate(self.samples):
            kept = chance.random(len(others)) < share
            for place in np.flatnonzero(self.writer[others] == self.writer[row]):
                kept[place] = sample.files.isdisjoint(self.samples[others[place]].files)
            yield others[kept & ((others > row) | ~known[row])]


def _sorts(samples: Sequence[Sample]) -> tuple[Indices, Indices, Flags]:
    """Samples are of a few sorts, so each two sorts are judged once: their kind of pair, and whether it is declined."""
    specimens = [sample.specimen for sample in samples]
    keys = [(each.media, each.scripts, each.style, each.case) for each in specimens]
    sorts = dict(zip(keys, specimens, strict=True))
    return (
        np.array(list(map(list(sorts).index, keys))),
        np.array([[KINDS.index(kind_of(a, b)) for b in sorts.values()] for a in sorts.values()]),
        np.array([[any(unlike(a, b)) for b in sorts.values()] for a in sorts.values()]),
    )
