"""The Euclidean distance between two documents' feature vectors (Breci et al., equation 1)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from appliance.analysis.measures import samples_px, summarise
from appliance.analysis.results import Analysis, Comparison, Difference, Measure, StyleLabel, Unit

NOT_EVIDENCE = "The distance describes how the measures differ. It is not a probability and does not identify a writer."
UNKNOWN_SCALE = "A scale is unknown, so sizes are compared as multiples of each page's middle zone."
UNLIKE_STYLES = "One is flagged cursive and the other print: examiners compare like with like."
NO_WRITING = "No handwriting was found in one of the documents, so there is nothing to compare."


@dataclass(frozen=True)
class FeatureVector:
    """A document's pages pooled. `in_mm` is None unless every page with writing has a scale."""

    in_mm: dict[str, Measure] | None
    in_middle_zones: dict[str, Measure]
    styles: frozenset[StyleLabel]


def feature_vector(pages: Sequence[Analysis]) -> FeatureVector:
    written = [(page, samples_px(page.lines, page.matches)) for page in pages if page.lines]
    scaled = [(samples, page.px_per_mm) for page, samples in written if page.px_per_mm]
    return FeatureVector(
        summarise(scaled, "mm") if len(scaled) == len(written) else None,
        summarise([(samples, fmean(samples["middle_zone"])) for _, samples in written], "middle zones"),
        frozenset(page.style.label for page in pages) - {"undetermined"},
    )


def compare(a: FeatureVector, b: FeatureVector) -> Comparison:
    """Only what both documents have enters the distance."""
    notes = [NOT_EVIDENCE]
    unit: Unit
    if a.in_mm is None or b.in_mm is None:
        unit, first, second = "middle zones", a.in_middle_zones, b.in_middle_zones
        notes.append(UNKNOWN_SCALE)
    else:
        unit, first, second = "mm", a.in_mm, b.in_mm
    if a.styles and b.styles and a.styles.isdisjoint(b.styles):
        notes.append(UNLIKE_STYLES)
    differences = tuple(_difference(name, first.get(name), second.get(name)) for name in first | second)
    if not first or not second:
        return Comparison(None, None, None, NO_WRITING, unit, differences)
    distance = round(math.sqrt(math.fsum(difference.squared or 0 for difference in differences)), 4)
    return Comparison(distance, 0 - distance, None, " ".join(notes), unit, differences)


def _difference(name: str, a: Measure | None, b: Measure | None) -> Difference:
    if a is None or b is None:
        return Difference(name, a, b, None)
    spread = 0 if a.sd is None or b.sd is None else a.sd - b.sd
    return Difference(name, a, b, round((a.mean - b.mean) ** 2 + spread**2, 8))
