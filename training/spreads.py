"""Fits how far each measure differs between pages by one writer."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations
from multiprocessing import Pool

import msgspec
import numpy as np

from inkstand.analysis.evidence.distance import FeatureVector, Spread, are_comparable, feature_vector
from inkstand.analysis.measures.samples import OWN_UNITS
from inkstand.analysis.pipeline import analyse
from inkstand.analysis.results import Measure
from inkstand.models import MEASURE_SPREADS
from training.corpus import CorpusPage
from training.staging import Figures, Staging

# Those in the Latin script whose writers have several pages, and whose labels are sure.
SPREAD_SETS = "copiste", "csafe", "iam", "ondb"
# The corpus has no pressure, so this one is set by judgement.
PRESSURE = Spread(0.05, 0.03)
# No writer counts for more than one with four pages.
MOST_PAIRS = 6


def vector_of(page: CorpusPage) -> FeatureVector:
    return feature_vector([analyse(page.read())])


def fit(writers: Iterable[list[dict[str, Measure]]]) -> dict[str, Spread]:
    """`height` and `width` pool the letters, for a marked character that has no spread of its own."""
    means, sds = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    for a, b in (pair for pages in writers for pair in list(combinations(pages, 2))[:MOST_PAIRS]):
        for name in a.keys() & b.keys():
            if not are_comparable(name, a[name], b[name]):
                continue
            for kind in {name, name.partition("_of_")[0]}:
                means[kind].append(a[name].mean - b[name].mean)
                if (first := a[name].sd) is not None and (second := b[name].sd) is not None:
                    sds[kind].append(first - second)
    spreads = {name: Spread(_usual(means[name]), _usual(sds[name] or means[name])) for name in sorted(means)}
    return spreads | {"relative_pressure": PRESSURE}


def _usual(differences: list[float]) -> float:
    """The standard deviation if they are Gaussian, and less swayed than it by a page that was misread."""
    return float(f"{np.mean(np.abs(differences)) * np.sqrt(np.pi / 2):.3g}")


def rebuild(staging: Staging) -> Figures:
    pages = [page for page in staging.pages() if page.source in SPREAD_SETS]
    writers = defaultdict[tuple[str, str], list[FeatureVector]](list)
    with Pool() as pool:
        for page, vector in zip(pages, pool.map(vector_of, pages), strict=True):
            writers[page.source, page.writer].append(vector)
    in_mm = [[vector.in_mm for vector in own if vector.in_mm] for own in writers.values()]
    relative = fit([vector.in_middle_zones for vector in own] for own in writers.values())
    # No pen strokes in the corpus have a scale, so what only they measure is scaled by the usual middle zone.
    middle_mm = float(np.median([page["middle_zone"].mean for own in in_mm for page in own]))
    speed = relative["pen_speed"]
    speed = replace(speed, mean=round(speed.mean * middle_mm, 2), sd=round(speed.sd * middle_mm, 2))
    absolute = {name: relative[name] for name in OWN_UNITS} | {"pen_speed": speed} | fit(in_mm)
    encoded = msgspec.json.encode({"mm": absolute, "middle zones": relative})
    MEASURE_SPREADS.write_bytes(msgspec.json.format(encoded, indent=0).replace(b"}, ", b"},\n") + b"\n")
    return {}
