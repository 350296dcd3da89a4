"""`inkstand user`: accounts, for whoever can open the store's folder."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inkstand.cli import options
from inkstand.cli.options import WHO
from inkstand.cli.output import emit

if TYPE_CHECKING:
    from inkstand.casework.auth.accounts import Account, Role
    from inkstand.casework.storage.store import Store

ROLE = click.Choice(["technician", "examiner", "administrator"])

name = click.argument("name")
password_stdin = click.option("--password-stdin", is_flag=True, help="Read the password, and give no link.")


@click.group()
def user() -> None:
    """Manage the accounts of the web page."""


def _on_store(command: Callable[..., None]) -> Callable[..., None]:
    @options.config
    @options.data
    @functools.wraps(command)
    def run(config: Path | None, data: Path | None, **given: Any) -> None:
        from inkstand.casework.storage.store import Store, create_store
        from inkstand.settings import load_settings

        settings = click.get_current_context().obj = load_settings(config, data)
        if command.__name__ == "add":
            create_store(settings.data_folder)
        with Store(settings.data_folder) as store:
            command(store, **given)

    return run


def _typed_password(wanted: bool) -> str | None:
    """Read before the store is locked."""
    if wanted and sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n") if wanted else None


def _give_access(store: "Store", account: "Account", password: str | None) -> None:
    from inkstand.casework.auth import accounts, credentials

    if password is not None:
        accounts.set_password(store, account, password, WHO)
    else:
        link = click.get_current_context().obj.web.welcome_link(credentials.invite(store, account, WHO))
        click.echo(f"This link sets the password of {account.name}, once, within three days:\n{link}")


@user.command()
@name
@click.option("--role", type=ROLE, required=True)
@click.option("--full-name", default="", help="As reports are to give it.")
@password_stdin
@_on_store
def add(store: "Store", name: str, role: "Role", full_name: str, password_stdin: bool) -> None:
    """Add an account."""
    from inkstand.casework.auth import accounts

    password = _typed_password(password_stdin)
    with store.transaction():
        _give_access(store, accounts.add(store, name, full_name, role, WHO), password)


@user.command()
@name
@password_stdin
@_on_store
def reset(store: "Store", name: str, password_stdin: bool) -> None:
    """Replace an account's password, and end its sessions and tokens."""
    from inkstand.casework.auth import accounts

    _give_access(store, accounts.named(store, name), _typed_password(password_stdin))


@user.command()
@name
@click.option("--role", type=ROLE)
@click.option("--disable/--enable", "disabled", default=None, help="Accounts are never deleted.")
@click.option("--full-name", help="As reports are to give it.")
@_on_store
def change(store: "Store", name: str, role: "Role | None", disabled: bool | None, full_name: str | None) -> None:
    """Change an account's role or full name, or disable it."""
    from inkstand.casework.auth import accounts

    accounts.change(store, accounts.named(store, name).id, WHO, role, disabled, full_name)


@user.command()
@name
@click.option("--label", default="made on the command line", help="What it is for.")
@click.option("--revoke", is_flag=True, help="End all the account's tokens, and make none.")
@_on_store
def token(store: "Store", name: str, label: str, revoke: bool) -> None:
    """Print a new API token."""
    from inkstand.casework.auth import accounts, credentials

    if revoke:
        credentials.revoke_tokens(store, accounts.named(store, name), WHO)
    else:
        click.echo(credentials.grant_token(store, accounts.named(store, name), label, WHO))


@user.command("list")
@options.as_json
@_on_store
def list_accounts(store: "Store", as_json: bool) -> None:
    """List the accounts."""
    from inkstand.casework.auth import accounts

    for each in accounts.every(store):
        state = " (disabled)" if each.disabled else "" if each.has_password else " (no password yet)"
        emit(as_json, [f"{each.name:<20} {each.role:<14} {each.full_name}{state}"], each)
