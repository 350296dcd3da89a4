"""Regions of a page that an examiner has made items of their own, each in an exhibit of the document's case."""

import json
from dataclasses import dataclass

from inkstand.analysis.results import Box
from inkstand.casework import cases, documents
from inkstand.casework.queue import jobs
from inkstand.casework.storage import audit
from inkstand.casework.storage.errors import StoreError
from inkstand.casework.storage.store import Store

MOST_OF_A_DOCUMENT = 100


@dataclass(frozen=True)
class Region:
    id: int
    page: int
    box: Box
    exhibit: str


def of_document(store: Store, document_id: int) -> list[Region]:
    query = """SELECT r.id, page, box, label AS exhibit FROM regions r JOIN exhibits e ON e.id = exhibit_id
               WHERE document_id = ? ORDER BY r.id"""
    return [Region(**{**row, "box": Box(*json.loads(row["box"]))}) for row in store.rows(query, document_id)]


def mark(store: Store, document_id: int, page: int, box: Box, exhibit_id: int, who: str) -> int:
    with store.transaction():
        document, exhibit = documents.get(store, document_id), cases.require_exhibit(store, exhibit_id)
        if not (document and document.is_current and document.case_id == exhibit.case_id):
            raise StoreError("A region must be of a current document, and go into an exhibit of the same case.")
        if len(marked := of_document(store, document_id)) >= MOST_OF_A_DOCUMENT:
            raise StoreError(f"A document can have {MOST_OF_A_DOCUMENT} regions. Withdraw some.")
        if any((each.page, each.box) == (page, box) for each in marked):
            raise StoreError("That region is an item already.")
        region_id = store.insert(
            "regions", document_id=document_id, page=page, box=json.dumps(box), exhibit_id=exhibit_id
        )
        said = {"region": region_id, "page": page, "box": box, "exhibit": exhibit.label}
        audit.record(store, who, "marked a region", document_id, [("region", region_id)], exhibit.case_id, **said)
        jobs.enqueue(store, document_id)
    return region_id


def withdraw(store: Store, document_id: int, region_id: int, who: str) -> None:
    """Its analyses and comparisons stay."""
    with store.transaction():
        for region in (each for each in of_document(store, document_id) if each.id == region_id):
            audit.require_sound(store, rows := audit.rows_of("region", [region_id]))
            store.rows("UPDATE regions SET exhibit_id = NULL WHERE id = ?", region_id)
            audit.record(store, who, "withdrew a region", document_id, rows, region=region_id, exhibit=region.exhibit)
            if store.value("SELECT state != 'done' FROM documents WHERE id = ?", document_id):  # it may be the cause
                jobs.enqueue(store, document_id)
