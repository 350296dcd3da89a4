"""Analyses a labelled collection on every core, one writer at a time, and keeps only what scoring needs."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from inkstand.analysis.evidence.breci import BreciVector
from inkstand.analysis.evidence.comparison import Pool
from inkstand.analysis.evidence.copies import InkPatterns
from inkstand.analysis.evidence.declining import unfit
from inkstand.analysis.evidence.specimen import Specimen
from inkstand.analysis.pipeline import analyse
from inkstand.analysis.results import Analysis, AnalysisError
from inkstand.analysis.writer.cohort import EVERY_MEMBER, Members
from inkstand.cores import spread, usable_cores
from inkstand.drivers.errors import UnreadableFileError
from inkstand.drivers.page import Page
from inkstand.pages import read_file
from inkstand.validation.variations import excerpt, variations_of

MOST_POOLED, VARIATIONS_OF_A_PAGE = 4, 3


@dataclass(frozen=True)
class Writer:
    """`members` is narrowed only for a writer of the train split."""

    name: str
    files: Sequence[Path]
    members: Members = EVERY_MEMBER


@dataclass(frozen=True, eq=False)
class Sample:
    """Some of a writer's writing. `known` is whether it is also used as the known side of a pair."""

    specimen: Specimen
    files: frozenset[Path]
    known: bool = True
    declined: bool = False
    stand_in: bool = False
    as_written: bool = False
    breci_vector: BreciVector = field(default_factory=lambda: BreciVector({}))


@dataclass(frozen=True, eq=False)
class Gathered:
    """`errors` are the files that could not be read, and `left_out` those that could."""

    writer: str
    samples: list[Sample] = field(default_factory=list)
    errors: dict[Path, str] = field(default_factory=dict)
    left_out: dict[Path, str] = field(default_factory=dict)


def gather(work: Callable[[Writer], Gathered], writers: Sequence[Writer]) -> Iterator[Gathered]:
    return spread(work, writers, usable_cores(), len(writers), "spawn")


def as_written(writer: Writer) -> Gathered:
    """One sample for each document, judged as `compare` judges it."""
    gathered = Gathered(writer.name)
    for file, pool in _documents(writer, gathered):
        files, declined = frozenset({file}), bool(pool.decline)
        sample = Sample(pool.specimen, files, declined=declined, as_written=True, breci_vector=pool.breci_vector)
        gathered.samples.append(sample)
    return gathered


def varied(writer: Writer) -> Gathered:
    """Each document, excerpts and variations of a page of the first, and some documents pooled."""
    gathered, pooled = Gathered(writer.name), dict[Path, Sequence[Analysis]]()
    for file, pool in _documents(writer, gathered):
        if decline := unfit(pool.specimen):
            gathered.left_out[file] = f"The writing {decline.reason}"
            continue
        gathered.samples.append(Sample(pool.specimen, frozenset({file}), as_written=True))
        if len(pooled) <= MOST_POOLED:
            pooled[file] = pool.pages
        if len(pooled) > 1:
            continue
        page, analysis = next(both for both in zip(read_file(file), pool.pages, strict=True) if both[1].lines)
        for number, other in enumerate(_other_forms(page, analysis, random.Random(file.name))):
            if not unfit(specimen := Pool([other], writer.members).specimen):
                stand_in = other.medium != page.medium
                gathered.samples.append(Sample(specimen, frozenset({file}), known=number == 0, stand_in=stand_in))
    if len(files := list(pooled)[1:]) > 1:
        pages = [page for file in files for page in pooled[file]]
        gathered.samples.append(Sample(Pool(pages, writer.members).specimen, frozenset(files)))
    return gathered


def _documents(writer: Writer, gathered: Gathered) -> Iterator[tuple[Path, Pool]]:
    """A second scan of one page would pass for a very steady hand, so it is left out."""
    earlier: list[InkPatterns] = []
    for file in writer.files:
        try:
            pool = Pool([analyse(page) for page in read_file(file)], writer.members)
        except (UnreadableFileError, AnalysisError) as error:
            gathered.errors[file] = str(error)
            continue
        if not pool.specimen.media:
            gathered.left_out[file] = "No handwriting was found."
        elif any(any(pool.ink_patterns.shared_with(each)) for each in earlier):
            gathered.left_out[file] = "It repeats the very writing of another of this writer's files."
        else:
            earlier.append(pool.ink_patterns)
            yield file, pool


def _other_forms(page: Page, analysis: Analysis, chance: random.Random) -> Iterator[Analysis]:
    for lines in (1, 1, chance.randint(2, 4)):
        yield from _analysed(excerpt(page, analysis.lines, lines, chance))
    for other in variations_of(
        page, median(line.zones.middle for line in analysis.lines), chance, VARIATIONS_OF_A_PAGE
    ):
        for whole in _analysed(other):
            yield whole
            yield from _analysed(excerpt(other, whole.lines, chance.choice([1, 1, 3]), chance))


def _analysed(page: Page) -> list[Analysis]:
    try:
        analysis = analyse(page)
    except AnalysisError:  # a variation can take a page past a limit
        return []
    return [analysis] if analysis.lines else []
