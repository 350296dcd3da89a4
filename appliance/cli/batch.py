"""Runs the pipeline over the files named on a command line, on every core."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

import click
import cv2

from inkstand import models
from inkstand.analysis.measures.template_search import cut_template
from inkstand.analysis.pipeline import Corrections, analyse
from inkstand.analysis.presentation.overlay import draw_overlay
from inkstand.analysis.presentation.result_text import on_page
from inkstand.analysis.results import Analysis, AnalysisError, Box
from inkstand.cli.output import report_error, with_progress
from inkstand.cores import load_models, spread, usable_cores
from inkstand.drivers.errors import RefusalError, UnreadableFileError
from inkstand.drivers.formats.units import MM_PER_INCH
from inkstand.drivers.page import Page
from inkstand.pages import read_file

FILES_AHEAD, PAGES_AHEAD = 8, 1


@dataclass
class Outcome:
    pages: list[Analysis] = field(default_factory=list)
    overlays: list[bytes] = field(default_factory=list)
    error: str | None = None


@dataclass(frozen=True)
class Task:
    corrections: Corrections
    with_overlays: bool

    def of_page(self, page: Page) -> tuple[Analysis, bytes]:
        analysis = analyse(page, self.corrections)
        return analysis, cv2.imencode(".png", draw_overlay(page, analysis))[1].tobytes() if self.with_overlays else b""

    def of_file(self, file: str, processes: int = 1) -> Outcome:
        """With several processes, the pages of a long file share them."""
        outcome, unread = Outcome(), list[Exception]()
        pages = _until_unreadable(read_file(Path(file)), unread)
        first = list(islice(pages, 2 * (processes > 1)))
        try:
            for analysis, overlay in spread(
                self.of_page, chain(first, pages), processes * (len(first) > 1), PAGES_AHEAD
            ):
                outcome.pages.append(analysis)
                outcome.overlays.append(overlay)
        except AnalysisError as error:
            unread.insert(0, error)
        return Outcome(error=on_page(len(outcome.pages) + 1, unread[0])) if unread else outcome


def _until_unreadable(pages: Iterator[Page], errors: list[Exception]) -> Iterator[Page]:
    """Pages are read ahead, so an error waits until those before it are counted."""
    try:
        yield from pages
    except (UnreadableFileError, AnalysisError) as error:
        errors.append(error)


class Batch:
    """A file gives all its pages or none. One that cannot be read is reported, and the others go on."""

    def __init__(self, as_json: bool, overlay_folder: Path | None = None, dpi: float | None = None) -> None:
        if damage := models.damage():
            raise RefusalError(damage)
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
        self._corrections = replace(self._corrections, word_gap_px=word_gap_px, templates=templates, letters=letters)

    def analysed(self, files: Sequence[str]) -> Iterator[tuple[str, list[Analysis]]]:
        load_models()  # once, for all the processes
        task, cores = Task(self._corrections, bool(self._overlay_folder)), usable_cores()
        processes = min(cores, len(files))
        outcomes = spread(partial(task.of_file, processes=cores // processes), files, processes, FILES_AHEAD)
        for file, outcome in zip(with_progress(files), outcomes, strict=True):
            if sys.stderr.isatty():
                click.echo("\r\033[K", nl=False, err=True)  # the result takes the bar's line
            for number, png in enumerate(outcome.overlays, 1):
                if self._overlay_folder:
                    _write_new(self._overlay_folder, f"{Path(file).stem}-page{number}-overlay", png)
            if outcome.error:
                self._report(file, outcome.error)
            elif outcome.pages:
                yield file, outcome.pages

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
