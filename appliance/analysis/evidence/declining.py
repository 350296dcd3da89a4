"""The reasons to give no likelihood ratio."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, compress

from inkstand.analysis.evidence.calibration import shipped_calibration
from inkstand.analysis.evidence.copies import InkPatterns
from inkstand.analysis.evidence.multiple_writers import second_hand
from inkstand.analysis.evidence.specimen import Specimen, media_of
from inkstand.analysis.evidence.unlike_styles import are_unlike
from inkstand.analysis.results import Analysis, Decline, Place, Side
from inkstand.analysis.writer.score import LineVectors

FEWEST_WORDS, FEWEST_LETTERS, FEWEST_DIFFERENT_LETTERS = 4, 16, 8
# Train pages lie within all three. Random scrawls fail one or both of the first two, and squashed pictures the third.
LEAST_SURE_SHARE, LEAST_SURE_PER_WORD, STRANGEST = 0.5, 1.3, 2.2
SIDES: dict[Side, str] = {"a": "The questioned writing", "b": "The known writing"}


def unfit(specimen: Specimen) -> Decline | None:
    """Reasons that hold of one side alone lack their subject; `about` adds it."""
    if not specimen.words:
        return Decline("too little writing", "is missing: no handwriting was found.")
    if specimen.words < FEWEST_WORDS or specimen.letters < FEWEST_LETTERS:
        return Decline(
            "too little writing", f"is too short: it needs {FEWEST_WORDS} words and {FEWEST_LETTERS} letters."
        )
    if len(specimen.read) < max(LEAST_SURE_SHARE * specimen.letters, LEAST_SURE_PER_WORD * specimen.words):
        return Decline(
            "unlike the reference", "mostly does not read as Latin letters, and all the reference data does."
        )
    if len(set(specimen.read)) < FEWEST_DIFFERENT_LETTERS:
        return Decline(
            "too little writing", f"is too repetitive: it needs {FEWEST_DIFFERENT_LETTERS} different letters."
        )
    if specimen.strangeness > STRANGEST:
        return Decline("unlike the reference", "is far from any in the reference data.")
    return None


def side_decline(specimen: Specimen, pages: Sequence[Analysis], lines: LineVectors) -> Decline | None:
    if decline := unfit(specimen):
        return decline
    for first, second in combinations([InkPatterns.of([page], number) for number, page in enumerate(pages, 1)], 2):
        if any(shared := first.shared_with(second)):
            return Decline("same ink", "holds the same page twice. Leave one out.", (*shared[0], *shared[1]))
    # Under the shipped calibration, so that a document is declined in every lab or in none.
    if (lesser := second_hand(lines, shipped_calibration().curves[media_of(specimen.media)])).any():
        places = (Place("a", number, line.box) for number, page in enumerate(pages, 1) for line in page.lines)
        reason = "seems to hold more than one hand, or unlike styles of one. Compare each part on its own."
        return Decline("several hands", reason, tuple(compress(places, lesser)))
    return None


def about(side: Side, decline: Decline) -> Decline:
    return Decline(decline.kind, f"{SIDES[side]} {decline.reason}", _on(side, decline.places))


def pair_declines(a: Specimen, b: Specimen) -> Iterator[Decline]:
    if any(shared := a.ink_patterns.shared_with(b.ink_patterns)):
        reason = "Both sides hold the very same writing, as a second scan, a copy or a tracing does."
        yield Decline("same ink", reason, (*shared[0], *_on("b", shared[1])))
    yield from unlike(a, b)


def unlike(a: Specimen, b: Specimen) -> Iterator[Decline]:
    if are_unlike(a.style, b.style):
        yield Decline(
            "unlike styles", "One side is cursive and the other print. Obtain known writing in the same style."
        )
    if {a.case, b.case} == {"capitals", "lower case"}:
        reason = "One side is in block capitals and the other in lower case. Obtain known writing in the same case."
        yield Decline("unlike case", reason)


def _on(side: Side, places: Iterable[Place]) -> tuple[Place, ...]:
    return tuple(replace(place, side=side) for place in places)
