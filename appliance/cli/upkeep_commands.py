"""The commands that keep an appliance sound: checks, backups and restores."""

import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inkstand.cli import options
from inkstand.cli.output import emit, with_progress

if TYPE_CHECKING:
    from inkstand.casework.storage.verifying import Fault


def _end_with(faults: "list[Fault]", as_json: bool) -> None:
    for fault in faults:
        emit(as_json, [": ".join(fault.values())], fault)
    sys.exit(bool(faults))


@click.command()
@options.config
@options.data
@options.inbox
@options.as_json
def doctor(config: Path | None, data: Path | None, inbox: Path | None, as_json: bool) -> None:
    """Check the scanner, inbox, disk, clock, models and backups, and run the self-test."""
    from inkstand.daemon.diagnosis import findings
    from inkstand.settings import load_settings

    found = findings(load_settings(config, data, inbox))
    for finding in found:
        emit(as_json, [f"{finding.state:<8} {finding.check:<12} {finding.detail}"], finding)
    sys.exit(any(finding.state == "fault" for finding in found))


@click.command()
@click.argument("folder", required=False, type=options.FOLDER)
@options.config
@options.data
@options.as_json
def backup(folder: Path | None, config: Path | None, data: Path | None, as_json: bool) -> None:
    """Back the store up, to FOLDER or the settings' own. The daemon may be running."""
    from inkstand.backup.making import back_up
    from inkstand.casework.storage.store import opened_to_read
    from inkstand.settings import SettingsError, load_settings

    settings = load_settings(config, data)
    folder = (folder or settings.backup_folder).resolve()
    if folder.is_relative_to(settings.inbox_folder) or folder.is_relative_to(settings.data_folder):
        raise SettingsError(f"The backups' folder {folder} must be outside the inbox and the store.")
    extras = [Path(file) for file in (config, settings.evidence.calibration) if file and Path(file).is_file()]
    os.umask(0o077)
    with opened_to_read(settings.data_folder) as store:
        made, faults = back_up(store, folder, settings.backup.keep, extras, with_progress)
    facts = {
        "backup": str(made.folder),
        **{key: getattr(made.manifest, key) for key in ("documents", "entries", "head")},
    }
    emit(as_json, [f"Backed up to {made}.", f"Head, at entry {facts['entries']}: {facts['head']}"], facts)
    _end_with(faults, as_json)


@click.command()
@click.argument("folder", required=False, type=options.FOLDER)
@click.option("--replace", is_flag=True, help="Set aside the store that is there. It is not deleted.")
@click.option("--repair", is_flag=True, help="Only put back damaged or missing files. The daemon may be running.")
@options.config
@options.data
@options.as_json
def restore(
    folder: Path | None, replace: bool, repair: bool, config: Path | None, data: Path | None, as_json: bool
) -> None:
    """Bring the store back from the latest backup in FOLDER, or from one of its dated folders."""
    from inkstand.backup import restoring
    from inkstand.backup.folder import chosen
    from inkstand.casework.storage.store import Store
    from inkstand.settings import load_settings

    if replace and repair:
        raise click.UsageError("Choose --replace or --repair.")
    settings = load_settings(config, data)
    source = chosen(folder or settings.backup_folder)
    os.umask(0o077)
    if repair:
        with Store(settings.data_folder) as store:
            faults, count = restoring.repair(source, store, with_progress)
        emit(as_json, [f"Files put back: {count}."], {"backup": str(source.folder), "repaired": count})
    else:
        faults, aside = restoring.restore(source, settings.data_folder, replace, with_progress)
        text = [f"Restored {source}{', but for these faults' if faults else ', whole'}."]
        text += [f"The store that was there is in {aside}. Delete it once it is not needed."] * bool(aside)
        facts = {"backup": str(source.folder), "documents": source.manifest.documents, "head": source.manifest.head}
        emit(as_json, text, facts, {"set_aside": aside and str(aside)})
    _end_with(faults, as_json)


@click.command()
@click.argument(
    "copy", required=False, type=click.Path(exists=True, readable=False, path_type=Path), metavar="[ZIP|BACKUP]"
)
@click.option("--head", "heads", multiple=True, metavar="HASH", help="A head hash noted earlier. Repeatable.")
@options.config
@options.data
@options.as_json
def verify(copy: Path | None, heads: tuple[str, ...], config: Path | None, data: Path | None, as_json: bool) -> None:
    """Check the store, a disclosure or a backup: the audit log, the records and each original."""
    heads = tuple("".join(head.lower().split()) for head in heads)
    if not all(re.fullmatch("[0-9a-f]{64}", head) for head in heads):
        raise click.BadParameter("must be 64 hexadecimal digits.", param_hint="--head")
    if copy and copy.is_dir():
        from inkstand.backup.folder import chosen
        from inkstand.backup.restoring import backup_faults

        found = backup_faults(source := chosen(copy), heads, with_progress)
        count, head = source.manifest.entries, source.manifest.head
    elif copy:
        from inkstand.reporting.disclosure_check import check_disclosure

        found, (count, head) = check_disclosure(copy, heads)
    else:
        from inkstand.casework.storage import audit, verifying
        from inkstand.casework.storage.store import opened_to_read
        from inkstand.settings import load_settings

        with opened_to_read(load_settings(config, data).data_folder) as store:
            found = list(verifying.faults(store, heads))
            count, head = (0, "") if found else audit.head(store)
    if not found and not as_json:
        click.echo(f"The audit log, the records and every original are intact.\nHead, at entry {count}: {head}")
    _end_with(found, as_json)
