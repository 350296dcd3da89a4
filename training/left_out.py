"""What a lab's unknown population will see: each Latin-script collection, judged without it.

The cohort and the calibration are made again without the collection's people. Where a member of the writer network was
kept from all of them, that member alone scores them.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from inkstand.analysis.evidence.calibration import Curve
from inkstand.analysis.evidence.reference import FEWEST_REFERENCE_WRITERS
from inkstand.analysis.geometry import Flags, Floats
from inkstand.analysis.results import PairKind
from inkstand.analysis.writer.cohort import EVERY_MEMBER, Cohort
from inkstand.validation.figures import cllr
from inkstand.validation.fitting import fit_curves
from inkstand.validation.gathering import Gathered, Sample
from inkstand.validation.pairs import Collection
from training.calibration import DESCRIPTIONS, groups_of, pairs_of
from training.cohort import Written, cohort_of, written_pages
from training.composed_pages import CAPITALS
from training.corpus import WITHHELD_FROM
from training.staging import Figures, Staging


def rebuild(staging: Staging) -> Figures:
    figures: Figures = {}
    groups, pages = list(groups_of(staging)), written_pages(staging)
    judged = {each.page.source: each.page.population for each in pages if each.page.script == "Latin"}
    for source, population in judged.items():
        if source == CAPITALS:
            continue
        cohort = cohort_of([each for each in pages if each.page.population != population])
        others = pairs_of((group for group in groups if group.population != population), cohort)
        curves = fit_curves(others, DESCRIPTIONS, staging.recipe.fewest_calibration_writers)
        own = [each for each in pages if each.page.source == source]
        figures |= {f"{source}: {name}": value for name, value in figures_of(own, cohort, curves)}
    return figures


def figures_of(
    pages: Sequence[Written], cohort: Cohort, curves: Mapping[PairKind, Curve]
) -> Iterator[tuple[str, float]]:
    yield from _error_rates(*_log10_lrs(pages, cohort, curves))
    writers = sorted({each.page.writer for each in pages if not each.declined})
    if len(writers) >= 2 * FEWEST_REFERENCE_WRITERS:
        chosen = random.Random(0).sample(writers, FEWEST_REFERENCE_WRITERS)
        reference = cohort_of([each for each in pages if each.page.writer in chosen]).directions
        rest = [each for each in pages if each.page.writer not in chosen]
        rates = _error_rates(*_log10_lrs(rest, cohort.with_writers(reference), curves))
        yield from ((f"with a reference, {name}", value) for name, value in rates)


def _log10_lrs(pages: Sequence[Written], cohort: Cohort, curves: Mapping[PairKind, Curve]) -> tuple[Floats, Flags]:
    """Of whole pages, and whether each pair is by one writer. A declined pair counts as a ratio of 1."""
    log10_lrs, same = [np.zeros(0)], [np.zeros(0, bool)]
    for member in EVERY_MEMBER:
        by_writer = defaultdict[str, list[Sample]](list)
        for each in pages:
            if WITHHELD_FROM.get(each.page.population, each.page.judge) == member:
                sample = Sample(each.specimens[member], frozenset({each.page.path}), declined=each.declined)
                by_writer[each.page.writer].append(sample)
        if len(by_writer) > 1:
            pairs = Collection([Gathered(*each) for each in by_writer.items()]).pairs(cohort)
            pairs = pairs[pairs.are_covered_by(curves)]
            log10_lrs.append(np.nan_to_num(pairs.log10_lrs(curves)))
            same.append(pairs.same)
    return np.concatenate(log10_lrs), np.concatenate(same)


def _error_rates(log10_lrs: Floats, same: Flags) -> Iterator[tuple[str, float]]:
    if not same.all():
        for least in (1, 2):
            yield f"strangers given {10**least} or more, %", 100 * float(np.mean(log10_lrs[~same] >= least))
        yield "strangers given 1/10 or less, %", 100 * float(np.mean(log10_lrs[~same] <= -1))
        if same.any():
            yield "same writer given 1/10 or less, %", 100 * float(np.mean(log10_lrs[same] <= -1))
            yield "Cllr", cllr(log10_lrs, same)
