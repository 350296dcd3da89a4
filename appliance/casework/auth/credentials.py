"""Random secrets that stand for an account for a while. The store keeps only their hashes."""

import hashlib
import secrets
from datetime import timedelta
from typing import Literal, TypeAlias

from inkstand.casework.auth import accounts
from inkstand.casework.auth.accounts import Account
from inkstand.casework.storage import audit
from inkstand.casework.storage.clock import now
from inkstand.casework.storage.store import Store
from inkstand.casework.storage.typed_text import one_line

# A `set-up` link makes the first administrator, an `invitation` sets a password, and a `visit` opens the demo.
Kind: TypeAlias = Literal["session", "token", "set-up", "invitation", "visit"]

LIFETIMES: dict[Kind, timedelta] = {
    "session": timedelta(hours=12),
    "token": timedelta(days=365),
    "set-up": timedelta(days=1),
    "invitation": timedelta(days=3),
    "visit": timedelta(days=7),
}
LIVE = "SELECT account_id FROM credentials WHERE sha256 = ? AND kind = ? AND expires_at > ?"


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def grant(store: Store, kind: Kind, account: Account | None, label: str = "") -> str:
    secret = secrets.token_hex(24)
    with store.transaction():
        # Only sessions are cleared away by the time, since the clock may be wrong.
        spent = "DELETE FROM credentials WHERE kind = 'session' AND expires_at < ? OR kind = 'set-up' AND kind = ?"
        store.rows(spent, now(), kind)
        store.insert(
            "credentials",
            sha256=_hash(secret),
            kind=kind,
            account_id=account and account.id,
            label=label,
            expires_at=now(LIFETIMES[kind]),
        )
    return secret


def is_live(store: Store, kind: Kind, secret: str) -> bool:
    return bool(store.rows(LIVE, _hash(secret), kind, now()))


def holder(store: Store, kind: Kind, secret: str) -> Account | None:
    account = accounts.get(store, store.value(LIVE, _hash(secret), kind, now()))
    return None if account is None or account.disabled else account


def revoke(store: Store, secret: str) -> None:
    store.rows("DELETE FROM credentials WHERE sha256 = ?", _hash(secret))


def invite(store: Store, account: Account, who: str) -> str:
    """The account's password no longer works. Returns the secret of the link that sets a new one."""
    with store.transaction():
        accounts.set_password(store, account, None, who)
        audit.record(store, who, "made a password link", name=account.name)
        return grant(store, "invitation", account)


def grant_token(store: Store, account: Account, label: str, who: str) -> str:
    with store.transaction():
        label = one_line(label, "what the token is for")
        audit.record(store, who, "made an API token", name=account.name, label=label)
        return grant(store, "token", account, label)


def tokens_of(store: Store, account: Account) -> list[tuple[str, str, str]]:
    """Each one's hash, label and expiry."""
    query = "SELECT sha256, label, expires_at FROM credentials WHERE kind = 'token' AND account_id = ? ORDER BY rowid"
    return [(sha256, label, expires_at) for sha256, label, expires_at in store.rows(query, account.id)]


def revoke_tokens(store: Store, account: Account, who: str, sha256: str | None = None) -> None:
    """One, or all."""
    with store.transaction():
        delete = """DELETE FROM credentials WHERE kind = 'token' AND account_id = ? AND sha256 = ifnull(?, sha256)
                    RETURNING label"""
        for (label,) in store.rows(delete, account.id, sha256):
            audit.record(store, who, "revoked an API token", name=account.name, label=label)
