"""The commands that work on a labelled collection."""

import re
import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inkstand.cli import options
from inkstand.cli.output import calibration_text, emit, evaluation_text, printable, report_error

if TYPE_CHECKING:
    from inkstand.validation.gathering import Gathered, Writer
    from inkstand.validation.labels import Labels

source = click.argument("source", type=click.Path(exists=True, path_type=Path), metavar="FOLDER|CSV")


@click.command()
@source
@click.option("--out", type=options.FOLDER, help="A new or empty folder for the results.  [default: evaluation-N]")
@options.config
@options.calibration
@options.reference
@options.as_json
def evaluate(
    source: Path, out: Path | None, config: Path | None, calibration: Path | None, reference: Path | None, as_json: bool
) -> None:
    """Measure the error rates on writing whose writers are known."""
    from inkstand.api import load_reporting
    from inkstand.cores import usable_cores
    from inkstand.validation import evaluation, gathering
    from inkstand.validation.labels import read_labels

    out = out or next(folder for number in count(1) if not (folder := Path(f"evaluation-{number}")).exists())
    if out.exists() and any((out / name).exists() for name in evaluation.FILES):
        raise click.BadParameter("already holds an evaluation, which is not overwritten.", param_hint="--out")
    reporting = load_reporting(config, calibration, reference, processes=usable_cores())
    gathered = _gathered(gathering.as_written, read_labels(source), as_json)
    result = evaluation.evaluate(gathered, reporting, out)
    emit(as_json, evaluation_text(result, out), {"folder": str(out)}, result)
    sys.exit(any(each.errors for each in gathered))


@click.command()
@source
@click.option("--name", required=True, help="Letters, digits, hyphens and underscores. Results record it.")
@click.option("--population", help="Who these writers are, as each result is to say.")
@click.option("--out", type=options.FOLDER, default=".", help="The folder for NAME-vN.json.", show_default=True)
@options.as_json
def calibrate(source: Path, name: str, population: str | None, out: Path, as_json: bool) -> None:
    """Fit the likelihood ratios to a lab's own writers."""
    from inkstand.casework.calibrations import save_next_version
    from inkstand.casework.storage.store import as_text
    from inkstand.validation import calibrating, gathering
    from inkstand.validation.labels import read_labels

    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise click.BadParameter("must be 1 to 60 letters, digits, hyphens and underscores.", param_hint="--name")
    calibrating.require_enough(map(len, (labels := read_labels(source)).values()))
    gathered = _gathered(gathering.varied, labels, as_json)
    fitted, checks = calibrating.calibrate(
        gathered, name, as_text(population or f"The writers of the collection {name}")
    )
    path = save_next_version(fitted, out)
    emit(as_json, calibration_text(path, checks), {"calibration": str(path), "curves": checks})
    sys.exit(any(each.errors for each in gathered))


def _gathered(work: "Callable[[Writer], Gathered]", labels: "Labels", as_json: bool) -> "list[Gathered]":
    from inkstand.cores import ready_models
    from inkstand.validation.gathering import Writer, gather

    ready_models()
    results = gather(work, [Writer(name, files) for name, files in labels.items()])
    hidden = not sys.stderr.isatty()
    with click.progressbar(results, len(labels), "Writers", hidden, show_pos=True, file=sys.stderr) as progress:
        gathered = list(progress)
    for each in gathered:
        for file, error in each.errors.items():
            report_error(as_json, str(file), error)
        for file, reason in each.left_out.items():
            click.echo(printable(f"{file} is left out. {reason}"), err=True)
    return gathered
