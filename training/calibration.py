"""Fits the shipped calibration, scoring each writer by the one member that judges them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from inkstand.analysis.evidence.calibration import Calibration
from inkstand.analysis.evidence.specimen import hands_of
from inkstand.analysis.results import PairKind
from inkstand.analysis.writer.cohort import EVERY_MEMBER, Cohort, shipped_cohort
from inkstand.drivers.errors import RefusalError
from inkstand.models import CALIBRATION, model_version
from inkstand.validation.figures import cllr
from inkstand.validation.fitting import fit_curves, held_out_log10_lrs
from inkstand.validation.gathering import Gathered, Writer, gather, varied
from inkstand.validation.pairs import KINDS, Collection, Pairs
from training.cohort import evidence_pages
from training.composed_pages import CAPITALS
from training.corpus import CorpusPage
from training.staging import Figures, Staging

NAME, VERSION = "Inkstand", 2
# The corpus warns that a few writers of this set hide two hands. Those whose pages score as strangers do are left out.
DOUBTFUL_SET, TWO_HANDS_BELOW = "vnondb", -0.2
COPIED = "Volunteers who copied {} text on paper, for public collections"
TRACED = f"{COPIED}, with their pages traced as strokes"
DESCRIPTIONS: dict[PairKind, str] = {
    "paper": COPIED.format("English, French or Greek"),
    "tablet": "Adults and schoolchildren who wrote English, Vietnamese, Italian or Slovak on a tablet or a whiteboard",
    "paper against tablet": TRACED.format("English, French or Greek"),
    "block capitals": "Americans whose capitals on a form were set in lines, and Italian students on a tablet",
    "Arabic": COPIED.format("Arabic"),
    "Arabic on a tablet": TRACED.format("Arabic"),
}


@dataclass(frozen=True, eq=False)
class Group:
    """The writers of one set whom one member judges.

    Pairs are made only within a group: writers of two sets would be told apart by their language or their scanner.
    """

    population: str
    judge: int
    collection: Collection


def groups_of(staging: Staging) -> Iterator[Group]:
    pages, first_writer = evidence_pages(staging), 0
    for number, source in enumerate(dict.fromkeys(page.source for page in pages)):
        own = [page for page in pages if page.source == source]
        judge_of = {page.writer: page.judge for page in own}
        gathered = staging.once(f"samples of {source}", partial(_samples, own))
        if source == DOUBTFUL_SET:
            gathered = list(filter(_seems_one_hand, gathered))
        for judge in EVERY_MEMBER:
            if writers := [each for each in gathered if each.samples and judge_of[each.writer] == judge]:
                yield Group(own[0].population, judge, Collection(writers, first_writer, number))
                first_writer += len(writers)


def _seems_one_hand(writer: Gathered) -> bool:
    documents = [sample.specimen for sample in writer.samples if sample.as_written]
    return not documents or bool((hands := hands_of(documents, shipped_cohort())).scores(hands).min() > TWO_HANDS_BELOW)


def _samples(pages: Sequence[CorpusPage]) -> list[Gathered]:
    print(f"Varying the {len(pages)} pages of {pages[0].source}", flush=True)
    files = defaultdict[tuple[str, int], list[Path]](list)
    for page in pages:
        files[page.writer, page.judge].append(page.path)
    gathered = list(gather(varied, [Writer(name, own, (judge,)) for (name, judge), own in files.items()]))
    if pages[0].source != CAPITALS:
        return gathered
    return [replace(each, samples=[replace(sample, stand_in=True) for sample in each.samples]) for each in gathered]


def pairs_of(groups: Iterable[Group], cohort: Cohort) -> Pairs:
    return Pairs.joined([group.collection.pairs(cohort) for group in groups])


def rebuild(staging: Staging) -> Figures:
    groups, fewest_writers = list(groups_of(staging)), staging.recipe.fewest_calibration_writers
    pairs = pairs_of(groups, shipped_cohort())
    curves = fit_curves(pairs, DESCRIPTIONS, fewest_writers)
    if missing := [kind for kind in staging.recipe.calibrated_kinds if kind not in curves]:
        raise RefusalError(f"The scores do not tell the writers apart, or too few are legible: {', '.join(missing)}.")
    CALIBRATION.write_bytes(msgspec.json.encode(Calibration(NAME, VERSION, model_version(), curves)) + b"\n")
    judge_of_writer = np.array([group.judge for group in groups for _ in np.unique(group.collection.writer)])
    held_out = held_out_log10_lrs(pairs, judge_of_writer, fewest_writers)
    of_kind = {kind: pairs.kind == KINDS.index(kind) for kind in staging.recipe.calibrated_kinds}
    return {f"Cllr, {kind}": cllr(held_out[own], pairs.same[own]) for kind, own in of_kind.items()}
