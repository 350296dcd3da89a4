"""Runs the pipeline over the files named on a command line."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import cv2

from appliance.analysis.overlay import draw_overlay
from appliance.analysis.pipeline import Corrections, analyse
from appliance.analysis.results import Analysis, AnalysisError, Box
from appliance.analysis.templates import cut_template
from appliance.analysis.wording import on_page
from appliance.cli.output import report_error
from appliance.pages import read_file
from drivers.errors import RefusalError, UnreadableFileError
from drivers.formats.units import MM_PER_INCH


class Batch:
    """A file that cannot be read is reported, and the others go on."""

    def __init__(self, as_json: bool, overlay_folder: Path | None = None, dpi: float | None = None) -> None:
        self._as_json, self._overlay_folder = as_json, overlay_folder
        self._corrections = Corrections(px_per_mm=dpi and dpi / MM_PER_INCH)
        self.failed = False

    def correct(
        self, first_file: str, marks: Sequence[str], word_gap_px: float | None = None, letters: str = ""
    ) -> None:
        """Each mark is `X,Y,W,H` or `LETTER=X,Y,W,H`, on the first page of the first file."""
        boxes = [(Box.parse(mark[2:]), mark[0]) if mark[1:2] == "=" else (Box.parse(mark), None) for mark in marks]
        try:
            page = next(read_file(Path(first_file))) if boxes else None
        except UnreadableFileError as error:
            self._report(first_file, str(error))
            sys.exit(1)
        templates = tuple(cut_template(page, *box) for box in boxes if page)
        self._corrections = Corrections(word_gap_px, templates, letters, self._corrections.px_per_mm)

    def analysed(self, files: Sequence[str]) -> Iterator[tuple[str, list[Analysis]]]:
        hidden = len(files) < 4 or not sys.stderr.isatty()
        with click.progressbar(files, label="Analysing", file=sys.stderr, hidden=hidden, show_pos=True) as progress:
            for file in progress:
                pages = self._analyse(file)
                if not hidden:
                    click.echo("\r\033[K", nl=False, err=True)  # the result takes the bar's line
                if pages:
                    yield file, pages

    def _analyse(self, file: str) -> list[Analysis]:
        """A file gives all its pages or none."""
        analyses = []
        try:
            for number, page in enumerate(read_file(Path(file)), 1):
                analyses.append(analyse(page, self._corrections))
                if self._overlay_folder:
                    png = cv2.imencode(".png", draw_overlay(page, analyses[-1]))[1].tobytes()
                    _write_new(self._overlay_folder, f"{Path(file).stem}-page{number}-overlay", png)
        except (UnreadableFileError, AnalysisError) as error:
            self._report(file, on_page(len(analyses) + 1, error))
            return []
        return analyses

    def _report(self, file: str, cause: str) -> None:
        self.failed = True
        report_error(self._as_json, file, cause)


def _write_new(folder: Path, stem: str, png: bytes) -> None:
    """Never over another file: two inputs can share a name."""
    path, copy = folder / f"{stem}.png", 1
    try:
        folder.mkdir(parents=True, exist_ok=True)
        while path.exists():
            path = folder / f"{stem}-{(copy := copy + 1)}.png"
        path.write_bytes(png)
    except OSError as error:
        raise RefusalError(f"The overlay {path} cannot be written: {error.strerror}.") from error
