"""Builds the cohort: one direction for each writer of each set."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from multiprocessing import Pool as Processes

import numpy as np

from inkstand.analysis.evidence.comparison import Pool
from inkstand.analysis.evidence.declining import unfit
from inkstand.analysis.evidence.specimen import Specimen
from inkstand.analysis.pipeline import analyse
from inkstand.analysis.results import AnalysisError
from inkstand.analysis.writer.cohort import EVERY_MEMBER, Cohort
from inkstand.analysis.writer.lda import unit_directions
from inkstand.models import COHORT
from training.composed_pages import CAPITALS, composed_pages
from training.corpus import CorpusPage
from training.staging import Figures, Staging


@dataclass(frozen=True, eq=False)
class Written:
    """`specimens` are the page as each member alone sees it."""

    page: CorpusPage
    specimens: list[Specimen]
    declined: bool


def evidence_pages(staging: Staging) -> list[CorpusPage]:
    """Those of the scripts that get a ratio, and the composed capitals."""
    real = [page for page in staging.pages() if page.script != "other"]
    return [*real, *(page for page in composed_pages(staging) if page.source == CAPITALS)]


def written_pages(staging: Staging) -> list[Written]:
    def analysed() -> list[Written]:
        with Processes() as processes:
            return list(filter(None, processes.map(_written, evidence_pages(staging), 4)))

    return staging.once("written pages", analysed)


def _written(page: CorpusPage) -> Written | None:
    try:
        pages = [analyse(page.read())]
    except AnalysisError:  # a composed page can be past a limit
        return None
    specimens = [Pool(pages, (member,)).specimen for member in EVERY_MEMBER]
    return Written(page, specimens, bool(unfit(Pool(pages).specimen))) if pages[0].lines else None


def cohort_of(pages: Sequence[Written]) -> Cohort:
    """Each member leaves out the writers whom it judges, so that its scores on them are as on strangers."""
    by_writer = defaultdict[tuple[str, str], list[Written]](list)
    for each in (each for each in pages if not each.declined):
        by_writer[each.page.source, each.page.writer].append(each)
    sums = [
        sum(np.concatenate([one.direction for one in each.specimens]) for each in own) for own in by_writer.values()
    ]
    known_to = [np.array(EVERY_MEMBER) != own[0].page.judge for own in by_writer.values()]
    return Cohort(unit_directions(np.array(sums)), np.array(known_to))


def rebuild(staging: Staging) -> Figures:
    cohort = cohort_of(written_pages(staging))
    np.savez(COHORT, directions=cohort.directions.astype(np.float16), known_to=cohort.known_to)
    return {"writers": len(cohort.directions)}
