"""Which entries of the audit log are a case's own."""

import json

from inkstand.casework.storage import audit
from inkstand.casework.storage.database import AMONG
from inkstand.casework.storage.store import Store

FILED, UNFILED, MOVED_OUT = "put in an exhibit", "put in the tray", "moved out of the case"
# It names both cases, so it is in neither's disclosure.
BETWEEN_CASES = "moved between cases"
# The last is 0.2.0's.
MOVES = f"'{FILED}', '{UNFILED}', '{MOVED_OUT}', 'put back in the tray'"
MERGED = "SELECT id FROM cases WHERE ?1 IN (id, merged_into)"
EVER_HELD = f"""SELECT id FROM documents WHERE case_id = ?1
                UNION SELECT document_id FROM audit WHERE case_id IN ({MERGED}) AND action IN ({MOVES})"""
# An entry about a document that names no case is of the case which next moved it, or else of the one that has it.
OWN = f"""
    SELECT id FROM audit WHERE case_id IN ({MERGED})
    UNION SELECT id FROM audit a WHERE document_id IN ({EVER_HELD}) AND +case_id IS NULL AND coalesce(
        (SELECT case_id FROM audit WHERE document_id = a.document_id AND id > a.id AND +case_id AND action IN ({MOVES})
         ORDER BY id LIMIT 1),
        (SELECT case_id FROM documents WHERE id = a.document_id)
    ) IN ({MERGED})
"""
SHARED = f"""SELECT a.id FROM audit a, json_each(details, '$.case_ids')
             WHERE action = '{BETWEEN_CASES}' AND value IN ({MERGED})"""


def own_entries(store: Store, case_id: int) -> list[int]:
    """Their numbers. They name no other case."""
    return store.column(f"{OWN} ORDER BY 1", case_id)


def latest(store: Store, case_id: int, count: int, skip: int) -> list[audit.Entry]:
    """For the lab's own eyes: with the entries that it shares with other cases."""
    chosen = store.column(f"{OWN} UNION {SHARED} ORDER BY 1 DESC LIMIT ?2 OFFSET ?3", case_id, count, skip)
    return [
        audit.Entry(**row)
        for row in store.rows(f"{audit.SELECT} WHERE id {AMONG} ORDER BY id DESC", json.dumps(chosen))
    ]


def left_for_the_tray(store: Store, case_id: int) -> list[int]:
    """The documents that were once in the case, and are now in none."""
    query = f"""SELECT id FROM documents WHERE id IN ({EVER_HELD})
                AND case_id IS NULL AND disposed_at IS NULL AND superseded_by IS NULL"""
    return store.column(query, case_id)
