"""Ranks the stored documents for some questioned writing."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from inkstand.analysis.evidence.comparison import Pool
from inkstand.analysis.evidence.declining import about
from inkstand.analysis.results import Analysis
from inkstand.casework.search import index
from inkstand.casework.storage.errors import StoreError
from inkstand.casework.storage.store import Store

LEADS_ONLY = "These are leads, not identifications: some document comes first even if its writer is a stranger."
NO_LEADS = "No other stored document has handwriting."
CURRENT_PAGE = """
    SELECT d.id, d.name, c.name AS "case", number AS page, w.name AS writer
    FROM pages JOIN documents d ON d.id = document_id
    LEFT JOIN cases c ON c.id = d.case_id LEFT JOIN exhibits e ON e.id = exhibit_id
    LEFT JOIN writers w ON w.id = writer_id
    WHERE run_id = ? AND superseded_by IS NULL AND disposed_at IS NULL AND d.discarded IS NOT 1
"""
NOT_SEARCHED = """
    SELECT count(*) FROM documents WHERE disposed_at IS NULL AND superseded_by IS NULL AND id IN (
        SELECT document_id FROM pages WHERE run_id < ?
        UNION SELECT document_id FROM jobs WHERE document_id NOT IN (SELECT document_id FROM pages)
    )
"""


@dataclass(frozen=True)
class Lead:
    """A document, by its best page."""

    id: int
    name: str
    case: str | None
    page: int
    score: float
    writer: str | None


def close_to_home(store: Store, document_id: int) -> set[int]:
    """Every copy of each file that is in a case, or in a comparison, with a copy of this one."""
    query = """
        WITH copies AS (SELECT id, case_id FROM documents WHERE sha256 = (SELECT sha256 FROM documents WHERE id = ?)),
        compared AS (SELECT run_id, document_id FROM run_inputs JOIN runs ON id = input_run_id)
        SELECT id FROM documents WHERE sha256 IN (
            SELECT sha256 FROM documents WHERE id IN (SELECT id FROM copies) OR case_id IN (SELECT case_id FROM copies)
                OR id IN (SELECT document_id FROM compared WHERE run_id IN (
                    SELECT run_id FROM compared WHERE document_id IN (SELECT id FROM copies)
                ))
        )
    """
    return set(store.column(query, document_id))


def leads_for(
    store: Store, pages: Sequence[Analysis], count: int, but: Container[int] = ()
) -> tuple[list[Lead], list[str]]:
    """The leads, best first, and what a reader should know of them."""
    questioned = Pool(pages)
    if not questioned.specimen.media:
        raise StoreError("No handwriting was found, so there is nothing to search for.")
    try:
        run_ids, scores = index.scores(store, questioned.lines.hand)
    except OSError as error:
        raise StoreError(
            f"The search index in {store.folder} cannot be brought up to date: {error.strerror}."
        ) from error
    leads: dict[int, Lead] = {}
    for row in np.argsort(-scores):
        if len(leads) == count or np.isinf(scores[row]):
            break
        for page in store.rows(CURRENT_PAGE, int(run_ids[row])):
            if page["id"] not in but:
                leads.setdefault(page["id"], Lead(**page, score=round(float(scores[row]), 3)))
    notes = [
        LEADS_ONLY if leads else NO_LEADS,
        *([about("a", questioned.decline).reason] if questioned.decline else []),
    ]
    if waiting := store.value(NOT_SEARCHED, int(run_ids[0]) if len(run_ids) else np.iinfo(np.int64).max):
        notes.append(f"Documents that await analysis by the current models were not searched: {waiting}.")
    return list(leads.values()), notes
