"""Questioned letters beside known ones, at one scale. They are sampled evenly, and never chosen for likeness."""

from collections.abc import Iterator, Sequence
from statistics import median
from typing import TypeAlias

from inkstand.analysis.results import Box
from inkstand.reporting.chart import INK, RULE, Chart, Cutting, Label, Lines, evenly_chosen
from inkstand.reporting.examination import SIDES, Examination, Sheet, px_per_unit

Found: TypeAlias = tuple[Sheet, Box]

WIDTH, LEFT, GAP = 700, 28, 9
HALF = (WIDTH - LEFT) / 2
MOST_LETTERS, MOST_EXAMPLES = 20, 5
MIDDLE_ZONE = 21
# In middle zones.
ROOM, LARGEST_LETTER = 0.15, 5


def letter_chart(examination: Examination) -> list[Chart]:
    """A heading with the scale bar, then one chart for each letter, so that a page can break between them."""
    a, b = (_by_letter(sheets) for sheets in examination.sheets.values())
    if not (shared := a.keys() & b.keys()):
        return []
    unit, sheets = (
        examination.run.result.unit,
        [s for side in examination.sheets.values() for s in side if s.analysis.lines],
    )
    zoom = MIDDLE_ZONE / median(px_per_unit(s.analysis, "middle zones") / px_per_unit(s.analysis, unit) for s in sheets)
    marked = {match.letter for sheet in sheets for match in sheet.analysis.matches}
    chosen = sorted(shared, key=lambda letter: (letter not in marked, -min(len(a[letter]), len(b[letter])), letter))
    rows = [
        _row(letter, (a[letter], b[letter]), unit, zoom) for letter in sorted(chosen[:MOST_LETTERS], key=str.swapcase)
    ]
    return [_heading(unit, zoom), *rows]


def _by_letter(sheets: Sequence[Sheet]) -> dict[str, list[Found]]:
    found: dict[str, list[Found]] = {}
    for sheet in sheets:
        matches, largest = sheet.analysis.matches, LARGEST_LETTER * px_per_unit(sheet.analysis, "middle zones")
        read = [each for each in sheet.analysis.letters if not any(each.box.coincides(match.box) for match in matches)]
        for letter, box in [(each.letter, each.box) for each in matches] + [(each.letter, each.box) for each in read]:
            if max(box.w, box.h) < largest:
                found.setdefault(letter, []).append((sheet, box))
    return found


def _heading(unit: str, zoom: float) -> Chart:
    length, said = (10, "10 mm") if unit == "mm" else (3, "3 middle zones")
    chart, left = Chart(WIDTH, 30, f"The scale bar is {said}"), WIDTH - 2 - length * zoom
    chart.labels += [
        Label(LEFT + index * HALF + GAP, 22, name, 12, "start", INK) for index, name in enumerate(SIDES.values())
    ]
    chart.lines.append(
        Lines([(left, 19, WIDTH - 2, 19), (left, 15, left, 23), (WIDTH - 2, 15, WIDTH - 2, 23)], width=1.2)
    )
    chart.labels.append(Label(left - 6, 22, said, anchor="end"))
    return chart


def _row(letter: str, sides: Sequence[list[Found]], unit: str, zoom: float) -> Chart:
    placed = [each for index, side in enumerate(sides) for each in _placed(side, LEFT + index * HALF, unit, zoom)]
    tallest = max((height for _, _, height, _ in placed), default=0)
    chart = Chart(WIDTH, tallest + 22, f"The letter {letter}, questioned and known")
    for x, width, height, (sheet, box) in placed:
        chart.cuttings.append(Cutting((x, 5 + (tallest - height) / 2, width, height), sheet, box))
        chart.labels.append(Label(x + width / 2, tallest + 16, sheet.label, 9))
    chart.lines.append(Lines([(0, 0.5, WIDTH, 0.5), (LEFT + HALF, 0, LEFT + HALF, chart.height)], RULE))
    chart.labels.append(Label(LEFT / 2, chart.height / 2 + 2, letter, 15, colour=INK))
    return chart


def _placed(found: list[Found], left: float, unit: str, zoom: float) -> Iterator[tuple[float, float, float, Found]]:
    x = left + GAP
    for index in evenly_chosen(len(found), MOST_EXAMPLES):
        sheet, box = found[index]
        room, scale = (
            round(ROOM * px_per_unit(sheet.analysis, "middle zones")),
            zoom / px_per_unit(sheet.analysis, unit),
        )
        box = Box(box.x - room, box.y - room, box.w + 2 * room, box.h + 2 * room)
        width, height = (side * scale for side in box[2:][:: -1 if sheet.analysis.turn_degrees % 180 else 1])
        if x + width < left + HALF:
            yield x, width, height, (sheet, box)
            x += max(width, (HALF - GAP) / MOST_EXAMPLES - GAP) + GAP
