"""A lab's reference collections, and a case's choice of one."""

from flask import Blueprint, flash, request
from werkzeug import Response

from inkstand.casework import references
from inkstand.web.access import allow
from inkstand.web.context import case_or_404, go, store, user
from inkstand.web.uploads import MOST_UPLOAD_BYTES, uploads

blueprint = Blueprint("references", __name__)


@blueprint.post("/references")
@allow("examiner")
def open_collection() -> Response:
    return go("case.view", case_id=references.open_collection(store(), request.form.get("name", ""), user().name))


@blueprint.post("/references/<int:case_id>/writers")
@allow("technician", MOST_UPLOAD_BYTES)
def add_writers(case_id: int) -> Response:
    collection, who = case_or_404(case_id), user().name
    added = sum(references.add_writer(store(), collection, chunks, arrival, who) for chunks, arrival in uploads())
    flash(f"Writers added: {added}.")
    return go("case.view", case_id=case_id)


@blueprint.post("/cases/<int:case_id>/reference")
@allow("examiner")
def choose(case_id: int) -> Response:
    references.choose(store(), case_or_404(case_id).id, request.form.get("collection", type=int), user().name)
    return go("case.view", case_id=case_id)
