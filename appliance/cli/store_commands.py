"""The commands that read a store."""

import sys
from pathlib import Path

import click

from appliance.cli import options
from appliance.cli.output import document_text, emit, lead_text


@click.command("list")
@options.config
@options.data
@options.as_json
def list_documents(config: Path | None, data: Path | None, as_json: bool) -> None:
    """List the stored documents."""
    from appliance.casework import documents
    from appliance.casework.store import Store
    from appliance.daemon.settings import load_settings

    with Store(load_settings(config, data).data_folder) as store:
        for document in documents.every(store):
            emit(as_json, document_text(document), document)


@click.command()
@click.argument("file")
@click.option("--top", type=click.IntRange(1), default=10, show_default=True, help="How many leads to give.")
@options.config
@options.data
@options.as_json
def search(file: str, top: int, config: Path | None, data: Path | None, as_json: bool) -> None:
    """Rank the stored documents as leads to a file's writer."""
    from appliance.casework.search import leads_for
    from appliance.casework.store import Store
    from appliance.cli.batch import Batch
    from appliance.daemon.settings import load_settings

    with Store(load_settings(config, data).data_folder) as store:
        for _, pages in (batch := Batch(as_json)).analysed([file]):
            leads, notes = leads_for(store, pages, top)
            for lead in leads:
                emit(as_json, lead_text(lead), lead, {"note": " ".join(notes)})
            if not (as_json and leads):
                click.echo("\n".join(notes), err=as_json)
    sys.exit(batch.failed)


@click.command()
@options.config
@options.data
@options.as_json
def verify(config: Path | None, data: Path | None, as_json: bool) -> None:
    """Check the database, and each original against its SHA-256."""
    from appliance.casework.files import faults
    from appliance.casework.store import Store
    from appliance.daemon.settings import load_settings

    with Store(load_settings(config, data).data_folder) as store:
        found = list(faults(store))
    for fault in found:
        emit(as_json, [": ".join(fault.values())], fault)
    if not found and not as_json:
        click.echo("The database and every original are intact.")
    sys.exit(bool(found))
