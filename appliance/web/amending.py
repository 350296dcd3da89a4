"""Putting mistakes right: names, mergers, moves between cases, versions, and what came in by accident."""

from typing import Literal

import msgspec
from flask import Blueprint, abort, flash, render_template, request
from werkzeug import Response

from inkstand.casework import amending, cases, documents
from inkstand.casework.intake import filing, later_files
from inkstand.web.access import allow
from inkstand.web.context import (
    case_or_404,
    converted,
    document_or_404,
    exhibit_or_404,
    go,
    store,
    ticked_documents,
    user,
)

MOST_CHOICES = 500

blueprint = Blueprint("amending", __name__)


class _Decision(msgspec.Struct):
    later: int
    decision: Literal["replace", "add", "apart"]


@blueprint.get("/cases/<int:case_id>/amend")
@allow("technician")
def view(case_id: int) -> str:
    return render_template(
        "amend.html",
        case=case_or_404(case_id),
        writers=cases.writers(store(), case_id),
        documents=documents.of_case(store(), case_id),
        others=[other for other in cases.latest(store(), MOST_CHOICES) if other.id != case_id],
    )


@blueprint.post("/cases/<int:case_id>/name")
@allow("technician")
def rename_case(case_id: int) -> Response:
    amending.rename_case(store(), case_or_404(case_id).id, request.form.get("name", ""), user().name)
    return go("case.view", case_id=case_id)


@blueprint.post("/cases/<int:case_id>/merger")
@allow("technician")
def merge_case(case_id: int) -> Response:
    merged, kept = case_or_404(case_id), cases.get(store(), request.form.get("into", 0, int))
    if not kept or cases.case_name(store(), request.form.get("name", "")) != kept.name:
        abort(400, "Choose the other case, and type its name.")
    amending.merge_cases(store(), merged.id, kept.id, user().name)
    flash(f"{merged.name} is now part of this case.")
    return go("case.view", case_id=kept.id)


@blueprint.post("/cases/<int:case_id>/writers/<int:writer_id>/name")
@allow("technician")
def rename_writer(case_id: int, writer_id: int) -> Response:
    amending.rename_writer(store(), case_or_404(case_id).id, writer_id, request.form.get("name", ""), user().name)
    flash("The writer has that name in all their exhibits.")
    return go(".view", case_id=case_id)


@blueprint.post("/cases/<int:case_id>/writers/<int:writer_id>/merger")
@allow("technician")
def merge_writer(case_id: int, writer_id: int) -> Response:
    amending.merge_writers(store(), case_or_404(case_id).id, writer_id, request.form.get("into", 0, int), user().name)
    flash("The two writers are now one.")
    return go(".view", case_id=case_id)


@blueprint.post("/exhibits/<int:exhibit_id>/discard")
@allow("technician")
def discard_exhibit(exhibit_id: int) -> Response:
    amending.discard_exhibit(store(), (exhibit := exhibit_or_404(exhibit_id)).id, user().name)
    flash(f"Exhibit {exhibit.label} is discarded.")
    return go("case.view", case_id=exhibit.case_id)


@blueprint.post("/documents/move")
@allow("technician")
def move() -> Response:
    """Case 0 is no case."""
    if (case_id := request.form.get("case", type=int)) is None:
        abort(400, "Choose the case.")
    chosen = ticked_documents()
    with store().transaction():
        moved = sum(filing.move_to_case(store(), each.id, case_id or None, user().name) for each in chosen)
    flash(f"{moved} moved, and waiting in the tray.")
    return go("box.tray", case=case_id or None)


@blueprint.post("/documents/discard")
@allow("technician")
def discard() -> Response:
    chosen = ticked_documents()
    with store().transaction():
        count = sum(filing.discard(store(), each.id, user().name) for each in chosen)
    flash(f"{count} discarded. Nothing is erased: the tray links to what has been discarded.")
    return go("case.view", case_id=chosen[0].case_id) if chosen[0].exhibit_id else go("box.tray")


@blueprint.post("/documents/<int:document_id>/reinstate")
@allow("technician")
def reinstate(document_id: int) -> Response:
    filing.reinstate(store(), document_or_404(document_id).id, user().name)
    flash(f"No. {document_id} is current again, and what replaced it is out of the exhibit.")
    exhibit_id = document_or_404(document_id).exhibit_id
    return go("box.bench", exhibit_id=exhibit_id) if exhibit_id else go("box.tray")


@blueprint.post("/documents/<int:document_id>/later")
@allow("technician")
def decide(document_id: int) -> Response:
    given, earlier = converted(request.form, _Decision), document_or_404(document_id)
    later_files.decide(store(), earlier.id, given.later, given.decision, user().name)
    return go("case.view", case_id=earlier.case_id)
