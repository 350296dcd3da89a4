"""The feature vector: the mean and standard deviation of each kind of measure (Breci et al., section 3.4)."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

from inkstand.analysis.results import Box, Measure, Sample, TracedMeasure, Unit

# Lengths are in pixels, and speeds in pixels a second.
Taken: TypeAlias = tuple[str, float, Box]
Length: TypeAlias = Literal["mm", "px", "middle zones"]

SPEED_UNITS: dict[Length, Unit] = {"mm": "mm/s", "px": "px/s", "middle zones": "middle zones/s"}
OWN_UNITS: dict[str, Unit] = {
    "upper_ratio": "ratio",
    "lower_ratio": "ratio",
    "slant": "degrees",
    "pen_lifts": "per word",
    "relative_pressure": "ratio",
}


def unit_of(name: str, length: Length) -> Unit:
    return OWN_UNITS.get(name) or (SPEED_UNITS[length] if name == "pen_speed" else length)


def traced_measures(taken: Iterable[Taken], px_per_mm: float | None) -> dict[str, TracedMeasure]:
    samples: dict[str, list[Sample]] = {}
    for name, value, box in taken:
        scale = 1 if name in OWN_UNITS else px_per_mm or 1
        samples.setdefault(name, []).append(Sample(round(float(value) / scale, 3), box))
    summaries = {
        name: summary([sample.value for sample in own], unit_of(name, "mm" if px_per_mm else "px"))
        for name, own in samples.items()
    }
    return {name: TracedMeasure(**vars(measure), samples=tuple(samples[name])) for name, measure in summaries.items()}


def summary(values: Sequence[float], unit: Unit) -> Measure:
    mean = math.fsum(values) / len(values)
    squares = math.fsum((value - mean) ** 2 for value in values)
    sd = round(math.sqrt(squares / (len(values) - 1)), 4) if len(values) > 1 else None
    return Measure(round(mean, 4), sd, len(values), unit)
