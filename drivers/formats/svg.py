"""SVG: the paths and shapes that are drawn. Text and embedded pictures are not ink."""

import io
import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree.ElementTree import Element, ParseError, tostring

import svgelements

from inkstand.drivers.errors import UnreadableFileError, damaged_if
from inkstand.drivers.formats.units import MM_PER_INCH, believed_scale
from inkstand.drivers.formats.xml_tree import local_name
from inkstand.drivers.limits import MAX_ELEMENTS, MAX_INK_NESTING, require_within
from inkstand.drivers.marks import visible_ink
from inkstand.drivers.marks.drawing import Drawing, Outline
from inkstand.drivers.marks.mark import Colour
from inkstand.drivers.page import Strokes

PX_PER_INCH = 96
PHYSICAL = re.compile(r"\d\s*(mm|cm|in|pt|pc)\s*$")
# svgelements would draw the content of these where it is defined.
DEFINITIONS = {"mask", "marker", "symbol", "metadata", "foreignObject"}
UNKNOWN_PAINT = Colour(0.3, 0.3, 0.3, 0.8)
UNSTATED_FILL = "#000001"
MOST_PATH_TOKENS = 2_000_000
TOKEN = re.compile(r"\d*\.\d+|\d+|[A-Za-z]")
# It checks little, so bad values come out as any of these.
SVGELEMENTS_ERRORS = (ValueError, TypeError, AttributeError, LookupError, ArithmeticError, ParseError)


def read_svg(root: Element) -> Strokes:
    _require_bounded(root)
    pictured = any(local_name(element) == "image" for element in root.iter())
    _prepare(root)
    with damaged_if("SVG", *SVGELEMENTS_ERRORS):
        svg = svgelements.SVG.parse(io.BytesIO(tostring(root)), reify=False, ppi=PX_PER_INCH, on_error="raise")
        side = max(*(sheet := (float(svg.width), float(svg.height))), 1e-6)
        drawing = Drawing(side)
        for shape in svg.elements():
            if isinstance(shape, svgelements.Shape) and shape.values.get("visibility") not in ("hidden", "collapse"):
                _draw(drawing, shape)
    physical = PHYSICAL.search(root.get("width", "")) or PHYSICAL.search(root.get("height", ""))
    scale = believed_scale(PX_PER_INCH / MM_PER_INCH, sheet) if physical else None
    ink = visible_ink(drawing.marks(), scale, side)
    if pictured and not (ink.paths or ink.shapes):
        raise UnreadableFileError("The SVG holds a picture and no pen strokes. Export it as PNG or PDF.")
    return ink


def _require_bounded(root: Element) -> None:
    """Counts each element as often as <use> repeats it."""
    by_id = {f"#{element.get('id')}": element for element in root.iter() if element.get("id")}
    sizes: dict[Element, tuple[int, int, int]] = {}

    def size(element: Element, depth: int) -> tuple[int, int, int]:
        require_within(depth, MAX_INK_NESTING, "levels of nesting")
        if element not in sizes:
            links = (link for name, link in element.items() if name.endswith("href") and local_name(element) == "use")
            used = [by_id[f"#{link[1:]}"] for link in links if f"#{link[1:]}" in by_id]
            elements, tokens, levels = 1, _tokens(element.get("d", "") + element.get("points", "")), 0
            for inner in (size(child, depth + 1) for child in (*element, *used)):
                elements, tokens, levels = elements + inner[0], tokens + inner[1], max(levels, inner[2] + 1)
                require_within(elements, MAX_ELEMENTS, "elements in a pen file")
                require_within(tokens, MOST_PATH_TOKENS, "numbers and commands in an SVG's paths")
                require_within(levels, MAX_INK_NESTING, "levels of nesting")
            sizes[element] = elements, tokens, levels
        return sizes[element]

    size(root, 0)


def _tokens(path: str) -> int:
    return sum(1 for _ in islice(TOKEN.finditer(path), MOST_PATH_TOKENS + 1))


def _prepare(root: Element) -> None:
    """Style sheets go first, since svgelements applies each only to what follows it."""
    styles, definitions = [], Element("defs")
    for parent in list(root.iter()):
        if local_name(parent) == "mask" and any(local_name(part) in ("path", "polyline") for part in parent.iter()):
            raise UnreadableFileError("The SVG hides some of its ink with a mask. Export it as PNG.")
        styles += [child for child in parent if local_name(child) == "style"]
        definitions.extend([child for child in parent if local_name(child) in DEFINITIONS])
        parent[:] = [child for child in parent if local_name(child) not in {*DEFINITIONS, "style", "image", "text"}]
    root.attrib.setdefault("fill", UNSTATED_FILL)
    root[:0] = [*styles, definitions]


def _draw(drawing: Drawing, shape: Any) -> None:
    stroke, fill, width = _paint(shape, "stroke"), _paint(shape, "fill"), shape.implicit_stroke_width
    stroke, outlines = stroke if stroke and stroke.opacity and width else None, list(_outlines(shape))
    closed = all(len(outline) > 2 and outline[0][0] == outline[-1][-1] for outline in outlines)
    # Whoever draws a stroke and forgets `fill="none"` does not mean the black that SVG then fills it with.
    if isinstance(shape, svgelements.SimpleLine) or (stroke and (shape.values["fill"] == UNSTATED_FILL or not closed)):
        fill = None
    drawing.paint(outlines, fill, "evenodd" if shape.values.get("fill-rule") == "evenodd" else "nonzero", stroke, width)


def _paint(shape: Any, part: str) -> Colour | None:
    if shape.values.get(part, "").startswith("url("):
        return UNKNOWN_PAINT
    if (paint := getattr(shape, part)) is None or paint.value is None:
        return None
    colour, opacity = Colour.from_rgba(paint.value), shape.values.get("opacity", "1")
    return colour._replace(opacity=colour.opacity * svgelements.Length(opacity).value(relative_length=1))


def _outlines(shape: Any) -> Iterator[Outline]:
    a, b, c, d, e, f = (shape.transform[part] for part in range(6))
    outline: Outline = []
    for segment in shape.segments(transformed=False):
        if isinstance(segment, svgelements.Move):
            if len(outline) > 1:
                yield outline
            outline = []
        for step in _steps(segment):
            outline.append(tuple(complex(a * p.x + c * p.y + e, b * p.x + d * p.y + f) for p in step))
    if len(outline) > 1 or (outline and isinstance(shape, svgelements.Polyline)):
        yield outline


def _steps(segment: Any) -> list[tuple[Any, ...]]:
    if isinstance(segment, svgelements.CubicBezier):
        return [(segment.control1, segment.control2, segment.end)]
    if isinstance(segment, svgelements.QuadraticBezier):
        start, control, end = segment.start, segment.control, segment.end
        return [(start + (control - start) * (2 / 3), end + (control - end) * (2 / 3), end)]
    if isinstance(segment, svgelements.Arc) and segment.sweep and math.isfinite(segment.sweep):
        return [step for curve in segment.as_cubic_curves() for step in _steps(curve)]
    return [(segment.end,)]
