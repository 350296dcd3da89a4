"""Analyses and comparisons, kept for good with what made them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from appliance import __version__
from appliance.analysis.calibration import Reporting
from appliance.analysis.comparison import Pool, compare
from appliance.analysis.results import Analysis, Comparison, Side
from appliance.casework import audit
from appliance.casework.clock import now
from appliance.casework.store import Store, StoreError
from models import model_version

Result = TypeVar("Result", Analysis, Comparison)


@dataclass(frozen=True)
class Run(Generic[Result]):
    id: int
    software_version: str
    model_version: str
    made_at: str
    result: Result


@dataclass(frozen=True)
class ComparedPage:
    document_id: int
    number: int
    analysis: Analysis


def _add(store: Store, result: Result, document_id: int | None, page: int | None, corrections: Sequence[int]) -> int:
    kind = "analysis" if isinstance(result, Analysis) else "comparison"
    run_id: int = store.value(
        "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        *(kind, document_id, page, json.dumps(corrections), __version__, model_version(), now()),
        msgspec.json.encode(result).decode(),
    )
    return run_id


def _select(store: Store, result: type[Result], clause: str, *values: object) -> list[Run[Result]]:
    rows = store.rows(f"SELECT id, software_version, model_version, made_at, result FROM runs {clause}", *values)
    return [Run(row[0], row[1], row[2], row[3], msgspec.json.decode(row[4], type=result)) for row in rows]


def record_analyses(store: Store, document_id: int, pages: Sequence[Analysis], correction_ids: Sequence[int]) -> None:
    with store.transaction():
        rows: list[audit.Row] = [("pages", document_id)]
        for number, analysis in enumerate(pages, 1):
            rows.append(("run", run_id := _add(store, analysis, document_id, number, correction_ids)))
            store.rows("REPLACE INTO pages VALUES (?, ?, ?, ?)", document_id, number, run_id, analysis.style.label)
        audit.record(store, "analysis", "analysed", document_id, rows, pages=len(pages), models=model_version())


def current_analyses(store: Store, document_id: int, page: int | None = None) -> list[Run[Analysis]]:
    """Of one page, or of all in order."""
    clause = "JOIN pages p ON run_id = id WHERE p.document_id = ? AND number = ifnull(?, number) ORDER BY number"
    return _select(store, Analysis, clause, document_id, page)


def analyses_after(store: Store, run_id: int, count: int) -> list[Run[Analysis]]:
    """The next ones that the current models made."""
    clause = "WHERE id > ? AND kind = 'analysis' AND model_version = ? ORDER BY id LIMIT ?"
    return _select(store, Analysis, clause, run_id, model_version(), count)


def comparable_analyses(store: Store, document_id: int) -> list[Run[Analysis]]:
    if not store.value("SELECT 1 FROM documents WHERE id = ? AND state = 'done' AND disposed_at IS NULL", document_id):
        raise StoreError("Every document must be analysed before it is compared.")
    pages = current_analyses(store, document_id)
    if any(run.model_version != model_version() for run in pages):
        raise StoreError("A document was analysed with other models. Restart Inkstand, and it is analysed again.")
    return pages


def record_comparison(
    store: Store, questioned_id: int, known_ids: Iterable[int], reporting: Reporting, who: str
) -> int:
    if not (known := sorted(set(known_ids))) or questioned_id in known:
        raise StoreError("Choose one questioned document, and one or more different known ones.")
    a, b = (
        comparable_analyses(store, questioned_id),
        [run for each in known for run in comparable_analyses(store, each)],
    )
    b.sort(key=lambda run: run.id)  # the order in which `compared_pages` gives them back
    comparison = compare(Pool([run.result for run in a]), Pool([run.result for run in b]), reporting)
    with store.transaction():
        run_id = _add(store, comparison, None, None, [])
        for side, run in [*(("a", run) for run in a), *(("b", run) for run in b)]:
            store.rows("INSERT INTO run_inputs VALUES (?, ?, ?)", run_id, side, run.id)
        audit.record(store, who, "compared", questioned_id, [("run", run_id)], known=known)
    return run_id


def comparison(store: Store, run_id: int) -> Run[Comparison] | None:
    return next(iter(_select(store, Comparison, "WHERE id = ? AND kind = 'comparison'", run_id)), None)


def compared_pages(store: Store, run_id: int, side: Side) -> list[ComparedPage]:
    """In the order that a `Place` counts them."""
    query = """SELECT document_id, page, result FROM run_inputs JOIN runs ON id = input_run_id
               WHERE run_id = ? AND side = ? ORDER BY id"""
    rows = store.rows(query, run_id, side)
    return [ComparedPage(id_, page, msgspec.json.decode(result, type=Analysis)) for id_, page, result in rows]


def is_stale(store: Store, run_id: int) -> bool:
    """Whether an input of the comparison has since been corrected or superseded."""
    query = """SELECT 1 FROM run_inputs i JOIN runs r ON r.id = input_run_id JOIN documents d ON d.id = r.document_id
               WHERE i.run_id = ? AND (superseded_by OR state != 'done' OR r.id NOT IN (SELECT run_id FROM pages))"""
    return bool(store.value(query, run_id))
