"""An administrator disposes of a case."""

from flask import Blueprint, abort, flash, render_template, request
from werkzeug import Response

from inkstand.casework import cases, disposal, documents
from inkstand.web.access import allow
from inkstand.web.context import case_or_404, go, settings, store, user

blueprint = Blueprint("disposing", __name__)


@blueprint.get("/cases/<int:case_id>/disposal")
@allow("administrator")
def prepare(case_id: int) -> str:
    plan = disposal.plan(store(), case := case_or_404(case_id))
    loose = [document for document in documents.of_case(store(), case_id) if not document.exhibit_id]
    set_aside = sorted(str(folder) for folder in store().folder.glob("replaced-*"))
    return render_template("disposal.html", case=case, plan=plan, loose=loose, set_aside=set_aside)


@blueprint.post("/cases/<int:case_id>/disposal")
@allow("administrator")
def dispose(case_id: int) -> Response:
    case = case_or_404(case_id)
    if cases.case_name(store(), request.form.get("name", "")) != case.name:
        abort(400, "Type the name of this case to dispose of it.")
    plan, given = disposal.plan(store(), case), request.form
    shown = given.get("documents", type=int), given.get("plan", plan.digest)
    if shown != (len(plan.going), plan.digest):
        abort(400, disposal.CHANGED)
    if left := disposal.dispose(store(), settings().inbox_folder, case, plan, user().name, given.get("reason", "")):
        flash(
            f"The case is closed, but not all of it is erased yet. {' '.join(left)} Inkstand keeps trying.", "warning"
        )
    else:
        flash("The case is disposed of.")
    return go("outputs.log", case_id=case_id)
