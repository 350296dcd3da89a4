"""The feature vector: the mean and standard deviation of each kind of measure (Breci et al., section 3.4)."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from appliance.analysis.results import Line, Match, Measure, Unit


def samples_px(lines: Sequence[Line], matches: Sequence[Match]) -> dict[str, list[float]]:
    samples = defaultdict[str, list[float]](list)
    for line in lines:
        samples["upper_zone"].append(line.zones.upper)
        samples["middle_zone"].append(line.zones.middle)
        samples["lower_zone"].append(line.zones.lower)
    for gap in (gap for line in lines for gap in line.gaps_px):
        samples["word_gap"].append(gap)
    for match in sorted(matches, key=lambda match: match.letter):
        samples[f"height_of_{match.letter}"].append(match.box.h)
        samples[f"width_of_{match.letter}"].append(match.box.w)
    return dict(samples)


def summarise(pages: Iterable[tuple[Mapping[str, Sequence[float]], float]], unit: Unit) -> dict[str, Measure]:
    """Pools the samples of several pages, each given with its pixels per unit."""
    pooled = defaultdict[str, list[float]](list)
    for samples, px_per_unit in pages:
        for name, values in samples.items():
            pooled[name] += [value / px_per_unit for value in values]
    return {name: _measure(values, unit) for name, values in pooled.items()}


def _measure(values: list[float], unit: Unit) -> Measure:
    sd = round(float(np.std(values, ddof=1)), 4) if len(values) > 1 else None
    return Measure(round(float(np.mean(values)), 4), sd, len(values), unit)
