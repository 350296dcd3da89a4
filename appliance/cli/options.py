"""Options that several commands share."""

from pathlib import Path

import click

WHO = "the command line"
FOLDER = click.Path(file_okay=False, readable=False, path_type=Path)

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
config = click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    envvar="INKSTAND_CONFIG",
    show_envvar=True,
    help="The settings file.",
)
calibration = click.option(
    "--calibration",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A file from `calibrate`, in place of the settings'.",
)
reference = click.option(
    "--reference",
    type=click.Path(exists=True, path_type=Path),
    metavar="FOLDER|CSV",
    help="Ten or more writers of the relevant population, a sub-folder or a file each.",
)
data = click.option("--data", type=FOLDER, help="The store's folder, in place of the settings'.")
inbox = click.option("--inbox", type=FOLDER, help="The watched folder, in place of the settings'.")
port = click.option("--port", type=click.IntRange(0, 65535), help="The page's port; 0 takes a free one.")
