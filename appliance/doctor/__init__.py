"""Checks that the appliance is fit for casework, for `inkstand doctor` and the status page."""

from dataclasses import dataclass
from typing import Literal

MODELS, SELF_TEST = "models", "self-test"


@dataclass(frozen=True)
class Finding:
    """A `warning` leaves the results sound."""

    check: str
    state: Literal["ok", "warning", "fault"]
    detail: str
