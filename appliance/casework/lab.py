"""A lab's own ways of working, from the settings."""

from typing import Annotated

import msgspec
from msgspec import Meta


class LabSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(max_length=200)] = ""
    notes_before_results: bool = False
    idle_minutes: Annotated[float, Meta(gt=0, le=720)] = 30.0
