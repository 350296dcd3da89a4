"""The doctor's slow checks, as the daemon last made them. While there are none, no page is analysed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from inkstand.casework.storage.store import Store

MODELS, SELF_TEST = "models", "self-test"


@dataclass(frozen=True)
class Finding:
    """A `warning` leaves the results sound."""

    check: str
    state: Literal["ok", "warning", "fault"]
    detail: str


def read(store: Store) -> list[Finding]:
    return [Finding(**row) for row in store.rows('SELECT name AS "check", state, detail FROM checks ORDER BY rowid')]


def save(store: Store, findings: Iterable[Finding]) -> None:
    with store.transaction():
        make_due(store)
        for finding in findings:
            store.insert("checks", name=finding.check, state=finding.state, detail=finding.detail)


def make_due(store: Store) -> None:
    store.rows("DELETE FROM checks")


def is_due(store: Store) -> bool:
    return not store.value("SELECT 1 FROM checks LIMIT 1")


def unfitness(store: Store) -> str | None:
    """Why the analysis must not be used."""
    return next((f.detail for f in read(store) if f.check in (MODELS, SELF_TEST) and f.state == "fault"), None)
