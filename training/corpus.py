"""The train split of the corpus. Nothing in `training/` that fits a model on pages can see another."""

import csv
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from inkstand.analysis.results import Box
from inkstand.drivers.page import Page
from inkstand.pages import read_file

HELD_OUT_ONE_WRITER_IN = 12


@dataclass(frozen=True)
class CorpusPage:
    path: Path
    source: str
    writer: str
    style: str
    joined_pct: float | None
    lines: list[tuple[Box, str]]

    @property
    def held_out(self) -> bool:
        """Whether the line network is kept from this writer, so that its thresholds can be chosen fairly."""
        return zlib.crc32(self.writer.encode()) % HELD_OUT_ONE_WRITER_IN == 0

    def read(self) -> Page:
        return next(read_file(self.path))


def train_pages(corpus: Path) -> list[CorpusPage]:
    lines = defaultdict[str, list[tuple[Box, str]]](list)
    for row in _rows(corpus / "lines.csv"):
        lines[row["file"]].append((Box(*(int(row[key]) for key in "xywh")), row["text"]))
    return [
        CorpusPage(
            corpus / row["file"],
            row["set"],
            row["writer"],
            row["style"],
            float(row["joined_pct"]) if row["joined_pct"] else None,
            lines[row["file"]],
        )
        for row in _rows(corpus / "pages.csv")
        if row["split"] == "train"
    ]


def _rows(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))
