"""The distance between two documents' feature vectors (after Breci et al., equation 1)."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from appliance.analysis.measures import OWN_UNITS, Length, summary, unit_of
from appliance.analysis.occurrences import FEWEST_LETTERS
from appliance.analysis.results import Analysis, Comparison, Difference, Measure, StyleLabel
from models import MEASURE_SPREADS

NOT_EVIDENCE = (
    "The distance describes how the measures differ: about 1 is usual between two pages by one writer at one sitting. "
    "It is not a probability and does not identify a writer."
)
UNKNOWN_SCALE = "A scale is unknown, so sizes are compared as multiples of each page's middle zone."
UNLIKE_MEDIA = "Paper is compared with tablet ink, so sizes are compared as multiples of each page's middle zone."
UNLIKE_STYLES = "One is flagged cursive and the other print: examiners compare like with like."
NO_WRITING = "No handwriting was found in one of the documents, so there is nothing to compare."

MADE_BY_PEN_OR_CROP = frozenset({"stroke_width", "left_margin", "right_margin", "top_margin"})
# As multiples of the middle zone, these are 1 or repeat the ratios.
ZONES = frozenset({"upper_zone", "middle_zone", "lower_zone"})
# A page tells less about a spread than about a mean.
SD_WEIGHT = 0.2
# In spreads. However far one measure differs, it cannot swamp the rest.
GREATEST_DIFFERENCE = 4.0


@dataclass(frozen=True)
class FeatureVector:
    """A document's pages pooled. `in_mm` is None unless every page with writing has a scale."""

    in_mm: dict[str, Measure] | None
    in_middle_zones: dict[str, Measure]
    media: frozenset[str]
    styles: frozenset[StyleLabel]


@dataclass(frozen=True)
class Spread:
    """How far a measure's mean, and its standard deviation, usually differ between two pages by one writer."""

    mean: float
    sd: float


@functools.cache
def shipped_spreads() -> dict[Length, dict[str, Spread]]:
    return msgspec.json.decode(MEASURE_SPREADS.read_bytes(), type=dict[Length, dict[str, Spread]])


def feature_vector(pages: Sequence[Analysis]) -> FeatureVector:
    written = [page for page in pages if page.measures]
    relative = _pooled([(page, page.measures["middle_zone"].mean) for page in written], "middle zones")
    return FeatureVector(
        _pooled([(page, 1) for page in written], "mm") if all(page.px_per_mm for page in written) else None,
        {name: measure for name, measure in relative.items() if name not in MADE_BY_PEN_OR_CROP | ZONES},
        frozenset(page.medium for page in written),
        frozenset(page.style.label for page in written) - {"undetermined"},
    )


def _pooled(pages: Sequence[tuple[Analysis, float]], length: Length) -> dict[str, Measure]:
    """Each page comes with what its lengths are to be divided by."""
    values: dict[str, list[float]] = {}
    for page, divisor in pages:
        for name, measure in page.measures.items():
            by = 1 if name in OWN_UNITS else divisor
            values.setdefault(name, []).extend(sample.value / by for sample in measure.samples)
    return {name: summary(own, unit_of(name, length)) for name, own in values.items()}


def compare(a: FeatureVector, b: FeatureVector) -> Comparison:
    """The root mean square of the scaled differences, over the measures that both documents have."""
    notes, one_medium = [NOT_EVIDENCE], len(a.media | b.media) <= 1
    length: Length
    if a.in_mm is None or b.in_mm is None or not one_medium:
        length, first, second = "middle zones", a.in_middle_zones, b.in_middle_zones
        notes.append(UNKNOWN_SCALE if one_medium else UNLIKE_MEDIA)
    else:
        length, first, second = "mm", a.in_mm, b.in_mm
    if {a.styles, b.styles} == {frozenset({"cursive"}), frozenset({"print"})}:
        notes.append(UNLIKE_STYLES)
    names, spreads = list(first | second), shipped_spreads()[length]
    squares = [_square(name, first.get(name), second.get(name), spreads) for name in names]
    counted = sum(square is not None for square in squares)
    differences = tuple(
        Difference(name, first.get(name), second.get(name), square and round(square / counted, 8))
        for name, square in zip(names, squares, strict=True)
    )
    if not counted:
        return Comparison(None, None, None, NO_WRITING, length, differences)
    distance = round(math.sqrt(math.fsum(difference.squared or 0 for difference in differences)), 4)
    return Comparison(distance, 0 - distance, None, " ".join(notes), length, differences)


def _square(name: str, a: Measure | None, b: Measure | None, spreads: dict[str, Spread]) -> float | None:
    kind, of, _ = name.partition("_of_")
    if a is None or b is None or (of and min(a.count, b.count) < FEWEST_LETTERS):
        return None
    spread = spreads.get(name) or spreads[kind]
    mean = min(abs(a.mean - b.mean) / spread.mean, GREATEST_DIFFERENCE) ** 2
    if a.sd is None or b.sd is None:
        return mean
    return (1 - SD_WEIGHT) * mean + SD_WEIGHT * min(abs(a.sd - b.sd) / spread.sd, GREATEST_DIFFERENCE) ** 2
