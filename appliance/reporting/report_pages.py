"""What a report says. The examiner's opinions are in one part, and the machine's output in another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from reportlab.platypus import PageBreak

from inkstand.casework import cases, corrections, documents, notes
from inkstand.casework.auth.accounts import Account
from inkstand.casework.reports import Report
from inkstand.casework.storage.clock import time_text
from inkstand.casework.storage.store import Store
from inkstand.reporting.examination import Examination, Sheet
from inkstand.reporting.report_results import machine_output
from inkstand.reporting.typesetting import as_pdf, table, text
from inkstand.version import __version__

METHOD = (
    "Each file is kept as it was received, under its SHA-256. Ruling, machine print and show-through are set aside, "
    "and lines, zones, words and letters are found and measured. Pen strokes are first drawn as a page.",
    "For the likelihood ratio, the writing is brought to one size and one pen, and neural networks describe it. The "
    "likeness of the two sides is a score, which a calibration on pairs of known origin turns into the ratio. The "
    "measures and the letter chart explain how the writing agrees and differs; the ratio is not worked from them.",
    "The ratio is bounded by what the calibration can support, and is moved towards 1 where the writing is of a kind "
    "that the models know little, shares its wording, or is faint. It is not the probability that anyone wrote "
    "anything, and it does not cover disguise, simulation, illness or change over the years. Where a calibration's "
    "writers kept one pen and one sitting, as most of those in Inkstand's own did, wrongly excluding a true writer is "
    "the likeliest error. The validation page of this version's manual gives the measured error rates.",
)


@dataclass(frozen=True)
class Front:
    """A draft has no `reference`."""

    reference: str | None
    lab: str
    case: cases.Case
    examiner: Account
    made_at: str
    summary: str
    amended: Report | None
    reason: str
    head: tuple[int, str]
    comparisons_in_case: int


def report_pdf(store: Store, front: Front, examinations: Sequence[Examination]) -> bytes:
    sheets = [sheet for each in examinations for side in each.sheets.values() for sheet in side]
    story = [*_front(front), *_exhibits(store, sheets), *_opinions(front, examinations)]
    for number, examination in enumerate(examinations, 1):
        story += [PageBreak(), *machine_output(store, examination, f"3.{number}")]
    story += [PageBreak(), *_method(front, examinations), *_corrections(store, sheets)]
    name = f"Report {front.reference}" if front.reference else "DRAFT, not issued"
    return as_pdf(story, name, front.examiner.full_name, f"{name} · Case {front.case.name[:50]}")


def _front(front: Front) -> Iterator[Any]:
    yield text("Handwriting examination report" if front.reference else "Draft of a handwriting report", "title")
    rows = [
        ("Report", front.reference or "Draft, not issued"),
        ("Laboratory", front.lab),
        ("Case", front.case.name),
        ("Examiner", f"{front.examiner.full_name} ({front.examiner.name})"),
        ("Issued" if front.reference else "Drafted", time_text(front.made_at)),
    ]
    yield table([row for row in rows if row[1]], (1, 5), headed=False)
    if amended := front.amended:
        yield text(f"This amends report {amended.reference}, issued {time_text(amended.issued_at)}", "heading")
        yield from (text(front.reason), text(f"That report is unchanged. Its SHA-256 is {amended.sha256}.", "note"))
    if front.summary:
        yield from (text("Request and summary, by the examiner", "heading"), text(front.summary))


def _exhibits(store: Store, sheets: Sequence[Sheet]) -> Iterator[Any]:
    yield text("1  Exhibits", "section")
    examined = sorted({sheet.document for sheet in sheets}, key=lambda each: (each.writer_id or 0, each.id))
    for exhibit_id in dict.fromkeys(document.exhibit_id for document in examined):
        exhibit = cases.exhibit(store, exhibit_id) if exhibit_id else None
        role = exhibit and (f"known writing of {exhibit.writer}" if exhibit.writer else "questioned")
        yield text(f"{exhibit.label}: {role}" if exhibit else "In no exhibit", "heading")
        yield from [text(exhibit.description)] if exhibit and exhibit.description else ()
        rows: list[Sequence[Any]] = [("No.", "File", "Received", "SHA-256")]
        for document in (each for each in examined if each.exhibit_id == exhibit_id):
            first, sha256 = documents.arrivals(store, document.id)[0], document.sha256 or ""
            received = f"{time_text(first['arrived_at'])}\n{first['device'] or first['source']}"
            rows.append((str(document.id), document.name, received, text(f"{sha256[:32]}\n{sha256[32:]}", "hash")))
        yield table(rows, (1, 5, 4.5, 4.2))
        for note in notes.on(store, exhibit.subject) if exhibit else ():
            yield text(f"Custody, {time_text(note.made_at)}, {note.full_name}: {note.text}", "note")


def _opinions(front: Front, examinations: Sequence[Examination]) -> Iterator[Any]:
    yield text("2  The examiner's opinion", "section")
    yield text("This part is in people's own words. The machine wrote none of it.", "note")
    for number, examination in enumerate(examinations, 1):
        standing = notes.standing_opinions(examination.notes)
        opinion = standing.pop(front.examiner.name)
        yield from (text(f"2.{number}  {examination.pairing.title}", "heading"), text(opinion.text))
        yield text(f"{opinion.full_name}, {time_text(opinion.made_at)}.", "note")
        # Saving an opinion again must not take a disagreement out of the report.
        for review in (reviews := notes.reviews_of(opinion.who, examination.notes)):
            of = "" if review.opinion_id == opinion.id else ", of an earlier opinion"
            yield text(f"Review by {review.full_name}, {time_text(review.made_at)}{of}: {review.kind}. {review.text}")
        if opinion.id not in [review.opinion_id for review in reviews]:
            yield text("No second examiner has reviewed this opinion.")
        for other in standing.values():
            yield text(f"{other.full_name} also gave an opinion, {time_text(other.made_at)}: {other.text}")
    if front.reference:
        yield text(
            f"Signed off by {front.examiner.full_name}, under their own account, {time_text(front.made_at)}.", "strong"
        )


def _method(front: Front, examinations: Sequence[Examination]) -> Iterator[Any]:
    yield text("4  Method, limits and versions", "section")
    yield from map(text, METHOD)
    left_out = front.comparisons_in_case - len(examinations)
    rows = [
        ("Report made by", f"Inkstand {__version__}"),
        (
            "Comparisons made by",
            "; ".join(
                sorted({f"Inkstand {e.run.software_version}, models {e.run.model_version}" for e in examinations})
            ),
        ),
        ("Comparisons left out", f"{left_out or 'None'} of the case's. Its disclosure holds every run."),
        (f"Audit log head, entry {front.head[0]}", text(front.head[1], "hash")),
    ]
    yield table(rows, (1, 2.6), headed=False)


def _corrections(store: Store, sheets: Sequence[Sheet]) -> Iterator[Any]:
    yield text("5  Corrections by examiners", "section")
    rows = [("Document", "Correction", "By")]
    for document, applied in {sheet.document: sheet.correction_ids for sheet in sheets}.items():
        for each in (each for each in corrections.history(store, document.id) if each.id in applied):
            rows.append(
                (
                    f"{document.tag}, page {each.page}",
                    f"{each.id}: {each.change}",
                    f"{each.who}, {time_text(each.made_at)}",
                )
            )
    yield table(rows, (2, 4, 3)) if rows[1:] else text("None: the pages were measured as the machine found them.")
