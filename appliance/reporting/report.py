"""Drafts and issues a case's report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from inkstand.casework import comparisons, notes, reports
from inkstand.casework.auth.accounts import Account
from inkstand.casework.cases import Case
from inkstand.casework.storage import audit
from inkstand.casework.storage.clock import now
from inkstand.casework.storage.files import drafted
from inkstand.casework.storage.store import Store, StoreError
from inkstand.casework.storage.typed_text import paragraphs
from inkstand.reporting.examination import Examination
from inkstand.reporting.report_pages import Front, report_pdf

MOST_COMPARISONS = 100


@dataclass(frozen=True)
class Request:
    """`summary` is what was asked, in the examiner's words; `reason` is why an earlier report is amended."""

    case: Case
    run_ids: Sequence[int]
    examiner: Account
    lab: str = ""
    summary: str = ""
    amends: str = ""
    reason: str = ""


def obstacle(store: Store, pairing: comparisons.Pairing, examiner: Account) -> str | None:
    """Why this examiner cannot sign for the comparison."""
    opinion = notes.standing_opinions(notes.on(store, pairing.subject)).get(examiner.name)
    if pairing.stale or comparisons.runs_of(store, pairing.subject)[-1] != pairing.run_id:
        return "It is out of date: compare again."
    if not opinion:
        return "You have saved no opinion on it."
    return None if opinion.run_id == pairing.run_id else "Your opinion is on an earlier run: save it again."


def draft(store: Store, request: Request) -> bytes:
    with store.snapshot():
        examinations, front = _examinations(store, request), _front(store, request, None)
        return report_pdf(store, front, examinations)


def issue(store: Store, request: Request) -> reports.Report:
    with store.snapshot():
        examinations, front = (
            _examinations(store, request),
            _front(store, request, reference := reports.new_reference()),
        )
        pdf = report_pdf(store, front, examinations)
    with drafted(store, [pdf]) as kept, store.transaction():
        if [notes.on(store, each.subject) for each in _pairings(store, request)] != [e.notes for e in examinations]:
            raise StoreError("A note was added while the report was being made. Read it, and issue the report again.")
        who, amends = request.examiner.name, request.amends or None
        report = reports.Report(reference, request.case.id, kept.sha256, amends, who, front.made_at)
        reports.record(store, report, kept, [each.run.id for each in examinations])
    return report


def _examinations(store: Store, request: Request) -> list[Examination]:
    return [Examination.of(store, pairing) for pairing in _pairings(store, request)]


def _pairings(store: Store, request: Request) -> Iterator[comparisons.Pairing]:
    if not 0 < len(run_ids := sorted(set(request.run_ids))) <= MOST_COMPARISONS:
        raise StoreError(f"Choose from 1 to {MOST_COMPARISONS} comparisons for the report.")
    for run_id in run_ids:
        if not (pairing := comparisons.get(store, run_id)) or pairing.case_id != request.case.id:
            raise StoreError("That comparison is not one of this case's.")
        if cause := obstacle(store, pairing, request.examiner):
            raise StoreError(f"{pairing.title} cannot be reported. {cause}")
        yield pairing


def _front(store: Store, request: Request, reference: str | None) -> Front:
    amended = reports.get(store, request.amends) if request.amends else None
    if request.amends and (not amended or amended.case_id != request.case.id):
        raise StoreError("The report to be amended is not one of this case's.")
    return Front(
        reference=reference,
        lab=request.lab,
        case=request.case,
        examiner=request.examiner,
        made_at=now(),
        summary=paragraphs(request.summary, "the summary", required=False),
        amended=amended,
        reason=paragraphs(request.reason, "the reason for the amendment", required=bool(amended)),
        head=audit.head(store),
        comparisons_in_case=len(comparisons.of_case(store, request.case.id)),
    )
