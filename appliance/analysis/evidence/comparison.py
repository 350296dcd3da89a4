"""Questioned writing against known: the likelihood ratio, or why there is none, and what explains it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inkstand.analysis.evidence.calibration import Reporting
from inkstand.analysis.evidence.declining import about, pair_declines, side_decline
from inkstand.analysis.evidence.distance import FeatureVector, distance_between, feature_vector
from inkstand.analysis.evidence.specimen import Specimen, media_of
from inkstand.analysis.geometry import Floats
from inkstand.analysis.results import Analysis, Comparison, Decline, Evidence, Place, Side
from inkstand.analysis.writer.lda import part_lengths
from inkstand.analysis.writer.profile import word_vectors
from inkstand.analysis.writer.score import EVERY_MEMBER, LineVectors, Members

SAME_WRITER = "The writer of the known writing also wrote the questioned writing."
DIFFERENT_WRITERS = "Someone else from the reference population wrote the questioned writing."
NOT_COVERED = "Disguise, simulation and change over the years are not covered."
STAND_IN = (
    "No writer in the calibration wrote on both paper and tablet, so this ratio is bounded more tightly "
    "until the lab calibrates on pairs of its own."
)
BOUNDED = "The ratio is held to the bound that the calibration supports for such writing."
CAPITALS = "The models have seen few writers of block capitals, so these can give only slight support to one writer."
OVERRULED = "An examiner has overruled a style flag, which bears on whether a ratio is given."
PLACES_EACH_WAY = 5


@dataclass(frozen=True, eq=False)
class Pool:
    """The pages of one side. What is worked out for it serves in every pair."""

    pages: Sequence[Analysis]
    members: Members = EVERY_MEMBER

    @cached_property
    def lines(self) -> LineVectors:
        return LineVectors.of(self.pages, self.members)

    @cached_property
    def specimen(self) -> Specimen:
        return Specimen.of(self.pages, self.lines)

    @cached_property
    def decline(self) -> Decline | None:
        return side_decline(self.specimen, self.pages, self.lines)

    @cached_property
    def features(self) -> FeatureVector:
        return feature_vector(self.pages)

    @cached_property
    def _words(self) -> tuple[list[Place], Floats]:
        """Each word's place, and its part of the hand's direction."""
        places = [
            Place("a", number, box)
            for number, page in enumerate(self.pages, 1)
            for line in page.lines
            for box in line.words or [line.box]
        ]
        vectors = np.concatenate([word_vectors(line)[:, self.members] for page in self.pages for line in page.profile])
        parts = vectors / (part_lengths(vectors.sum(axis=0)) * vectors.shape[1] ** 0.5)
        return places, parts.reshape(len(parts), -1)

    def weightiest(self, side: Side, other: "Pool") -> list[Place]:
        """The words that add most to the likeness with the other side, then those that take most from it."""
        places, parts = self._words
        weights = parts @ other.specimen.hand.directions[0]
        order = np.argsort(-weights).tolist()
        chosen = [word for word in order[:PLACES_EACH_WAY] if weights[word] > 0]
        chosen += [word for word in order[::-1][:PLACES_EACH_WAY] if weights[word] < 0]
        return [replace(places[word], side=side, weight=round(float(weights[word]), 4)) for word in chosen]


def compare(questioned: Pool, known: Pool, reporting: Reporting) -> Comparison:
    a, b = questioned.specimen, known.specimen
    measured = distance_between(questioned.features, known.features)
    sides: tuple[tuple[Side, Pool], ...] = ("a", questioned), ("b", known)
    declined = (*(about(side, pool.decline) for side, pool in sides if pool.decline), *pair_declines(a, b))
    score = a.score(b) if a.media and b.media else None
    if declined or score is None:
        log10_lr, evidence, places, notes = None, None, [], [decline.reason for decline in declined]
    else:
        log10_lr, evidence, notes = _weighed(a, b, score, reporting)
        places = questioned.weightiest("a", known) + known.weightiest("b", questioned)
    if any(page.style.overruled for _, pool in sides for page in pool.pages):
        notes.append(OVERRULED)
    note = " ".join([*notes, NOT_COVERED, *measured.notes])
    return Comparison(
        measured.distance, score, log10_lr, note, measured.unit, measured.differences, evidence, declined, tuple(places)
    )


def _weighed(a: Specimen, b: Specimen, score: float, reporting: Reporting) -> tuple[float, Evidence, list[str]]:
    media, letters = media_of(a.media | b.media), (a.letters, b.letters)
    calibration = reporting.calibration_for(media)
    curve, capitals = calibration.curves[media], "capitals" in (a.case, b.case)
    log10_lr, bounds = curve.log10_lr(score, letters, capitals), curve.bounds(letters, capitals)
    evidence = Evidence(
        verbal=reporting.verbal(log10_lr),
        same_writer=SAME_WRITER,
        different_writers=DIFFERENT_WRITERS,
        population=curve.population,
        calibration=calibration.title,
        media=media,
        letters=letters,
        log10_bounds=bounds,
        bounded=log10_lr in bounds,
        reference_scores=curve.reference_scores(letters),
    )
    applies = {BOUNDED: evidence.bounded, STAND_IN: curve.stand_in, CAPITALS: capitals}
    return log10_lr, evidence, [note for note in applies if applies[note]]
