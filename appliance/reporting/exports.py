"""Measures as CSV and JSON."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from inkstand.casework import runs
from inkstand.casework.documents import Document
from inkstand.casework.storage.store import Store

COLUMNS = (
    *("case", "exhibit", "writer", "document", "name", "sha256", "page", "run", "software_version", "model_version"),
    *("style", "measure", "unit", "mean", "sd", "count"),
)
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def _rows(store: Store, documents: Sequence[Document]) -> Iterator[dict[str, Any]]:
    for document in documents:
        about = document.case, document.exhibit, document.writer, document.id, document.name, document.sha256
        for page, run in enumerate(runs.current_analyses(store, document.id), 1):
            made = page, run.id, run.software_version, run.model_version, run.result.style.label
            for name, measure in run.result.measures.items():
                figures = name, measure.unit, measure.mean, measure.sd, measure.count
                yield dict(zip(COLUMNS, (*about, *made, *figures), strict=True)) | {"samples": measure.samples}


def measures_json(store: Store, documents: Sequence[Document]) -> bytes:
    return msgspec.json.encode(list(_rows(store, documents)))


def measures_csv(store: Store, documents: Sequence[Document]) -> bytes:
    """With the byte order mark that tells Excel it is UTF-8."""
    # Quoting all text keeps a semicolon in a name from starting a cell where that is the local separator.
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    writer.writerows([_as_text(row[column]) for column in COLUMNS] for row in _rows(store, documents))
    return text.getvalue().encode("utf-8-sig")


def _as_text(value: object) -> object:
    """A spreadsheet would run a name that starts as a formula does."""
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS) else value
