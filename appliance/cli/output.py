"""Results as JSON Lines, or as text for people."""

import json
from typing import TYPE_CHECKING

import click

from appliance.analysis.results import Analysis, Comparison, Measure, measure_title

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


def analysis_text(file: str, page: int, analysis: Analysis) -> list[str]:
    if not analysis.lines:
        return [f"{file}, page {page}: no handwriting found"]
    style, words = analysis.style, sum(len(line.words) for line in analysis.lines)
    scale = (
        "too little writing" if style.score is None else f"{style.score} on the scale from 0, cursive, to 100, print"
    )
    unit = "millimetres" if analysis.px_per_mm else "pixels (the file gives no scale)"
    return [
        f"{file}, page {page}: {style.label} ({scale})",
        f"  {len(analysis.lines)} lines, {words} words, discreteness {style.discreteness}, loopiness {style.loopiness}",
        f"  Word gap threshold {analysis.word_gap_px} px. Measures in {unit}:",
        *(f"  {measure_title(name):<12} {_figures(measure)}".rstrip() for name, measure in analysis.measures.items()),
    ]


def matches_text(file: str, page: int, analysis: Analysis) -> list[str]:
    return [
        f"{file}, page {page}: {len(analysis.matches)} found",
        *(f"  {m.letter} at {m.box.x},{m.box.y}: {m.box.w} px wide, {m.box.h} px high" for m in analysis.matches),
    ]


def comparison_text(a: str, b: str, comparison: Comparison) -> list[str]:
    distance = "no distance" if comparison.distance is None else f"distance {comparison.distance:.2f} {comparison.unit}"
    return [
        f"{a} against {b}: {distance}",
        *(f"  {measure_title(d.name):<12} {_figures(d.a)} {_figures(d.b)}".rstrip() for d in comparison.differences),
        f"  {comparison.note}",
    ]


def document_text(document: "Document") -> list[str]:
    outcome = ", ".join(document.styles) if document.state == "done" else document.state
    superseded = f" (superseded by {document.superseded_by})" if document.superseded_by else ""
    cause = f": {document.error}" if document.error else ""
    return [f"{document.id:>5}  {outcome:<12} {document.name}{superseded}{cause}"]
