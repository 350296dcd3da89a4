"""What people write: custody notes on exhibits, and observations, opinions and reviews of comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from inkstand.casework.cases import Exhibit
from inkstand.casework.comparisons import Pairing
from inkstand.casework.storage import audit
from inkstand.casework.storage.clock import now
from inkstand.casework.storage.store import Store, StoreError
from inkstand.casework.storage.typed_text import paragraphs

Kind: TypeAlias = Literal["custody", "observation", "opinion", "agrees", "disagrees"]

SELECT = """SELECT n.id, kind, who, ifnull(full_name, who) AS full_name, text, run_id, opinion_id, made_at
            FROM notes n LEFT JOIN accounts ON name = who WHERE subject = ? ORDER BY n.id"""
# An examiner's own notes show them the result. An issued report shows it to all.
OPENED = """SELECT subject FROM notes WHERE who = ? AND run_id NOT NULL
            UNION SELECT subject FROM reports, json_each(run_ids) j JOIN pairings p ON p.id = j.value"""


@dataclass(frozen=True)
class Note:
    id: int
    kind: Kind
    who: str
    full_name: str
    text: str
    run_id: int | None
    opinion_id: int | None
    made_at: str


def on(store: Store, subject: str) -> list[Note]:
    return [Note(**row) for row in store.rows(SELECT, subject)]


def opened_to(store: Store, who: str) -> set[str]:
    """The subjects whose results this examiner may see, in a lab that hides them at first."""
    return {subject for (subject,) in store.rows(OPENED, who)}


def progress(store: Store, case_id: int) -> dict[str, Kind]:
    """For each subject of a case that has one, its latest opinion or review."""
    query = """SELECT n.subject, kind FROM documents d JOIN pairings p ON questioned_id = d.id
               JOIN notes n ON n.subject = p.subject WHERE case_id = ? AND kind != 'observation' ORDER BY n.id"""
    return {row["subject"]: row["kind"] for row in store.rows(query, case_id)}


def standing_opinions(notes: Sequence[Note]) -> dict[str, Note]:
    """Each examiner's latest."""
    return {note.who: note for note in notes if note.kind == "opinion"}


def reviews_of(who: str, notes: Sequence[Note]) -> list[Note]:
    """Of all that examiner's opinions."""
    own = {note.id for note in notes if note.who == who}
    return [note for note in notes if note.opinion_id in own]


def add_custody(store: Store, exhibit: Exhibit, who: str, text: str) -> None:
    with store.transaction():
        note_id = _add(store, exhibit.subject, "custody", who, paragraphs(text, "the custody note"), None, None)
        audit.record(
            store, who, "added a custody note", None, [("note", note_id)], exhibit.case_id, exhibit=exhibit.label
        )


def add_finding(store: Store, pairing: Pairing, kind: Kind, who: str, text: str, opinion_id: int | None = None) -> None:
    is_review = kind in ("agrees", "disagrees")
    text = paragraphs(text, "your reasons" if is_review else f"your {kind}", required=kind != "agrees")
    with store.transaction():
        standing = standing_opinions(on(store, pairing.subject))
        if is_review and opinion_id not in [opinion.id for author, opinion in standing.items() if author != who]:
            raise StoreError("A review is of another examiner's latest opinion. Look at the page again.")
        note_id = _add(store, pairing.subject, kind, who, text, pairing.run_id, opinion_id if is_review else None)
        action = f"reviewed an opinion and {kind}" if is_review else f"saved an {kind}"
        audit.record(store, who, action, pairing.questioned_id, [("note", note_id)], run=pairing.run_id)


def _add(
    store: Store, subject: str, kind: Kind, who: str, text: str, run_id: int | None, opinion_id: int | None
) -> int:
    return store.insert(
        "notes", subject=subject, kind=kind, who=who, text=text, run_id=run_id, opinion_id=opinion_id, made_at=now()
    )
