"""Choosing questioned and known documents, their comparison, and the search for a hand."""

from functools import reduce

from flask import Blueprint, abort, current_app, redirect, render_template, request, url_for
from werkzeug import Response

from appliance.analysis.results import Analysis, Box, Side
from appliance.casework import documents, runs
from appliance.casework.search import leads_for
from appliance.web.context import WHO, document_or_404, store

SIDES: tuple[Side, ...] = "a", "b"
LEADS = 10

blueprint = Blueprint("comparing", __name__)


@blueprint.app_template_filter()
def written_area(analysis: Analysis) -> Box:
    """With a little room around it. A blank page is shown whole."""
    sheet = Box(0, 0, analysis.width_px, analysis.height_px)
    x, y, w, h = reduce(Box.union, [line.box for line in analysis.lines] or [sheet])
    room = w // 40
    return Box(x - room, y - room, w + 2 * room, h + 2 * room)


@blueprint.get("/comparisons")
def choose() -> str:
    analysed = [document for document in reversed(documents.every(store())) if document.state == "done"]
    return render_template("choose.html", documents=analysed, chosen=request.args.get("a", type=int))


@blueprint.post("/comparisons")
def compare() -> Response:
    questioned, known = request.form.get("a", 0, int), request.form.getlist("b", int)
    run_id = runs.record_comparison(store(), questioned, known, current_app.config["EVIDENCE"].reporting(), WHO)
    return redirect(url_for(".view", run_id=run_id), 303)


@blueprint.get("/comparisons/<int:run_id>")
def view(run_id: int) -> str:
    run = runs.comparison(store(), run_id) or abort(404, "There is no such comparison.")
    pages = {side: runs.compared_pages(store(), run_id, side) for side in SIDES}
    compared = {each: document_or_404(each) for each in {page.document_id for page in pages["a"] + pages["b"]}}
    stale = runs.is_stale(store(), run_id)
    return render_template("comparison.html", run=run, pages=pages, documents=compared, stale=stale)


@blueprint.get("/documents/<int:document_id>/leads")
def leads(document_id: int) -> str:
    document = document_or_404(document_id)
    pages = [run.result for run in runs.comparable_analyses(store(), document_id)]
    found, notes = leads_for(store(), pages, LEADS, but_document=document_id)
    return render_template("leads.html", document=document, leads=found, notes=notes)
