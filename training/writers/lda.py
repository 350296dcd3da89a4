"""Fits the discriminants of each member's features, and its cohort, on the writers whom that member has seen."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkstand.analysis.geometry import Floats, Indices
from inkstand.analysis.writer.features import KINDS, LineFeatures, features_of
from inkstand.analysis.writer.lda import FORMS, LOOK, Lda, part_lengths
from inkstand.models import WRITER_LDA, WRITER_MEMBERS
from training.writers.examples import Skeletonised

FORM_BASIS, BASIS_WHITENING = 96, 0.4
# A rarer letter counts for more each time, by this power of its rarity.
RARITY = 0.3
LEADING_COMPONENTS = 700
SHORTEST_LINE_SHARE = 0.4


@dataclass(frozen=True, eq=False)
class Table:
    """One row for each line."""

    writer: Indices
    source: Indices
    values: Floats


def fit(pages: Sequence[Skeletonised], unseen_by: Mapping[str, int]) -> None:
    usual, basis, rarity = _letter_statistics([page for page in pages if not page.varied], unseen_by)
    of_page, looks, letter_forms = [], [], []
    for number, page in enumerate(pages):
        # Every other line of a variation is enough, since it repeats the page's.
        for line in _long_lines(page)[slice(number % 2, None, 2) if page.varied else slice(None)]:
            of_page.append(page)
            looks.append(line.look().sum(axis=1) / line.ink.sum())
            letter_forms.append(line.letter_forms(usual, basis).sum(axis=1) / line.ink.sum())
    names, sources = [each.page.writer for each in of_page], [each.page.source for each in of_page]
    writer, source = _ranks(np.array(names)), _ranks(np.array(sources))
    as_written, members = np.array([not page.varied for page in of_page]), defaultdict[str, list[Floats]](list)
    for member in range(WRITER_MEMBERS):
        seen = np.array([unseen_by[name] != member for name in names])
        look, forms = (np.array([line[member] for line in lines])[seen] for lines in (looks, letter_forms))
        to_look, look_centre = _discriminants(Table(writer[seen], source[seen], look), LOOK, 0.1, 0.5)
        to_forms, forms_centre = _discriminants(Table(writer[seen], source[seen], forms * rarity), FORMS, 0.2, 1.0)
        to_forms, centre = to_forms * rarity[:, None], np.concatenate([look_centre, forms_centre])
        vectors = (np.hstack([look @ to_look, forms @ to_forms]) - centre)[as_written[seen]]
        cohort = _means(vectors, writer[seen & as_written])
        fitted = {"look": to_look, "forms": to_forms, "centre": centre, "cohort": cohort / part_lengths(cohort)}
        for name, array in fitted.items():
            members[name].append(array)
    fewest = min(map(len, members["cohort"]))
    members["cohort"] = [cohort[:fewest] for cohort in members["cohort"]]
    projection = Lda(usual_forms=usual, form_basis=basis, **{name: np.array(own) for name, own in members.items()})
    arrays: dict[str, Any] = {name: array.astype(np.float16) for name, array in vars(projection).items()}
    np.savez(WRITER_LDA, **arrays)


def _long_lines(page: Skeletonised) -> list[LineFeatures]:
    lines = features_of(page.skeletons())
    return [line for line in lines if line.ink.sum() > SHORTEST_LINE_SHARE * max(each.ink.sum() for each in lines)]


def _letter_statistics(pages: Sequence[Skeletonised], unseen_by: Mapping[str, int]) -> tuple[Floats, Floats, Floats]:
    """Each kind of letter's mean features, the features' main directions, and a weight for each kind and direction."""
    sums, inks, moments = [], [], np.zeros(())
    for page in pages:
        seen = (np.arange(WRITER_MEMBERS) != unseen_by[page.page.writer])[:, None, None]
        lines = _long_lines(page)
        features = np.concatenate([line.features for line in lines], axis=1) * seen
        ink, kind = (np.concatenate([getattr(line, key) for line in lines]) for key in ("ink", "kind"))
        of_kind = np.eye(KINDS, dtype=np.float32)[kind].T
        sums.append(of_kind @ features)
        inks.append((of_kind @ ink)[:, None] * seen)
        moments = moments + features.swapaxes(1, 2) @ (features / (ink[:, None] + 1e-3))
    total, ink = np.sum(sums, axis=0), np.sum(inks, axis=0)
    mean = total.sum(axis=1) / ink.sum(axis=1)
    variances, directions = np.linalg.eigh(moments / ink.sum(axis=1)[:, None] - mean[:, :, None] * mean[:, None])
    basis = directions[..., -FORM_BASIS:] / variances[:, None, -FORM_BASIS:] ** BASIS_WHITENING
    rarity = (ink.mean() / ink.mean(axis=(0, 2))) ** RARITY
    return (total / ink).astype(np.float32), basis.astype(np.float32), np.repeat(rarity, FORM_BASIS).astype(np.float32)


def _discriminants(table: Table, count: int, shrinkage: float, whitening: float) -> tuple[Floats, Floats]:
    """Linear discriminant analysis. What sets the collections apart is a nuisance, like what varies within a writer."""
    sources = _means(table.values, table.source)
    values = table.values - sources[_ranks(table.source)]
    leading = np.linalg.eigh((values.T @ values).astype(float))[1][:, -LEADING_COMPONENTS:]
    values, apart = values @ leading, (sources - sources.mean(axis=0)) @ leading
    writers = _means(values, table.writer)
    within = _scatter(values - writers[_ranks(table.writer)]) + 2 * _scatter(apart)
    variances, directions = np.linalg.eigh(within)
    whiten = directions / np.sqrt(variances + shrinkage * variances.mean())
    spreads, axes = np.linalg.eigh(whiten.T @ (_scatter(values) + _scatter(writers)) @ whiten / 2)
    projection = leading @ whiten @ (axes[:, -count:] / (spreads[-count:] + 1) ** (whitening / 2))
    return projection, sources.mean(axis=0) @ projection


def _ranks(group: NDArray[Any]) -> Indices:
    """Each row's group, numbered as `_means` orders them."""
    return np.unique(group, return_inverse=True)[1]


def _means(values: Floats, group: Indices) -> Floats:
    return np.array([values[group == each].mean(axis=0) for each in np.unique(group)])


def _scatter(rows: Floats) -> Floats:
    return np.asarray(rows.T @ rows / len(rows))
