"""One comparison with all that its page and its part of a report show."""

from dataclasses import dataclass
from functools import reduce

from inkstand.analysis.results import Analysis, Box, Comparison, Place, Side
from inkstand.casework import documents, notes, runs
from inkstand.casework.comparisons import Pairing
from inkstand.casework.documents import Document
from inkstand.casework.storage.store import Store, StoreError

SIDES: dict[Side, str] = {"a": "Questioned", "b": "Known"}


@dataclass(frozen=True, eq=False)
class Sheet:
    """A page as it was compared."""

    document: Document
    number: int
    analysis: Analysis
    correction_ids: list[int]
    places: list[Place]

    @property
    def label(self) -> str:
        """Short enough to stand under a letter."""
        return f"no. {self.document.id}" + f" p{self.number}" * (self.document.pages > 1)

    @property
    def title(self) -> str:
        page = f", page {self.number}" if self.document.pages > 1 else ""
        return f"{self.document.tag}{page}: {self.document.name}"


@dataclass(frozen=True, eq=False)
class Examination:
    pairing: Pairing
    run: runs.Run[Comparison]
    sheets: dict[Side, list[Sheet]]
    notes: list[notes.Note]

    @classmethod
    def of(cls, store: Store, pairing: Pairing) -> "Examination":
        run, sheets = runs.comparison(store, pairing.run_id), {side: list[Sheet]() for side in SIDES}
        assert run
        marked = [*run.result.places, *(place for decline in run.result.declined for place in decline.places)]
        for side in SIDES:
            for count, page in enumerate(runs.compared_pages(store, run.id, side), 1):
                if not (document := documents.get(store, page.document_id)):
                    raise StoreError("A document of this comparison has been disposed of.")
                own = [place for place in marked if (place.side, place.page) == (side, count)]
                sheets[side].append(Sheet(document, page.number, page.analysis, page.correction_ids, own))
        return cls(pairing, run, sheets, notes.on(store, pairing.subject))


def written_area(analysis: Analysis) -> Box:
    """With a little room around it. A blank page is shown whole."""
    sheet = Box(0, 0, analysis.width_px, analysis.height_px)
    x, y, w, h = reduce(Box.union, [line.box for line in analysis.lines] or [sheet])
    room = max(w, h) // 40
    return Box(x - room, y - room, w + 2 * room, h + 2 * room)


def px_per_unit(analysis: Analysis, unit: str) -> float:
    """Pixels to the millimetre, or to the middle zone: whichever the comparison is in."""
    if unit == "mm" and analysis.px_per_mm:
        return analysis.px_per_mm
    middle = analysis.measures.get("middle_zone")
    return middle.mean * (analysis.px_per_mm or 1) if middle else analysis.width_px / 60
