"""Fits the shipped calibration, scoring each writer by the one member that has never seen them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from inkstand.analysis.evidence.calibration import Calibration
from inkstand.analysis.geometry import Indices
from inkstand.analysis.results import Media
from inkstand.drivers.errors import RefusalError
from inkstand.models import CALIBRATION, model_version
from inkstand.validation.figures import cllr
from inkstand.validation.fitting import fit_curves, held_out_log10_lrs
from inkstand.validation.gathering import Gathered, Writer, gather, varied
from inkstand.validation.pairs import MEDIA, Collection, Pairs
from training.corpus import CorpusPage
from training.staging import Figures, Staging
from training.writers.examples import unseen_by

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


def pairs_of(pages: Sequence[CorpusPage]) -> tuple[Pairs, Indices]:
    """The pairs, and the member that scored each writer.

    Only within one collection: writers of two would be told apart by their language or their scanner.
    """
    member, source = unseen_by(pages), {page.writer: page.source for page in pages}
    groups = defaultdict[tuple[int, str], list[Gathered]](list)
    for each in gather(varied, unseen_writers(pages)):
        if each.samples:
            groups[member[each.writer], source[each.writer]].append(each)
    parts, members = [], list[int]()
    for (number, _), writers in groups.items():
        parts.append(Collection(writers, first_writer=len(members)).pairs())
        members += [number] * len(writers)
    return Pairs.joined(parts), np.array(members)


def rebuild(staging: Staging) -> Figures:
    pages, fewest_writers = staging.pages(), staging.recipe.fewest_calibration_writers
    pairs, members = staging.once("calibration pairs", lambda: pairs_of(pages))
    curves = fit_curves(pairs, POPULATIONS, fewest_writers)
    if missing := [media for media in MEDIA if media not in curves]:
        raise RefusalError(f"The scores do not tell the writers apart, or too few are legible: {', '.join(missing)}.")
    CALIBRATION.write_bytes(msgspec.json.encode(Calibration(NAME, VERSION, model_version(), curves)) + b"\n")
    held_out = held_out_log10_lrs(pairs, members, fewest_writers)
    of_media = {media: pairs.media == number for number, media in enumerate(MEDIA)}
    return {f"Cllr, {media}": cllr(held_out[own], pairs.same[own]) for media, own in of_media.items()}
