"""The train split of the corpus. Nothing in `training/` that fits a model on pages can see another."""

import csv
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from inkstand.analysis.results import Box
from inkstand.drivers.formats import read_sheets
from inkstand.drivers.page import Page
from inkstand.drivers.rasteriser import rasterise
from inkstand.pages import read_file

# The corpus has other sets, one of which must never be fitted on. The model card credits these.
FITTED_SETS = "iam", "csafe", "copiste", "ondb"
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

    def read_as_given(self) -> Page:
        """For the line network's own training: `read` needs that network, to find a pen device's axes."""
        with self.path.open("rb") as file:
            sheet = next(read_sheets(file))
        return sheet if isinstance(sheet, Page) else rasterise(sheet)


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
        if row["split"] == "train" and row["set"] in FITTED_SETS
    ]


def some_pages(pages: Sequence[CorpusPage], writers_of_each_set: Mapping[str, int]) -> list[CorpusPage]:
    """Two pages of each set's first few writers, and one that the line network is judged on."""
    by_writer = defaultdict[str, list[CorpusPage]](list)
    for page in sorted(pages, key=lambda page: not page.style):
        by_writer[page.writer].append(page)
    chosen = [next(page for page in pages if page.held_out and page.lines)]
    for source, count in writers_of_each_set.items():
        writers = [own for own in by_writer.values() if own[0].source == source and own[1:] and not own[0].held_out]
        chosen += [page for own in writers[:count] for page in own[:2]]
    return chosen


def _rows(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))
