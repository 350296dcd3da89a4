"""Which samples of a stroke log were taken with the pen on the surface."""

import re
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inkstand.drivers.errors import UnreadableFileError
from inkstand.drivers.formats.log_columns import Role
from inkstand.drivers.page import Points

Flags: TypeAlias = NDArray[np.bool_]

EVENT = "(?:pointer|mouse|touch|pen|stylus|action|is|in|on)?"
MEANINGS = {
    "yes": r"1(\.0*|,0*)?|true|yes|y|t|wahr|vrai|on",
    "no": r"0(\.0*|,0*)?|false|no|n|f|falsch|faux|off|",
    "down": f"{EVENT}(down|d|start|began|begin|press|pressed|contact|touch|surface|paper|draw|drawing|writing)",
    "up": f"{EVENT}(up|u|end|ended|release|released|lift|cancel|cancelled)",
    "move": f"{EVENT}(move|moved|m|drag|stationary|rawupdate)",
    "hover": f"{EVENT}(hover.*|air|enter|over|leave|out|proximity|range)",
}
# Of the `buttons` of a browser's pointer event.
TIP, ERASER_END = 1, 32


def pen_contact(words: Mapping[Role, NDArray[np.object_]], pressure: Points, positions: Points) -> tuple[Flags, Flags]:
    """Whether each sample is down, and whether it starts a stroke though the one before was down too."""
    pressed = pressure != 0 if (pressure > 0).any() else np.ones(len(pressure), bool)
    starts, unknown = np.zeros(len(pressure), bool), None
    for role in ("down", "buttons", "up", "last", "state"):
        if role not in words or len(values := set(words[role])) < 2:
            continue
        if role == "buttons" and all(value.isascii() and value.isdigit() and len(value) < 4 for value in values):
            if ((buttons := words[role].astype(int)) & ERASER_END).any():
                raise UnreadableFileError("The stroke log has an eraser of unknown width. Export it as SVG or PDF.")
            return buttons & TIP > 0, starts
        meanings = {value: _meaning(value) for value in values}
        if odd := [value for value, meaning in meanings.items() if meaning is None]:
            unknown = min(odd)
            continue
        said = np.array([meanings[value] for value in words[role]])
        if np.isin(said, ("down", "up", "move", "hover")).any():
            return _from_events(said)
        flag = said == "yes"
        if role == "last" or (role == "up" and _ends_strokes(flag, positions)):
            return pressed if role == "last" else ~starts, np.roll(flag, 1)
        # A column called `state` may count either way; the pressure shows which.
        inverted = role == "up" or (role == "state" and not pressed.all() and np.mean(flag == pressed) < 0.5)
        return flag != inverted, starts
    if unknown is not None and pressed.all() and "stroke" not in words:
        raise UnreadableFileError(f"The pen's state {unknown[:20]!r} is not understood. Use 1 for down and 0 for up.")
    return pressed, starts


def _meaning(value: str) -> str | None:
    plain = re.sub(r"[\s_-]", "", value[:40]) if value[:1].isalpha() else value
    return next((meaning for meaning, pattern in MEANINGS.items() if re.fullmatch(pattern, plain)), None)


def _from_events(said: NDArray[np.str_]) -> tuple[Flags, Flags]:
    """With no moves, each word is a state. With them, the event that lifts the pen is a stroke's last point."""
    moves = np.isin(said, ("move", "no"))
    if not moves.any():
        return said == "down", moves
    down = said[np.maximum.accumulate(np.where(moves, 0, np.arange(len(said))))] == "down"
    if not (said == "down").any():
        down = said == "move"
    return down | ((said == "up") & np.r_[False, down[:-1]]), said == "down"


def _ends_strokes(flag: Flags, positions: Points) -> bool:
    """Some logs flag a stroke's last point as `up`. Those flags stand alone, close to the point before."""
    rows = np.flatnonzero(flag[1:-1]) + 1
    before, after = (np.hypot(*(positions[rows + side] - positions[rows]).T) for side in (-1, 1))
    return bool(len(rows) and np.mean(flag[rows - 1]) < 0.25 and np.median(before) < np.median(after) / 2)
