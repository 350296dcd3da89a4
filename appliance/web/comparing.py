"""Choosing two documents, and their comparison measure by measure."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from appliance.casework import documents, runs
from appliance.web.context import document_or_404, store

blueprint = Blueprint("comparing", __name__, url_prefix="/comparisons")


@blueprint.get("")
def choose() -> str:
    analysed = [document for document in reversed(documents.every(store())) if document.state == "done"]
    return render_template("choose.html", documents=analysed, chosen=request.args.get("a", type=int))


@blueprint.post("")
def compare() -> Response:
    run_id = runs.record_comparison(store(), request.form.get("a", 0, int), request.form.get("b", 0, int))
    return redirect(url_for(".view", run_id=run_id), 303)


@blueprint.get("/<int:run_id>")
def view(run_id: int) -> str:
    run = runs.comparison(store(), run_id) or abort(404, "There is no such comparison.")
    a, b = map(document_or_404, runs.compared_documents(store(), run_id))
    return render_template("comparison.html", run=run, a=a, b=b, stale=runs.is_stale(store(), run_id))
