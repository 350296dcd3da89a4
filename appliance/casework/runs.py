"""Analyses and comparisons, kept for good with what made them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from inkstand.analysis.results import Analysis, Comparison, Side, Style
from inkstand.casework.items import Item, Key
from inkstand.casework.storage import audit
from inkstand.casework.storage.clock import now
from inkstand.casework.storage.database import AMONG
from inkstand.casework.storage.errors import StoreError
from inkstand.casework.storage.store import Store
from inkstand.models import model_version
from inkstand.version import __version__

Result = TypeVar("Result", Analysis, Comparison)
# The result of a run whose case has been disposed of.
EMPTIED = "null"


@dataclass(frozen=True)
class Run(Generic[Result]):
    id: int
    software_version: str
    model_version: str
    made_at: str
    result: Result


@dataclass(frozen=True)
class ComparedPage:
    key: Key
    number: int
    analysis: Analysis
    correction_ids: list[int]


def _add(store: Store, result: Result, corrections: Sequence[int] = (), **of_what: int) -> int:
    return store.insert(
        "runs",
        kind="analysis" if isinstance(result, Analysis) else "comparison",
        corrections=json.dumps(corrections),
        software_version=__version__,
        model_version=model_version(),
        made_at=now(),
        result=msgspec.json.encode(result).decode(),
        **of_what,
    )


def _select(store: Store, result: type[Result], clause: str, *values: object) -> list[Run[Result]]:
    rows = store.rows(f"SELECT id, software_version, model_version, made_at, result FROM runs {clause}", *values)
    return [Run(**{**row, "result": msgspec.json.decode(row["result"], type=result)}) for row in rows]


def record_analyses(store: Store, document_id: int, pages: Sequence[Analysis], correction_ids: Sequence[int]) -> None:
    with store.transaction():
        rows: list[audit.Row] = [("pages", document_id)]
        for number, page in enumerate(pages, 1):
            run_id = _add(store, page, correction_ids, document_id=document_id, page=number)
            rows.append(("run", run_id))
            point_to_run = "REPLACE INTO pages (document_id, number, run_id, style) VALUES (?, ?, ?, ?)"
            store.rows(point_to_run, document_id, number, run_id, page.style.label)
        audit.record(store, "analysis", "analysed", document_id, rows, pages=len(pages), models=model_version())


def record_region(store: Store, region_id: int, analysis: Analysis, correction_ids: Sequence[int]) -> None:
    with store.transaction():
        (place,) = store.rows("SELECT document_id, page FROM regions WHERE id = ?", region_id)
        run_id = _add(store, analysis, correction_ids, region_id=region_id, **place)
        store.rows("UPDATE regions SET run_id = ? WHERE id = ?", run_id, region_id)
        rows: list[audit.Row] = [("run", run_id), ("region run", run_id), ("region", region_id)]
        audit.record(store, "analysis", "analysed a region", place["document_id"], rows, region=region_id)


def are_up_to_date(store: Store, item: Item | None, correction_ids: Sequence[int]) -> bool:
    """Whether analysing the item again would change nothing."""
    alike = f"SELECT 1 FROM runs WHERE id {AMONG} AND (software_version, model_version, corrections) = (?, ?, ?)"
    made = (__version__, model_version(), json.dumps(correction_ids))
    return bool(
        item and item.analyses and len(store.rows(alike, json.dumps(item.analyses), *made)) == len(item.analyses)
    )


def current_analyses(store: Store, document_id: int, page: int | None = None) -> list[Run[Analysis]]:
    """Of one page, or of all in order."""
    clause = "JOIN pages p ON run_id = id WHERE p.document_id = ? AND number = ifnull(?, number) ORDER BY number"
    return _select(store, Analysis, clause, document_id, page)


def styles_of(store: Store, run_ids: Sequence[int]) -> list[Style]:
    """Each one's flag in full, without the rest of its analysis."""
    query = f"SELECT result -> 'style' FROM runs WHERE id {AMONG}"
    return [msgspec.json.decode(style, type=Style) for style in store.column(query, json.dumps(run_ids))]


def analyses_after(store: Store, run_id: int, count: int) -> list[Run[Analysis]]:
    """The next ones that the current models made."""
    clause = "WHERE id > ? AND kind = 'analysis' AND model_version = ? AND result != ? ORDER BY id LIMIT ?"
    return _select(store, Analysis, clause, run_id, model_version(), EMPTIED, count)


def comparable_analyses(store: Store, item: Item | None) -> list[Run[Analysis]]:
    if not item or item.state != "done":
        raise StoreError("Every document must be analysed before it is compared.")
    pages = _select(store, Analysis, f"WHERE id {AMONG} ORDER BY id", json.dumps(item.analyses))
    if any(run.model_version != model_version() for run in pages):
        raise StoreError("A document was analysed with other models. Restart Inkstand, and it is analysed again.")
    return pages


def add_comparison(store: Store, result: Comparison, a: Sequence[Run[Analysis]], b: Sequence[Run[Analysis]]) -> int:
    run_id = _add(store, result)
    for side, pages in (("a", a), ("b", b)):
        for page in pages:
            store.insert("run_inputs", run_id=run_id, side=side, input_run_id=page.id)
    return run_id


def analyses_made(store: Store, document_id: int, page: int) -> list[tuple[int, str]]:
    """Each one's id and time, the latest first."""
    query = "SELECT id, made_at FROM runs WHERE document_id = ? AND page = ? AND region_id IS NULL ORDER BY id DESC"
    return [(id_, made_at) for id_, made_at in store.rows(query, document_id, page)]


def analysis(store: Store, document_id: int, page: int, run_id: int) -> Run[Analysis] | None:
    clause = "WHERE document_id = ? AND page = ? AND id = ?"
    return next(iter(_select(store, Analysis, clause, document_id, page, run_id)), None)


def comparison(store: Store, run_id: int) -> Run[Comparison] | None:
    return next(iter(_select(store, Comparison, "WHERE id = ? AND kind = 'comparison'", run_id)), None)


def compared_pages(store: Store, run_id: int, side: Side) -> list[ComparedPage]:
    """In the order that a `Place` counts them."""
    query = """SELECT document_id, region_id, page, result, corrections FROM run_inputs JOIN runs ON id = input_run_id
               WHERE run_id = ? AND side = ? ORDER BY id"""
    rows = store.rows(query, run_id, side)
    return [
        ComparedPage(
            key=Key(row["document_id"], row["region_id"]),
            number=row["page"],
            analysis=msgspec.json.decode(row["result"], type=Analysis),
            correction_ids=json.loads(row["corrections"]),
        )
        for row in rows
    ]
