"""From a score to a likelihood ratio, and from that to words."""

import functools
import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import msgspec

from inkstand.analysis.results import Media, ReferenceScores
from inkstand.models import CALIBRATION

# Under this many letters on either side, the bounds close in: no line may count for as much as a page.
FULL_LETTERS = 100
# Four train writers use block capitals, and two of them score as one writer would.
HIGHEST_FOR_CAPITALS = 0.7
# Each band's words, and the ratio at which it starts.
USUAL_SCALE = {
    "weak": 2.0,
    "moderate": 10.0,
    "moderately strong": 100.0,
    "strong": 1e3,
    "very strong": 1e4,
    "extremely strong": 1e6,
}


def shortness(letters_a: float, letters_b: float) -> float:
    """A score's chance error grows in proportion to this."""
    return math.sqrt(1 / letters_a + 1 / letters_b)


@dataclass(frozen=True)
class Stratum:
    greatest_shortness: float
    scores: ReferenceScores


@dataclass(frozen=True)
class Curve:
    """For one kind of pair: log10 LR = slope * score + offset.

    `slopes` and `offsets` are those at the two ends of `shortness_range`; between them both run straight.
    `stand_in` is whether paper traced as strokes stood in for tablet ink.
    """

    population: str
    stand_in: bool
    shortness_range: tuple[float, float]
    slopes: tuple[Annotated[float, msgspec.Meta(gt=0)], Annotated[float, msgspec.Meta(gt=0)]]
    offsets: tuple[float, float]
    log10_bounds: tuple[Annotated[float, msgspec.Meta(le=0)], Annotated[float, msgspec.Meta(ge=0)]]
    strata: Annotated[tuple[Stratum, ...], msgspec.Meta(min_length=1)]

    def unbounded(self, score: float, letters: tuple[int, int]) -> float:
        least, most = self.shortness_range
        along = min(max((shortness(*letters) - least) / (most - least or 1), 0), 1)
        slope, offset = (long + along * (short - long) for long, short in (self.slopes, self.offsets))
        return slope * score + offset

    def bounds(self, letters: tuple[int, int], capitals: bool = False) -> tuple[float, float]:
        share = math.pow(min(*letters, FULL_LETTERS) / FULL_LETTERS, 0.25)
        lowest, highest = (round(share * bound, 2) for bound in self.log10_bounds)
        return lowest, min(highest, HIGHEST_FOR_CAPITALS) if capitals else highest

    def log10_lr(self, score: float, letters: tuple[int, int], capitals: bool = False) -> float:
        lowest, highest = self.bounds(letters, capitals)
        return min(max(round(self.unbounded(score, letters), 2), lowest), highest)

    def reference_scores(self, letters: tuple[int, int]) -> ReferenceScores:
        """Of pairs with about as much writing."""
        return next((s for s in self.strata if shortness(*letters) <= s.greatest_shortness), self.strata[-1]).scores


@dataclass(frozen=True)
class Calibration:
    name: str
    version: int
    model_version: str
    curves: dict[Media, Curve]

    @functools.cached_property
    def title(self) -> str:
        """With a hash, since a file can be edited and keep its name."""
        digest = hashlib.sha256(msgspec.json.encode(self, order="sorted")).hexdigest()[:8]
        return f"{self.name}, version {self.version} ({digest})"


@functools.cache
def shipped_calibration() -> Calibration:
    return msgspec.json.decode(CALIBRATION.read_bytes(), type=Calibration)


@dataclass(frozen=True)
class Reporting:
    """A lab's choices. The shipped calibration serves for any kind of pair that the lab's own leaves out."""

    own: Calibration | None = None
    scale: Mapping[str, float] | None = None

    def calibration_for(self, media: Media) -> Calibration:
        return self.own if self.own and media in self.own.curves else shipped_calibration()

    def verbal(self, log10_lr: float) -> str:
        reached = {least: words for words, least in (self.scale or USUAL_SCALE).items() if 10 ** abs(log10_lr) >= least}
        if not reached:
            return "The findings support neither proposition over the other."
        same, different = "the same writer", "different writers"
        favoured, other = (same, different) if log10_lr > 0 else (different, same)
        return f"The findings give {reached[max(reached)]} support to {favoured} rather than {other}."
