"""Puts documents into exhibits, and takes them out again."""

from collections.abc import Iterable

from inkstand.casework import cases
from inkstand.casework.intake import arrivals
from inkstand.casework.storage import audit
from inkstand.casework.storage.files import drafted
from inkstand.casework.storage.store import Store, StoreError

CURRENT = "SELECT sha256, case_id FROM documents WHERE id = ? AND superseded_by IS NULL AND disposed_at IS NULL"
COMPARED = """SELECT 1 FROM runs r JOIN run_inputs i ON i.input_run_id = r.id JOIN pairings p ON p.id = i.run_id
              JOIN documents d ON d.id = r.document_id JOIN documents q ON q.id = questioned_id
              WHERE d.id = ? AND q.case_id = d.case_id"""


def receive(
    store: Store,
    chunks: Iterable[bytes],
    arrival: arrivals.Arrival,
    case: str | None = None,
    exhibit_id: int | None = None,
    who: str = "",
    replaces: int | None = None,
) -> int:
    """A file that another exhibit already holds stays there, so that it is never on both sides."""
    with drafted(store, chunks) as draft, store.transaction():
        document_id = arrivals.record(store, draft, arrival, case)
        if exhibit_id and not store.value("SELECT exhibit_id FROM documents WHERE id = ?", document_id):
            assign(store, document_id, exhibit_id, who)
        if replaces and replaces != document_id:
            arrivals.supersede(store, replaces, document_id, who)
    return document_id


def assign(store: Store, document_id: int, exhibit_id: int | None, who: str) -> None:
    """With no exhibit, it goes back to the tray. One that has been compared stays in its case."""
    with store.transaction():
        exhibit = cases.exhibit(store, exhibit_id) if exhibit_id else None
        found = store.rows(CURRENT, document_id)
        if not found or (exhibit_id and not (exhibit and cases.is_open(store, exhibit.case_id))):
            raise StoreError("That document or exhibit is no longer there. Look at the page again.")
        (sha256, present_case), case_id = found[0], exhibit.case_id if exhibit else None
        if present_case and case_id != present_case and store.value(COMPARED, document_id):
            if exhibit:
                raise StoreError("The document has been compared, so it stays in its case. Upload it to the other.")
            case_id = present_case
        same = "SELECT id, exhibit_id FROM documents WHERE sha256 = ? AND case_id IS ? AND id != ?"
        for twin_id, twin_exhibit in store.rows(same, sha256, case_id, document_id):
            if twin_exhibit not in (None, exhibit_id):
                raise StoreError("Another exhibit of that case already holds this very file.")
            arrivals.supersede(store, document_id, twin_id, who)
            document_id = twin_id
        move = "UPDATE documents SET case_id = ?, exhibit_id = ?, superseded_by = NULL WHERE id = ?"
        store.rows(move, case_id, exhibit_id, document_id)
        action, label = ("put in an exhibit", exhibit.label) if exhibit else ("put back in the tray", None)
        audit.record(
            store, who, action, document_id, [("document", document_id)], present_case or case_id, exhibit=label
        )
