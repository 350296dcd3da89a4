"""Fits a lab's own calibration, and sets it against the shipped one on the lab's writers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from inkstand.analysis.evidence.calibration import Calibration, shipped_calibration
from inkstand.analysis.results import PairKind
from inkstand.analysis.writer.cohort import shipped_cohort
from inkstand.drivers.errors import RefusalError
from inkstand.models import model_version
from inkstand.validation.figures import cllr
from inkstand.validation.fitting import FEWEST_WRITERS, fit_curves, held_out_log10_lrs
from inkstand.validation.gathering import Gathered
from inkstand.validation.pairs import KINDS, Collection

TOO_FEW = f"A calibration needs {FEWEST_WRITERS} writers or more with two usable documents each, on one medium."


@dataclass(frozen=True)
class Check:
    """Cllr on the same pairs: of curves fitted without those pairs' writers, and of the shipped calibration."""

    population: str
    stand_in: bool
    log10_bounds: tuple[float, float]
    held_out_cllr: float | None
    shipped_cllr: float | None


def require_enough(documents_by_writer: Iterable[int]) -> None:
    if sum(documents > 1 for documents in documents_by_writer) < FEWEST_WRITERS:
        raise RefusalError(TOO_FEW)


def calibrate(gathered: Sequence[Gathered], name: str, population: str) -> tuple[Calibration, dict[PairKind, Check]]:
    require_enough(len({sample.files for sample in each.samples}) for each in gathered)
    pairs = Collection(gathered).pairs(shipped_cohort())
    if not (curves := fit_curves(pairs, dict.fromkeys(KINDS, population))):
        raise RefusalError(f"{TOO_FEW} If there are, the scores do not tell these writers apart: check the labels.")
    held_out, checks = held_out_log10_lrs(pairs), {}
    for kind, curve in curves.items():
        rows = ~np.isnan(held_out) & (pairs.kind == KINDS.index(kind)) & (curve.stand_in | ~pairs.stand_in)
        own, shipped = (
            round(cllr(log10_lrs, pairs.same[rows]), 4) if len(set(pairs.same[rows])) == 2 else None
            for log10_lrs in (held_out[rows], pairs[rows].log10_lrs(shipped_calibration().curves))
        )
        checks[kind] = Check(curve.population, curve.stand_in, curve.log10_bounds, own, shipped)
    return Calibration(name, 1, model_version(), curves), checks
