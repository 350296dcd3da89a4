"""What a comparison rests on. It is stored with the run, so its JSON is part of the store format."""

from dataclasses import dataclass

from inkstand.casework.items import Placed


@dataclass(frozen=True)
class Basis:
    """`left_out` are the known writer's documents that could not be read. `references` keeps the population."""

    questioned: Placed
    known: tuple[Placed, ...]
    models: str
    calibration: str
    left_out: tuple[int, ...] = ()
