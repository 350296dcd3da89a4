"""Cursive writing is not compared with hand print. The comparison and a case's table both ask here."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from inkstand.analysis.results import Style

ClearStyle: TypeAlias = Literal["cursive", "print"]

# The flag's commonest error is to call running hand print `print`.
CLEARLY_PRINT = 0.7


def clear_style(pages: Iterable[Style]) -> ClearStyle | None:
    """The style that every flagged page of a side clearly has, if there is one."""
    flagged = [style for style in pages if style.label != "undetermined"]
    if not flagged:
        return None
    if all(style.label == "cursive" for style in flagged):
        return "cursive"
    return "print" if all(map(_is_clearly_print, flagged)) else None


def are_unlike(a: ClearStyle | None, b: ClearStyle | None) -> bool:
    return {a, b} == {"cursive", "print"}


def _is_clearly_print(style: Style) -> bool:
    is_examiners = style.overruled is not None
    return style.label == "print" and (is_examiners or (style.p_print or 0) >= CLEARLY_PRINT)
