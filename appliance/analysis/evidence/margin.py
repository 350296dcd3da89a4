"""How much of a score may come from something other than one hand. Only the rest can support the same writer.

People who learnt one copybook, or write one language, look alike to networks that have not met them.
"""

from collections.abc import Sequence

import numpy as np

from inkstand.analysis.evidence.specimen import Specimen
from inkstand.analysis.geometry import Floats
from inkstand.analysis.writer.score import Hands

# These four were chosen by leaving whole collections out. A hand whose own people are in the cohort is about this
# common, and the more so the less familiar it is.
USUAL_COMMONNESS, MORE_IF_UNFAMILIAR = 0.39, 0.6
SHORTFALL_GAIN = 1.5
# Greek is this unfamiliar whoever writes it, since it is read as if it were Latin.
UNFAMILIARITY_OF_GREEK = 0.12
# One wording raises strangers' scores by about this much.
WORDING_GAIN = 0.1
# A faint or skipping pen lowers a true writer's score by about this much.
FAINT_GAIN = 0.1


def pair_unfamiliarity(a: Floats | float, b: Floats | float) -> Floats:
    """Two hands can share an unfamiliar population only if both are unfamiliar, so the lesser counts."""
    return np.asarray(np.minimum(a, b))


def shortfalls_of(specimens: Sequence[Specimen], hands: Hands) -> Floats:
    """How much commoner each hand would seem if the cohort held its own people. Below 0 where it does."""
    unfamiliarity = [each.unfamiliarity - UNFAMILIARITY_OF_GREEK * ("Greek" in each.scripts) for each in specimens]
    return np.asarray(USUAL_COMMONNESS + MORE_IF_UNFAMILIAR * np.array(unfamiliarity) - hands.commonness)


def margin_of(shortfalls: Floats, faintness: Floats, shared_wording: Floats | float) -> Floats:
    """The first two are by side. Faint ink seems unfamiliar whoever wrote it, so the clearer side counts more."""
    shortfall = np.average(shortfalls, axis=0, weights=1.01 - faintness)
    return np.asarray(SHORTFALL_GAIN * np.maximum(shortfall, 0) + WORDING_GAIN * shared_wording)


def allowance_of(faintness_a: Floats | float, faintness_b: Floats | float) -> Floats:
    return np.asarray(FAINT_GAIN * np.maximum(faintness_a, faintness_b))
