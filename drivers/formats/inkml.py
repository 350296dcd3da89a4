"""InkML (W3C Recommendation, 2011): which traces are ink, and in what units."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from drivers.errors import UnreadableFileError
from drivers.formats.inkml_trace import decode_trace
from drivers.limits import MAX_INK_BYTES, MAX_INK_NESTING, MAX_INK_POINTS, require_within
from drivers.page import Points, Strokes

INKML = "{http://www.w3.org/2003/InkML}"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
OFFICE_CONTEXT = ".//{http://schemas.microsoft.com/ink/2010/main}context"
MM_PER_UNIT = {"m": 1000, "cm": 10, "mm": 1, "himetric": 0.01, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6}
SECONDS_PER_UNIT = {"s": 1, "ms": 0.001}
XML_START = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]{0,256}<")


@dataclass(frozen=True)
class Layout:
    """Where X, Y, time and force stand in a point, and what one step of each is worth."""

    columns: tuple[int, int, int | None, int | None] = (0, 1, None, None)
    most_values: int = 3  # with no format declared, InkML means X and Y; some files add a time
    step: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    in_mm: bool = False


@dataclass(frozen=True)
class Context:
    layout: Layout = Layout()
    highlighter: bool = False


def looks_like_xml(data: bytes) -> bool:
    return bool(XML_START.match(data))


def read_inkml(data: bytes) -> Strokes:
    require_within(len(data), MAX_INK_BYTES, "bytes in an ink file")
    try:
        root = ElementTree.fromstring(data.lstrip())
    except (ParseError, LookupError) as error:
        raise UnreadableFileError(f"The XML is damaged or incomplete ({error}). Export it again.") from error
    except (DefusedXmlException, ValueError) as error:
        raise UnreadableFileError("The XML declares entities or an unusual encoding. Export plain InkML.") from error
    for element in root.iter():
        element.tag = element.tag.removeprefix(INKML)
    if root.tag != "ink":
        raise UnreadableFileError("This is XML but not InkML. Export it as InkML, PNG, JPEG or TIFF.")
    points = sum((trace.text or "").count(",") + 1 for trace in root.iter("trace"))
    require_within(points, MAX_INK_POINTS, "points in an ink file")
    if any(m.get("type") != "identity" for m in root.iterfind(".//canvasTransform/mapping")):
        raise UnreadableFileError("The ink has a canvas transform, which is not read. Export it as an image.")
    drawn = list(_Ink(root).paths(root, Context(), 0))
    scales = {in_mm for _, in_mm in drawn}
    if len(scales) > 1:
        raise UnreadableFileError("Only some of the traces have units, so they cannot be placed on one page.")
    paths, dynamics = (tuple(path[:, part] for path, _ in drawn) for part in (slice(2), slice(2, 4)))
    return Strokes(paths, 1.0 if scales == {True} else None, dynamics)


class _Ink:
    def __init__(self, root: Element) -> None:
        self._by_id = {element.get(XML_ID) or element.get("id"): element for element in root.iter()}
        self._source_of = {format_: s for s in root.iter("inkSource") for format_ in s.findall("traceFormat")}
        self._from_office = root.find(OFFICE_CONTEXT) is not None
        self._defined = {element for block in root.iter("definitions") for element in block.iter()}
        self._drawn: set[Element] = set()

    def paths(self, elements: Element | list[Element], context: Context, depth: int) -> Iterator[tuple[Points, bool]]:
        """Each pen-down path, and whether it is in millimetres."""
        require_within(depth, MAX_INK_NESTING, "levels of nesting")
        for element in elements:
            if element.tag == "context":
                context = self._applied(element, context)
            elif element.tag == "traceFormat":
                context = Context(self._layout(element, None), context.highlighter)
            elif element.tag in ("trace", "traceGroup", "traceView") and element not in self._drawn:
                self._drawn.add(element)
                yield from self._paths_of(element, self._applied(element, context), depth + 1)

    def _paths_of(self, element: Element, context: Context, depth: int) -> Iterator[tuple[Points, bool]]:
        if element.tag == "traceGroup":
            yield from self.paths(element, context, depth)
        elif element.tag == "traceView":
            # A view of ink outside <definitions> only labels it. Ink inside is shown by its view alone.
            if (viewed := self._by_id.get(element.get("traceDataRef", "").lstrip("#"))) in self._defined:
                if element.get("from") or element.get("to"):
                    raise UnreadableFileError(
                        "The ink shows part of a trace, which is not read. Export it as an image."
                    )
                yield from self.paths([viewed], context, depth)
        elif element.get("type") != "penUp" and not context.highlighter:
            path = decode_trace(element.text or "", context.layout.columns, context.layout.most_values)
            if len(path):
                yield path * context.layout.step, context.layout.in_mm

    def _part(self, element: Element, tag: str) -> Element | None:
        """A child, or the element that an attribute such as `brushRef` names."""
        if not (name := element.get(f"{tag}Ref", "").lstrip("#")):
            return element.find(tag) if element.tag == "context" else None
        if name not in self._by_id and not name.startswith("Default"):
            raise UnreadableFileError(f"The ink refers to a {tag} {name[:40]!r} that the file does not define.")
        return self._by_id.get(name)

    def _applied(self, element: Element, context: Context, depth: int = 0) -> Context:
        require_within(depth, MAX_INK_NESTING, "levels of nesting")
        if element.get("contextRef"):
            named = self._part(element, "context")
            context = Context() if named is None else self._applied(named, Context(), depth + 1)
        source, format_, brush = (self._part(element, tag) for tag in ("inkSource", "traceFormat", "brush"))
        if format_ is None and source is not None:
            format_ = source.find("traceFormat")
        return Context(
            context.layout if format_ is None else self._layout(format_, source),
            context.highlighter if brush is None else brush.find("*[@name='rasterOp'][@value='maskPen']") is not None,
        )

    def _layout(self, format_: Element, source: Element | None) -> Layout:
        source = self._source_of.get(format_, source)
        channels = format_.findall("channel")
        names = [channel.get("name", "").upper() for channel in channels]
        if "X" not in names or "Y" not in names:
            raise UnreadableFileError("The ink has no X and Y channels.")
        columns = names.index("X"), names.index("Y")
        across, down = (_step(channels[column], source, MM_PER_UNIT) for column in columns)
        # Office 2010 declares its digitiser's two resolutions but writes steps of one, unstated, size.
        in_mm = bool(across and down) and not (self._from_office and across != down)
        x_sign, y_sign = (-1 if channels[column].get("orientation") == "-ve" else 1 for column in columns)
        step = (x_sign * across, y_sign * down) if in_mm else (x_sign, y_sign)
        seconds = _step(channels[names.index("T")], source, SECONDS_PER_UNIT) if "T" in names else 0
        more = names.index("T") if seconds else None, names.index("F") if "F" in names else None
        return Layout((*columns, *more), len(list(format_.iter("channel"))), (step[0], step[1], seconds, 1), in_mm)


def _step(channel: Element, source: Element | None, per_unit: Mapping[str, float]) -> float:
    """0 where the file does not say. An integer channel counts steps of its resolution, if it has one."""
    unit = channel.get("units", "").lower()
    for stated in () if source is None or channel.get("type") != "integer" else source.iter("channelProperty"):
        if (stated.get("channel"), stated.get("name")) == (channel.get("name"), "resolution"):
            try:
                steps = float(stated.get("value", ""))
            except ValueError as error:
                raise UnreadableFileError("A channel's resolution is not a number.") from error
            unit = stated.get("units", unit).lower().removeprefix("1/")
            return per_unit.get(unit, 0) / steps if 1e-9 < steps < math.inf else 0
    return per_unit.get(unit, 0)
