"""A comparison with its notes and review, the choice of any documents for one, and the search for a hand."""

from typing import Literal

import msgspec
from flask import Blueprint, render_template, request
from werkzeug import Response

from inkstand.casework import comparisons, documents, notes, runs
from inkstand.casework.search.leads import leads_for
from inkstand.reporting.examination import SIDES, Examination
from inkstand.reporting.letter_chart import letter_chart
from inkstand.reporting.plots import distributions, score_plot
from inkstand.web.access import allow
from inkstand.web.context import (
    comparer,
    converted,
    document_or_404,
    go,
    hidden_among,
    pairing_or_404,
    settings,
    store,
    user,
)

LEADS, MOST_CHOICES = 10, 200
OWN_CASE_LEFT_OUT = "This case's own documents are left out, since the lab has you write notes before you see results."

blueprint = Blueprint("comparing", __name__)


class _Finding(msgspec.Struct):
    kind: Literal["observation", "opinion", "agrees", "disagrees"]
    text: str = ""
    opinion: int | None = None


@blueprint.get("/documents/<int:document_id>/compare")
@allow("examiner")
def choose(document_id: int) -> str:
    document = document_or_404(document_id)
    beside = documents.latest(store(), documents.Filter(case=document.case or ""), MOST_CHOICES)
    others = [other for other in beside if other.state == "done" and other.id != document_id]
    return render_template("choose.html", document=document, others=others)


@blueprint.post("/comparisons")
@allow("examiner")
def compare() -> Response:
    return go(".view", run_id=comparer().documents(request.form.get("a", 0, int), request.form.getlist("b", int)))


@blueprint.post("/comparisons/<int:run_id>/again")
@allow("examiner")
def again(run_id: int) -> Response:
    return go(".view", run_id=comparer().again(pairing_or_404(run_id)))


@blueprint.get("/comparisons/<int:run_id>")
@allow("examiner")
def view(run_id: int) -> str:
    examination = Examination.of(store(), pairing := pairing_or_404(run_id))
    result = None if hidden_among([pairing]) else examination.run.result
    plot = score_plot(result.evidence.reference_scores, result.score or 0) if result and result.evidence else None
    return render_template(
        "comparison.html",
        examination=examination,
        case=examination.sheets["a"][0].document.case,
        result=result,
        sides=SIDES,
        plot=plot,
        distributions=distributions(examination) if result else {},
        letters=letter_chart(examination),
        standing=notes.standing_opinions(examination.notes),
        run_ids=comparisons.runs_of(store(), pairing.subject),
        traced=request.args.get("measure"),
    )


@blueprint.post("/comparisons/<int:run_id>/notes")
@allow("examiner")
def add_note(run_id: int) -> Response:
    given = converted(request.form, _Finding)
    notes.add_finding(store(), pairing_or_404(run_id), given.kind, user().name, given.text, given.opinion)
    return go(".view", run_id=run_id)


@blueprint.get("/documents/<int:document_id>/leads")
@allow("examiner")
def leads(document_id: int) -> str:
    document = document_or_404(document_id)
    pages = [run.result for run in runs.comparable_analyses(store(), document_id)]
    own_case = (
        documents.of_case(store(), document.case_id) if document.case_id and settings().lab.notes_before_results else []
    )
    found, said = leads_for(store(), pages, LEADS, but={document_id, *(each.id for each in own_case)})
    return render_template(
        "leads.html", document=document, leads=found, notes=said + [OWN_CASE_LEFT_OUT] * bool(own_case)
    )
