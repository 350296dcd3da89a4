"""Fits the shipped calibration, scoring each writer by the one member that has never seen them.

python -m training.calibration CORPUS
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from inkstand.analysis.evidence.calibration import Calibration
from inkstand.analysis.results import Media
from inkstand.models import CALIBRATION, model_version
from inkstand.validation.figures import cllr
from inkstand.validation.fitting import fit_curves, held_out_log10_lrs
from inkstand.validation.gathering import Gathered, Writer, gather, varied
from inkstand.validation.pairs import MEDIA, Collection, Pairs
from training.corpus import CorpusPage, train_pages
from training.writer_examples import unseen_by

NAME, VERSION = "Inkstand", 1
PAPER = "Volunteers who copied English or French text on paper, for the IAM, CSAFE and Copiste collections"
POPULATIONS: dict[Media, str] = {
    "paper": PAPER,
    "tablet": "Volunteers who copied English text on a digitised whiteboard, for the IAM-OnDB collection",
    "paper against tablet": f"{PAPER}, with their pages traced as strokes",
}


def unseen_writers(pages: Sequence[CorpusPage]) -> list[Writer]:
    files = defaultdict[str, list[Path]](list)
    for page in pages:
        files[page.writer].append(page.path)
    return [Writer(name, files[name], (member,)) for name, member in unseen_by(pages).items()]


def pairs_of(pages: Sequence[CorpusPage], gathered: Sequence[Gathered]) -> Pairs:
    """Only within one collection: writers of two would be told apart by their language or their scanner."""
    member, source = unseen_by(pages), {page.writer: page.source for page in pages}
    groups = defaultdict[tuple[int, str], list[Gathered]](list)
    for each in gathered:
        groups[member[each.writer], source[each.writer]].append(each)
    firsts = np.cumsum([0, *map(len, groups.values())]).tolist()
    return Pairs.joined([Collection(own, first).pairs() for own, first in zip(groups.values(), firsts, strict=False)])


def fit(pairs: Pairs) -> None:
    calibration = Calibration(NAME, VERSION, model_version(), fit_curves(pairs, POPULATIONS))
    CALIBRATION.write_bytes(msgspec.json.encode(calibration) + b"\n")
    held_out = held_out_log10_lrs(pairs)
    for number, media in enumerate(MEDIA):
        own = pairs.media == number
        print(f"{media}: Cllr {cllr(held_out[own], pairs.same[own]):.3f} over whole pages, excerpts and variations")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    pages = train_pages(parser.parse_args().corpus)
    fit(pairs_of(pages, list(gather(varied, unseen_writers(pages)))))


if __name__ == "__main__":
    main()
