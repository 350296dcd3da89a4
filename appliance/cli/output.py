"""Results as JSON Lines, or as text for people."""

import json
from typing import TYPE_CHECKING

import click

from appliance.analysis.results import Analysis, Comparison, Measure
from appliance.analysis.wording import measure_title, remarks

if TYPE_CHECKING:
    from appliance.casework.documents import Document


def emit(as_json: bool, text: list[str], *parts: object) -> None:
    """Prints the text, or the fields of all the parts as one JSON object."""
    if as_json:
        from msgspec import to_builtins

        click.echo(json.dumps({key: value for part in parts for key, value in to_builtins(part).items()}))
    else:
        click.echo("\n".join(map(printable, text)))


def printable(line: str) -> str:
    """A file's name must not steer the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in line)


def _figures(measure: Measure | None) -> str:
    if measure is None:
        return f"{'not measured':>24}"
    sd = "" if measure.sd is None else f"± {measure.sd:.2f}"
    return f"{measure.mean:8.2f} {sd:<8} n={measure.count:<4}"


def _row(name: str, *measures: Measure | None) -> str:
    unit = next(measure.unit for measure in measures if measure)
    return f"  {measure_title(name):<17} {' '.join(map(_figures, measures))} {unit}"


def analysis_text(file: str, page: int, analysis: Analysis) -> list[str]:
    if not analysis.lines:
        return [f"{file}, page {page}: {remarks(analysis)[0]}"]
    style, words = analysis.style, sum(len(line.words) for line in analysis.lines)
    chances = {"cursive": style.p_cursive, "mixed": style.p_mixed, "print": style.p_print}
    odds = ", ".join(f"{label} {chance:.1%}" for label, chance in chances.items() if chance is not None)
    return [
        f"{file}, page {page}: {style.label} ({odds or 'too little writing'})",
        *(f"  {remark}" for remark in remarks(analysis)),
        f"  {len(analysis.lines)} lines, {words} words, discreteness {style.discreteness}, loopiness {style.loopiness}",
        f"  Word gap threshold {analysis.word_gap_px} px.{'' if analysis.px_per_mm else ' The file gives no scale.'}",
        *(_row(name, measure) for name, measure in analysis.measures.items()),
    ]


def matches_text(file: str, page: int, analysis: Analysis) -> list[str]:
    return [
        f"{file}, page {page}: {len(analysis.matches)} found",
        *(f"  {m.letter} at {m.box.x},{m.box.y}: {m.box.w} px wide, {m.box.h} px high" for m in analysis.matches),
    ]


def comparison_text(a: str, b: str, comparison: Comparison) -> list[str]:
    distance = "no distance" if comparison.distance is None else f"distance {comparison.distance:.2f}"
    return [
        f"{a} against {b}: {distance}",
        *(_row(d.name, d.a, d.b) for d in comparison.differences),
        f"  {comparison.note}",
    ]


def document_text(document: "Document") -> list[str]:
    outcome = ", ".join(document.styles) if document.state == "done" else document.state
    superseded = f" (superseded by {document.superseded_by})" if document.superseded_by else ""
    cause = f": {document.error}" if document.error else ""
    return [f"{document.id:>5}  {outcome:<12} {document.name}{superseded}{cause}"]
