"""Finds the strokes in a JSON document by their shape."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from inkstand.drivers.errors import UnreadableFileError
from inkstand.drivers.formats.colours import css_colour
from inkstand.drivers.formats.log_columns import columns_of
from inkstand.drivers.limits import MAX_INK_NESTING, require_within
from inkstand.drivers.marks.mark import BLACK, Colour

# These hold x and y too, but no ink.
NOT_INK = re.compile(
    "meta|range|bound|box|grid|size|transform|matrix|view|margin|undo|redo|deleted|erased", re.IGNORECASE
)
# Only under these are bare pairs of numbers taken for points.
HOLDS_POINTS = re.compile("|.*(stroke|point|path|trace|line|ink|drawing|data|sample|coord|sign|page).*", re.IGNORECASE)
MOST_VALUES_IN_A_POINT = 8


@dataclass(frozen=True)
class Style:
    """What an object says of the strokes in it."""

    tool: str = ""
    colour: Colour = BLACK
    width: float = 0
    origin: tuple[float, float] = (0, 0)
    in_a_list: bool = False

    def within(self, holder: Mapping[str, Any]) -> "Style":
        said = {**style, **holder} if isinstance(style := holder.get("style"), dict) else holder

        def first(kind: type, *keys: str) -> Any:
            return next((said[key] for key in keys if isinstance(said.get(key), kind)), None)

        tool = " ".join(said[key] for key in ("tool", "pointerType", "type", "brush") if isinstance(said.get(key), str))
        if said.get("compositeOperation") == "destination-out" or said.get("isEraser") is True:
            tool = "eraser"
        css, opacity = first(str, "penColor", "color", "colour", "strokeColor"), first(float, "opacity")
        colour = css_colour(css) if css else self.colour
        # signature_pad's widths are radii.
        width = 2 * (first(float, "maxWidth") or 0) or first(float, "strokeWidth", "lineWidth", "width", "size")
        x, y = first(float, "x"), first(float, "y")
        return Style(
            f"{self.tool} {tool}"[-200:],
            colour._replace(opacity=opacity) if opacity and 0 < opacity < 1 else colour,
            width if width and "height" not in said else self.width,
            self.origin if x is None or y is None else (x, y),
            self.in_a_list,
        )


@dataclass(frozen=True)
class Table:
    """Columns with no names are numbered from "0"."""

    columns: Mapping[str, Sequence[Any]]
    style: Style


def tables_in(value: Any) -> list[Table]:
    return list(_tables(value, "", Style(), set(), 0))


def _tables(value: Any, key: str, style: Style, seen: set[str], depth: int) -> Iterator[Table]:
    require_within(depth, MAX_INK_NESTING, "levels of nesting")
    if isinstance(value, list):
        if columns := _columns_of_points(value, key):
            yield Table(
                columns, style.within({"color": value[0].get("color")}) if isinstance(value[0], dict) else style
            )
        else:
            style = replace(style, in_a_list=True)
            for item in value:
                yield from _tables(item, key, style, seen, depth + 1) if isinstance(item, list | dict) else ()
    elif isinstance(value, dict) and not any(value.get(flag) is True for flag in ("isDeleted", "deleted", "erased")):
        style, arrays = style.within(value), {name: part for name, part in value.items() if isinstance(part, list)}
        if columns_of(tuple(arrays)):
            # JIIX lists each stroke under its word, and again under its letter.
            if "timestamp" not in value or (whole := repr(value)) not in seen:
                seen.update([whole] if "timestamp" in value else [])
                yield Table(arrays, style)
            return
        for name, part in value.items():
            if isinstance(part, list | dict) and not NOT_INK.search(name):
                yield from _tables(part, name, style, seen, depth + 1)


def _columns_of_points(items: list[Any], key: str) -> Mapping[str, Sequence[Any]] | None:
    """A null among the points is a gap in the log."""
    if not (given := [item for item in items if item is not None and item != []]):
        return None
    if all(isinstance(item, dict) for item in given):
        names = list(dict.fromkeys(name for item in given[:1000] for name in item))[:200]
        if not (columns := columns_of(tuple(names))):
            return None
        across = names[columns["x"].index]
        if any(_holds_strokes(item) or isinstance(item.get(across), list) for item in given):
            return None
        wanted = [names[column.index] for column in columns.values()]
        return {name: [item.get(name) if item else None for item in items] for name in wanted}
    if not HOLDS_POINTS.fullmatch(key) or not all(isinstance(item, list) and item[0:1] != [[]] for item in given):
        return None
    if not all(isinstance(part, float | bool) for item in given for part in item):
        return None
    if len(sizes := set(map(len, given))) > 1 or (size := min(sizes)) < 2:
        raise UnreadableFileError("The JSON's points do not all have the same values. Export each as [x, y].")
    if size > MOST_VALUES_IN_A_POINT:
        if len(given) not in (2, 3):
            raise UnreadableFileError("The JSON's arrays are too long for points. Export each point as [x, y].")
        return dict(zip(("x", "y", "time"), given, strict=False))
    return {str(index): [item[index] if item else None for item in items] for index in range(size)}


def _holds_strokes(item: Mapping[str, Any]) -> bool:
    return any(part and isinstance(part, list | dict) and name in ("points", "props") for name, part in item.items())
