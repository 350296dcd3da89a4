"""The paths and pictures on a PDF page, placed as it is displayed."""

from collections.abc import Iterator
from ctypes import c_float, c_int, c_uint
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from inkstand.drivers.limits import MAX_ELEMENTS, MAX_INK_NESTING, MAX_INK_POINTS, require_within
from inkstand.drivers.marks.drawing import Drawing, Outline
from inkstand.drivers.marks.mark import Colour, Mark

# What a path that is blended with the page, as highlighter is, counts as.
BLENDED_OPACITY = 0.5


@dataclass(frozen=True)
class Picture:
    handle: Any
    pixels: int
    area: float
    px_per_point: float

    def decodes(self) -> bool:
        if bitmap := raw.FPDFImageObj_GetBitmap(self.handle):
            raw.FPDFBitmap_Destroy(bitmap)
        return bool(bitmap)


@dataclass
class Content:
    """`others` are pdfium's handles for all but the pictures."""

    marks: list[Mark] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    others: list[Any] = field(default_factory=list)


def content_of(page: Any) -> Content:
    left, bottom, right, top = page.get_bbox()
    across, down = right - left, top - bottom
    turns = {0: (1, 0, 0, -1, 0, down), 90: (0, 1, 1, 0, 0, 0), 180: (-1, 0, 0, 1, across, 0)}
    turn = turns.get(page.get_rotation(), (0, -1, -1, 0, down, across))
    shown = pdfium.PdfMatrix().translate(-left, -bottom).multiply(pdfium.PdfMatrix(*turn))
    content, drawing, (width, height) = Content(), Drawing(max(across, down, 1)), page.get_size()
    handles = (raw.FPDFPage_GetObject(page, index) for index in range(raw.FPDFPage_CountObjects(page)))
    for count, (handle, kind, matrix, opacity) in enumerate(_objects(handles, shown, 1, 0)):
        require_within(count, MAX_ELEMENTS, "objects on a page")
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            content.pictures.append(_picture(handle, matrix))
        else:
            content.others.append(handle)
        if kind == raw.FPDF_PAGEOBJ_PATH:
            _draw(drawing, handle, matrix, opacity)
    # An endless canvas is exported by putting all its ink on each page, and moving it.
    content.marks = [
        mark
        for mark in drawing.marks()
        if any((path[:, :2].max(0) >= 0).all() and (path[:, :2].min(0) <= (width, height)).all() for path in mark.paths)
    ]
    return content


def _objects(handles: Iterator[Any], outer: Any, opacity: float, depth: int) -> Iterator[tuple[Any, int, Any, float]]:
    require_within(depth, MAX_INK_NESTING, "levels of nesting")
    for handle in handles:
        raw.FPDFPageObj_GetMatrix(handle, own := raw.FS_MATRIX())
        matrix, kind = pdfium.PdfMatrix.from_raw(own).multiply(outer), raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            inner = (raw.FPDFFormObj_GetObject(handle, index) for index in range(raw.FPDFFormObj_CountObjects(handle)))
            yield from _objects(
                inner, matrix, _colour(raw.FPDFPageObj_GetFillColor, handle, opacity).opacity, depth + 1
            )
        else:
            yield handle, kind, matrix, opacity


def _picture(handle: Any, matrix: Any) -> Picture:
    raw.FPDFImageObj_GetImagePixelSize(handle, columns := c_uint(), rows := c_uint())
    across, down = (max(abs(complex(*side)), 1e-6) for side in ((matrix.a, matrix.b), (matrix.c, matrix.d)))
    return Picture(handle, columns.value * rows.value, across * down, max(columns.value / across, rows.value / down))


def _colour(getter: Any, handle: Any, opacity: float) -> Colour:
    parts = [c_uint() for _ in range(4)]
    red, green, blue, own = (part.value / 255 for part in parts) if getter(handle, *parts) else (0, 0, 0, 1)
    return Colour(red, green, blue, own * opacity)


def _draw(drawing: Drawing, handle: Any, matrix: Any, opacity: float) -> None:
    def paint(getter: Any) -> Colour:
        colour = _colour(getter, handle, opacity)
        blended = colour.opacity == 1 and max(colour[:3]) > 0.5 and raw.FPDFPageObj_HasTransparency(handle)
        return colour._replace(opacity=BLENDED_OPACITY) if blended else colour

    raw.FPDFPath_GetDrawMode(handle, filled := c_int(), stroked := c_int())
    raw.FPDFPageObj_GetStrokeWidth(handle, width := c_float())
    drawing.paint(
        [outline for outline in _outlines(handle, matrix) if len(outline) > 1],
        paint(raw.FPDFPageObj_GetFillColor) if filled else None,
        "evenodd" if filled.value == raw.FPDF_FILLMODE_ALTERNATE else "nonzero",
        paint(raw.FPDFPageObj_GetStrokeColor) if stroked else None,
        width.value * abs(matrix.a * matrix.d - matrix.b * matrix.c) ** 0.5,
    )


def _outlines(handle: Any, matrix: Any) -> list[Outline]:
    """pdfium gives a curve as three segments, and has already added the line that closes a path."""
    require_within(count := raw.FPDFPath_CountSegments(handle), 3 * MAX_INK_POINTS, "points of a path")
    across, down, origin = complex(matrix.a, matrix.b), complex(matrix.c, matrix.d), complex(matrix.e, matrix.f)
    outlines, step, x, y = list[Outline](), list[complex](), c_float(), c_float()
    for index in range(count):
        raw.FPDFPathSegment_GetPoint(segment := raw.FPDFPath_GetPathSegment(handle, index), x, y)
        step.append(x.value * across + y.value * down + origin)
        if (kind := raw.FPDFPathSegment_GetType(segment)) == raw.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        if kind != raw.FPDF_SEGMENT_BEZIERTO or len(step) == 3:
            outlines[-1].append(tuple(step if len(step) == 3 else step[-1:]))
            step = []
    return outlines
