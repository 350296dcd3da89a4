"""The commands that run the daemon's processes."""

import os
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from inkstand.cli import options
from inkstand.cli.output import document_text, emit
from inkstand.drivers.scanner_options import Source

if TYPE_CHECKING:
    from inkstand.settings import WebSettings


def _announce(web: "WebSettings", set_up_link: str | None) -> None:
    address = f"{web.local_url} and, from the network, {web.url}" if web.https_address else web.url
    first = f"\nMake the first account, within a day, at {set_up_link}" if set_up_link else ""
    click.echo(f"Inkstand is at {address}{' (Ctrl-C stops it)' * sys.stdout.isatty()}{first}")


@click.command()
@options.config
@options.data
@options.inbox
@options.port
def serve(config: Path | None, data: Path | None, inbox: Path | None, port: int | None) -> None:
    """Run the appliance: scanner, inbox, analysis and web page."""
    from inkstand.daemon import service
    from inkstand.settings import load_settings

    service.serve(load_settings(config, data, inbox, port), _announce)


@click.command()
@options.port
def demo(port: int | None) -> None:
    """Run the appliance on a throwaway store with synthetic samples."""
    from inkstand.daemon import service
    from inkstand.demo.throwaway import lay_out_demo
    from inkstand.settings import load_settings

    os.environ.pop("SANE_CONFIG_DIR", None)  # the demo must not reach a real scanner
    with tempfile.TemporaryDirectory(prefix="inkstand-demo-") as folder:
        click.echo("The samples are synthetic and show nothing about accuracy. The store is deleted on exit.")
        settings, secret = lay_out_demo(Path(folder))
        service.serve(
            load_settings(settings, port=port or 0),
            lambda web, _: click.echo(f"Inkstand is at {web.welcome_link(secret)} (Ctrl-C stops it)"),
        )


@click.command()
@click.option("--source", type=click.Choice(get_args(Source)), help="In place of the settings'.")
@click.option("--case", default="", help="The case that the pages go into, in place of the tray.")
@options.config
@options.data
@options.as_json
def scan(source: Source | None, case: str, config: Path | None, data: Path | None, as_json: bool) -> None:
    """Scan into the store, through the daemon if one is running."""
    from inkstand.daemon import one_shot
    from inkstand.settings import load_settings

    scanned, error = one_shot.scan(load_settings(config, data), options.WHO, source, case)
    for document in scanned:
        emit(as_json, document_text(document), document)
    if error and as_json:
        emit(True, [], {"error": error})
    elif error:
        raise click.ClickException(error)
    sys.exit(bool(error) or any(document.state == "failed" for document in scanned))
