"""Puts mistakes in names and cases right. Nothing is erased, and the log says what changed, from what, to what."""

from inkstand.casework import cases, documents
from inkstand.casework.cases import Case
from inkstand.casework.intake import filing
from inkstand.casework.storage import audit
from inkstand.casework.storage.errors import StoreError
from inkstand.casework.storage.store import Store
from inkstand.casework.storage.typed_text import one_line

# All that belongs to a case: each table, and the seal that covers its `case_id`.
BELONGINGS: dict[str, audit.Kind] = {
    "documents": "document",
    "exhibits": "exhibit",
    "writers": "writer",
    "pairings": "basis",
    "reports": "report",
}


def rename_case(store: Store, case_id: int, name: str, who: str) -> None:
    name = one_line(name, "the case's name")
    with store.transaction():
        if (case := cases.require_open(store, case_id)).name == name:
            return
        if store.value("SELECT 1 FROM cases WHERE folded(name) = folded(?) AND id != ?", name, case_id):
            raise StoreError(f"Another case is named {name}. Choose another name, or merge the two.")
        rows = _sound_rows(store, "documents", "case_id = ?", case_id)  # their seals have the case's name
        _give_up_name(store, case, name, case_id)
        audit.record(store, who, "renamed the case", None, rows, case_id, **audit.changes(name=(case.name, name)))


def merge_cases(store: Store, merged_id: int, kept_id: int, who: str) -> None:
    """Everything of the first goes into the second. Writers with one name become one writer."""
    with store.transaction():
        merged, kept = cases.require_open(store, merged_id), cases.require_open(store, kept_id)
        _require_no_clash(store, merged, kept)
        twinned = _join_twins(store, merged, kept, who)
        for writer_id, name in store.rows("SELECT id, name FROM writers WHERE case_id = ?", merged_id):
            if namesake_id := cases.writer_named(store, kept_id, name):
                _pass_exhibits(store, merged_id, writer_id, namesake_id, who)
                _set_writer_name(store, merged_id, writer_id, f"{name} (merged, no. {writer_id})", who)
        rows: list[audit.Row] = []
        for table in BELONGINGS:
            rows += _sound_rows(store, table, "case_id = ?", merged_id)
            store.rows(f"UPDATE {table} SET case_id = ? WHERE case_id = ?", kept_id, merged_id)
        absorbed = "UPDATE cases SET merged_into = ?2 WHERE ?1 IN (id, merged_into) RETURNING id"
        rows += audit.rows_of("merger", store.column(absorbed, merged_id, kept_id))
        store.rows("UPDATE former_names SET case_id = ? WHERE case_id = ?", kept_id, merged_id)
        _give_up_name(store, merged, f"{merged.name} (merged, no. {merged_id})", kept_id)
        audit.record(
            store, who, "merged two cases", None, rows, kept_id, **audit.changes(case=(merged.name, kept.name))
        )
        for newest in twinned:
            filing.place_versions(store, newest.id, kept_id, newest.exhibit_id, who)


def _require_no_clash(store: Store, merged: Case, kept: Case) -> None:
    if merged.id == kept.id or merged.is_reference or kept.is_reference:
        raise StoreError("Choose two different cases. A reference collection cannot be merged.")
    taken = {exhibit.label.casefold() for exhibit in cases.exhibits(store, kept.id)}
    if both := [exhibit.label for exhibit in cases.exhibits(store, merged.id) if exhibit.label.casefold() in taken]:
        raise StoreError(f"Both cases have an exhibit {', '.join(both)}. Give one of each another label first.")


def _join_twins(store: Store, merged: Case, kept: Case, who: str) -> list[documents.Document]:
    """A file that both cases hold becomes one document. Returns these."""
    joined = []
    for document in documents.of_case(store, merged.id):
        if twin := documents.holding(store, document.sha256, kept.id):
            if document.exhibit_id and twin.exhibit_id:
                raise StoreError(f"{document.tag} and {twin.tag} are the same file. Send one back to the tray first.")
            earlier, newest = (twin, document) if document.exhibit_id else (document, twin)
            filing.mark_superseded(store, earlier.id, newest.id, who)
            joined.append(newest)
    return joined


def _give_up_name(store: Store, case: Case, name: str, heir_id: int) -> None:
    store.rows("UPDATE cases SET name = ? WHERE id = ?", name, case.id)
    store.rows(
        "UPDATE scan_requests SET case_name = (SELECT name FROM cases WHERE id = ?) WHERE case_name = ?",
        heir_id,
        case.name,
    )
    store.rows("REPLACE INTO former_names (name, case_id) VALUES (?, ?)", case.name, heir_id)


def rename_writer(store: Store, case_id: int, writer_id: int, name: str, who: str) -> None:
    """In all their exhibits. It is the same person, so their comparisons stay current."""
    name = one_line(name, "the writer's name")
    with store.transaction():
        writers = _require_writers(store, case_id, writer_id)
        if (namesake_id := cases.writer_named(store, case_id, name)) in writers.keys() - {writer_id}:
            raise StoreError(f"The case already has a writer {name}. If they are one person, merge the two.")
        if namesake_id and namesake_id != writer_id:  # one who has no exhibit left
            _set_writer_name(store, case_id, namesake_id, f"{name} (unused, no. {namesake_id})", who)
        _set_writer_name(store, case_id, writer_id, name, who)


def _set_writer_name(store: Store, case_id: int, writer_id: int, name: str, who: str) -> None:
    if said := audit.changes(name=(store.value("SELECT name FROM writers WHERE id = ?", writer_id), name)):
        rows = _sound_rows(store, "writers", "id = ?", writer_id)
        store.rows("UPDATE writers SET name = ? WHERE id = ?", name, writer_id)
        audit.record(store, who, "renamed a writer", None, rows, case_id, **said)


def merge_writers(store: Store, case_id: int, merged_id: int, kept_id: int, who: str) -> None:
    with store.transaction():
        _require_writers(store, case_id, merged_id, kept_id)
        if merged_id == kept_id:
            raise StoreError("Choose two different writers.")
        _pass_exhibits(store, case_id, merged_id, kept_id, who)


def _pass_exhibits(store: Store, case_id: int, merged_id: int, kept_id: int, who: str) -> None:
    if rows := _sound_rows(store, "exhibits", "writer_id = ?", merged_id):
        old, new = (store.value("SELECT name FROM writers WHERE id = ?", each) for each in (merged_id, kept_id))
        labels = store.column(
            "UPDATE exhibits SET writer_id = ? WHERE writer_id = ? RETURNING label", kept_id, merged_id
        )
        audit.record(
            store, who, "merged two writers", None, rows, case_id, writer={"from": old, "to": new}, exhibits=labels
        )


def _require_writers(store: Store, case_id: int, *writer_ids: int) -> dict[int, str]:
    if not (writers := cases.writers(store, cases.require_open(store, case_id).id)).keys() >= set(writer_ids):
        raise StoreError("That writer is no longer in the case. Look at the page again.")
    return writers


def discard_exhibit(store: Store, exhibit_id: int, who: str) -> None:
    """Its custody notes stay in the case's disclosure, and its label is free again."""
    with store.transaction():
        exhibit = cases.require_exhibit(store, exhibit_id)
        has_regions = store.value("SELECT 1 FROM regions WHERE exhibit_id = ?", exhibit_id)
        if has_regions or documents.of_exhibit(store, exhibit_id):
            raise StoreError("Only an empty exhibit can be discarded. Move its documents, and withdraw its regions.")
        rows = [
            *_sound_rows(store, "exhibits", "id = ?", exhibit_id),
            *audit.rows_of("discarded exhibit", [exhibit_id]),
        ]
        label = f"{exhibit.label} (discarded, no. {exhibit_id})"
        store.rows("UPDATE exhibits SET discarded = 1, label = ? WHERE id = ?", label, exhibit_id)
        said = audit.changes(label=(exhibit.label, label))
        audit.record(store, who, "discarded an exhibit", None, rows, exhibit.case_id, **said)


def _sound_rows(store: Store, table: str, condition: str, *values: object) -> list[audit.Row]:
    rows = audit.rows_of(BELONGINGS[table], store.column(f"SELECT id FROM {table} WHERE {condition}", *values))
    audit.require_sound(store, rows)
    return rows
