"""The distance of Breci et al. as they give it (equation 1), so that their experiment can be repeated."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from inkstand.analysis.evidence.distance import ZONES
from inkstand.analysis.measures.samples import summary
from inkstand.analysis.results import Analysis


@dataclass(frozen=True)
class BreciVector:
    """The mean and standard deviation of each of the paper's measures, in pixels, which are its unit."""

    values_px: dict[str, tuple[float, float]]

    @classmethod
    def of(cls, pages: Sequence[Analysis]) -> "BreciVector":
        samples_px = defaultdict[str, list[float]](list)
        for page in pages:
            for name, measure in page.measures.items():
                if name in ZONES or name == "word_gap" or "_of_" in name:
                    samples_px[name] += [sample.value * (page.px_per_mm or 1) for sample in measure.samples]
        pooled = {name: summary(values, "px") for name, values in samples_px.items()}
        return cls({name: (measure.mean, measure.sd or 0) for name, measure in pooled.items()})

    def distance_to(self, other: "BreciVector") -> float | None:
        """Euclidean and unweighted, over the measures that both have."""
        if not (shared := sorted(self.values_px.keys() & other.values_px.keys())):
            return None
        mine, theirs = ([value for name in shared for value in side.values_px[name]] for side in (self, other))
        return round(math.dist(mine, theirs), 2)
