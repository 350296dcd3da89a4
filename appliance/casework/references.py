"""Reference collections: cases whose known writers stand for a relevant population. Each other case can choose one."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from inkstand.analysis.evidence.comparison import Pool
from inkstand.analysis.evidence.reference import Reference
from inkstand.analysis.evidence.specimen import Specimen
from inkstand.casework import cases, documents, runs
from inkstand.casework.intake import arrivals, filing
from inkstand.casework.runs import EMPTIED
from inkstand.casework.storage import audit
from inkstand.casework.storage.store import Store, StoreError

MOST_PAGES = 1000
COLLECTIONS = f"SELECT id, name FROM cases WHERE id IN (SELECT id FROM reference_collections) AND {cases.OPEN}"
PAGES = """
    SELECT writer_id, run_id FROM exhibits e JOIN documents d ON exhibit_id = e.id JOIN pages ON document_id = d.id
    WHERE e.case_id = ? AND writer_id AND superseded_by IS NULL AND state != 'failed' ORDER BY writer_id, run_id
"""
IN_USE = f"""
    SELECT 1 FROM case_references WHERE collection_id = ? AND {cases.OPEN}
    UNION SELECT 1 FROM run_references JOIN runs USING (id) WHERE collection_id = ? AND result != '{EMPTIED}'
"""


class Basis(NamedTuple):
    """What a comparison takes from a collection. It is a row of `run_references`."""

    collection_id: int
    analyses: str


def collections(store: Store) -> list[tuple[int, str]]:
    """Each one's id and name."""
    return [(id_, name) for id_, name in store.rows(f"{COLLECTIONS} ORDER BY name")]


def open_collection(store: Store, name: str, who: str) -> int:
    """The collection of that name, which is made if there is none."""
    with store.transaction():
        is_new = not store.value("SELECT 1 FROM cases WHERE name = ?", cases.case_name(store, name))
        collection_id = cases.open_case(store, name, who)
        if is_new:
            store.insert("reference_collections", id=collection_id)
            sealed: audit.Row = "reference collection", collection_id
            audit.record(store, who, "made it a reference collection", None, [sealed], collection_id)
        elif collection_id not in dict(collections(store)):
            raise StoreError("A case has that name, and its writing must stay its own. Choose another name.")
    return collection_id


def add_writer(
    store: Store, collection: cases.Case, chunks: Iterable[bytes], arrival: arrivals.Arrival, who: str
) -> bool:
    """False if the collection has the file already. Writers are numbered, since a file's name may be anyone's."""
    if not collection.is_reference:
        raise StoreError(f"{collection.name} is a case, and not a reference collection.")
    document_id = filing.receive(store, chunks, arrival, collection.name)
    with store.transaction():
        if store.value("SELECT exhibit_id FROM documents WHERE id = ?", document_id):
            return False
        label, writer = f"R{document_id}", f"Writer {document_id}"
        exhibit_id = store.value("SELECT id FROM exhibits WHERE case_id = ? AND label = ?", collection.id, label)
        exhibit_id = exhibit_id or cases.save_exhibit(store, collection.id, label, "", writer, who)
        filing.assign(store, document_id, exhibit_id, who)
    return True


def chosen_by(store: Store, case_id: int | None) -> int | None:
    collection_id: int | None = store.value("SELECT collection_id FROM case_references WHERE id = ?", case_id)
    return collection_id


def choose(store: Store, case_id: int, collection_id: int | None, who: str) -> None:
    """With no collection, the case goes back to the calibration's own writers."""
    if collection_id:
        read(store, collection_id)  # refuses one that could not be used
    with store.transaction():
        names, before = dict(collections(store)), chosen_by(store, case_id)
        if case_id in names or (collection_id and collection_id not in names):
            raise StoreError("Only a case can choose, and only a reference collection can be chosen.")
        if collection_id != before:
            store.rows("REPLACE INTO case_references (id, collection_id) VALUES (?, ?)", case_id, collection_id)
            said = {"from": names.get(before or 0, "none"), "to": names.get(collection_id or 0, "none")}
            audit.record(
                store, who, "chose the reference writers", None, [("case reference", case_id)], case_id, **said
            )


def is_in_use(store: Store, collection_id: int) -> bool:
    """Whether a case that is not disposed of has chosen it, or has a comparison that rests on it."""
    return bool(store.value(IN_USE, collection_id, collection_id))


def basis_for(store: Store, case_id: int | None) -> Basis | None:
    """What a comparison in this case would rest on now."""
    if not (collection_id := chosen_by(store, case_id)):
        return None
    by_writer: dict[int, list[int]] = {}
    for writer_id, run_id in store.rows(PAGES, collection_id):
        by_writer.setdefault(writer_id, []).append(run_id)
    return Basis(collection_id, json.dumps(list(by_writer.values())))


def read(store: Store, collection_id: int) -> Reference:
    if not (name := dict(collections(store)).get(collection_id)):
        raise StoreError("There is no such reference collection.")
    held = [each for each in documents.of_case(store, collection_id) if each.writer_id and each.state != "failed"]
    if any(document.state == "queued" for document in held):
        raise StoreError(f"The reference collection {name} is still being analysed. Try again in a moment.")
    if sum(document.pages for document in held) > MOST_PAGES:
        raise StoreError(f"A reference collection can have {MOST_PAGES:,} pages. Take some out of {name}.")
    by_writer: dict[int | None, list[Specimen]] = {}
    for document in held:
        if not (pool := Pool([run.result for run in runs.comparable_analyses(store, document.id)])).decline:
            by_writer.setdefault(document.writer_id, []).append(pool.specimen)
    return Reference.of(name, by_writer.values())
