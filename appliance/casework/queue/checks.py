"""The slow checks as the daemon last made them. While there are none, they are due, and no page is analysed."""

from collections.abc import Iterable
from dataclasses import astuple

from inkstand.casework.storage.store import Store
from inkstand.doctor import MODELS, SELF_TEST, Finding


def read(store: Store) -> list[Finding]:
    return [Finding(*row) for row in store.rows("SELECT * FROM checks ORDER BY rowid")]


def save(store: Store, findings: Iterable[Finding]) -> None:
    with store.transaction():
        make_due(store)
        for finding in findings:
            store.rows("INSERT INTO checks VALUES (?, ?, ?)", *astuple(finding))


def make_due(store: Store) -> None:
    store.rows("DELETE FROM checks")


def is_due(store: Store) -> bool:
    return not store.value("SELECT 1 FROM checks LIMIT 1")


def unfitness(store: Store) -> str | None:
    """Why the analysis must not be used."""
    return next((f.detail for f in read(store) if f.check in (MODELS, SELF_TEST) and f.state == "fault"), None)
