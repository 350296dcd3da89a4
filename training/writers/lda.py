"""Fits the discriminants of each member's features on the writers whom that member has seen."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from multiprocessing import Pool
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkstand.analysis.geometry import Flags, Floats, Indices
from inkstand.analysis.writer.features import ALPHABETS, KINDS, LineFeatures, features_of
from inkstand.analysis.writer.lda import FORMS, LOOK, Lda
from inkstand.models import WRITER_LDA, WRITER_MEMBERS
from inkstand.validation.fitting import FULL_COLLECTION
from training.staging import Figures, Staging
from training.writers.examples import Skeletonised, skeletonised_pages

FORM_BASIS, BASIS_WHITENING = 96, 0.4
# A rarer letter counts for more each time, by this power of its rarity.
RARITY = 0.3
# With this much ink, a letter's usual form in one alphabet weighs as much as its form in all.
TELLING_INK = 200
LEADING_COMPONENTS = 700
SHORTEST_LINE_SHARE = 0.4


class Described(NamedTuple):
    """One line. Its look and its letter forms are by member."""

    look: Floats
    forms: Floats
    shares: Floats


@dataclass(frozen=True, eq=False)
class Table:
    """One row for each line. `shares` are of its ink, by alphabet."""

    writer: Indices
    source: Indices
    shares: Floats
    values: Floats

    def __getitem__(self, rows: Flags) -> "Table":
        return Table(_ranks(self.writer[rows]), _ranks(self.source[rows]), self.shares[rows], self.values[rows])

    @property
    def weights(self) -> Floats:
        """A collection weighs in proportion to its writers, as in the calibration."""
        writers = np.bincount(np.unique(np.column_stack([self.source, self.writer]), axis=0)[:, 0])
        weights = (np.minimum(writers, FULL_COLLECTION) / np.bincount(self.source))[self.source]
        return np.asarray(weights / weights.sum(), np.float32)


def rebuild(staging: Staging) -> Figures:
    """Pages of one repeated word are left out: they would teach that other letters do not matter."""
    pages = skeletonised_pages(staging, with_words=False)
    usual, basis, rarity = _letter_statistics([each for each in pages if not each.varied])
    with Pool() as pool:
        described = pool.map(partial(_described, usual=usual, basis=basis), pages, 50)
    of_line = [each.page for each, own in zip(pages, described, strict=True) for _ in own]
    lines = [line for own in described for line in own]
    writer = _ranks(np.array([f"{page.source} {page.writer}" for page in of_line]))
    source, shares = _ranks(np.array([page.source for page in of_line])), np.array([line.shares for line in lines])
    is_latin = np.array([page.script == "Latin" for page in of_line])
    members = defaultdict[str, list[Floats]](list)
    for member in range(WRITER_MEMBERS):
        seen = np.array([page.seen_by[member] for page in of_line])
        look, forms = np.array([line.look[member] for line in lines]), np.array([line.forms[member] for line in lines])
        to_look = _discriminants(Table(writer, source, shares, look)[seen], LOOK, 0.1, 0.5)
        to_forms = (
            _discriminants(Table(writer, source, shares, forms * rarity)[seen], FORMS, 0.2, 1.0) * rarity[:, None]
        )
        # A member that is kept from all the writers of a script still needs its centre.
        centre = _centres(
            Table(writer, source, shares, np.hstack([look @ to_look, forms @ to_forms]))[seen | ~is_latin]
        )
        for name, array in {"look": to_look, "forms": to_forms, "centre": centre}.items():
            members[name].append(array)
    lda = Lda(usual_forms=usual, form_basis=basis, **{name: np.array(own) for name, own in members.items()})
    arrays: dict[str, Any] = {name: array.astype(np.float16) for name, array in vars(lda).items()}
    np.savez(WRITER_LDA, **arrays)
    return {}


def _described(page: Skeletonised, usual: Floats, basis: Floats) -> list[Described]:
    described = []
    for line in _long_lines(page):
        sums = line.look().sum(axis=1), line.letter_forms(usual, basis).sum(axis=1), line.ink_by_alphabet().sum(axis=0)
        described.append(Described(*(each / line.ink.sum() for each in sums)))
    return described


def _long_lines(page: Skeletonised) -> list[LineFeatures]:
    """Every other line of a variation is enough, since it repeats the page's."""
    lines = features_of(page.skeletons()[:: 2 if page.varied else 1])
    return [line for line in lines if line.ink.sum() > SHORTEST_LINE_SHARE * max(each.ink.sum() for each in lines)]


def _letter_statistics(pages: Sequence[Skeletonised]) -> tuple[Floats, Floats, Floats]:
    """Each alphabet's mean features for each kind of letter, the features' main directions, and a weight for each."""
    with Pool() as pool:
        total, ink, moments = _summed(pool.imap(_letter_sums, pages, 20))
    in_all = total.sum(axis=1, keepdims=True) / ink.sum(axis=1, keepdims=True)
    usual = (total + TELLING_INK * in_all) / (ink + TELLING_INK)
    all_ink = ink.sum(axis=(1, 2))
    mean = total.sum(axis=(1, 2)) / all_ink
    variances, directions = np.linalg.eigh(moments / all_ink[:, None] - mean[:, :, None] * mean[:, None])
    basis = directions[..., -FORM_BASIS:] / variances[:, None, -FORM_BASIS:] ** BASIS_WHITENING
    rarity = (ink.mean() / ink.mean(axis=(0, 1, 3))) ** RARITY
    return usual.astype(np.float32), basis.astype(np.float32), np.repeat(rarity, FORM_BASIS).astype(np.float32)


def _letter_sums(page: Skeletonised) -> list[Floats]:
    """The features and the ink by member, alphabet and kind of letter; then the features' second moments by member."""
    lines, seen = _long_lines(page), np.array(page.page.seen_by)[:, None, None]
    features = np.concatenate([line.features for line in lines], axis=1) * seen
    ink = np.concatenate([line.ink for line in lines])
    group = np.concatenate([line.alphabet * KINDS + line.kind for line in lines])
    belongs = np.eye(len(ALPHABETS) * KINDS, dtype=np.float32)[group].T
    sums, inks, shape = belongs @ features, (belongs @ ink)[:, None] * seen, (WRITER_MEMBERS, len(ALPHABETS), KINDS, -1)
    return [sums.reshape(shape), inks.reshape(shape), features.swapaxes(1, 2) @ (features / (ink[:, None] + 1e-3))]


def _summed(parts: Iterable[list[Floats]]) -> list[Floats]:
    return reduce(lambda sums, own: [np.add(a, b, dtype=float) for a, b in zip(sums, own, strict=True)], parts)


def _discriminants(table: Table, count: int, shrinkage: float, whitening: float) -> Floats:
    """What sets one alphabet's collections apart is a nuisance, like what varies within a writer."""
    weights, sources = table.weights, _means(table.values, table.source)
    values = table.values - sources[table.source]
    leading = np.linalg.eigh(_scatter(values, weights).astype(float))[1][:, -LEADING_COMPONENTS:].astype(np.float32)
    values, apart = values @ leading, (sources - _means(table.shares, table.source) @ _centres(table)) @ leading
    writers = _means(values, table.writer)
    within = _scatter(values - writers[table.writer], weights) + 2 * _scatter(
        apart, np.full(len(apart), 1 / len(apart))
    )
    variances, directions = np.linalg.eigh(within)
    whiten = directions / np.sqrt(variances + shrinkage * variances.mean())
    writer_weights = np.asarray(np.bincount(table.writer, weights), np.float32)
    between = (_scatter(values, weights) + _scatter(writers, writer_weights)) / 2
    spreads, axes = np.linalg.eigh(whiten.T @ between @ whiten)
    return np.asarray(leading @ whiten @ (axes[:, -count:] / (spreads[-count:] + 1) ** (whitening / 2)), np.float32)


def _centres(table: Table) -> Floats:
    """Each alphabet's average, by least squares."""
    weighted = table.shares.T * table.weights
    return np.asarray(np.linalg.solve(weighted @ table.shares + 1e-5 * np.eye(len(ALPHABETS)), weighted @ table.values))


def _ranks(group: NDArray[Any]) -> Indices:
    """Each row's group, numbered as `_means` orders them."""
    return np.unique(group, return_inverse=True)[1]


def _means(values: Floats, group: Indices) -> Floats:
    return np.array([values[group == each].mean(axis=0) for each in np.unique(group)])


def _scatter(rows: Floats, weights: Floats) -> Floats:
    return np.asarray(rows.T * weights @ rows)
