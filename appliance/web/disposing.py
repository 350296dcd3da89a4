"""An administrator disposes of a case."""

from flask import Blueprint, abort, flash, render_template, request
from werkzeug import Response

from inkstand.casework import cases, disposal
from inkstand.web.access import allow
from inkstand.web.context import case_or_404, go, store, user

blueprint = Blueprint("disposing", __name__)


@blueprint.get("/cases/<int:case_id>/disposal")
@allow("administrator")
def prepare(case_id: int) -> str:
    return render_template("disposal.html", case=(case := case_or_404(case_id)), plan=disposal.plan(store(), case))


@blueprint.post("/cases/<int:case_id>/disposal")
@allow("administrator")
def dispose(case_id: int) -> Response:
    case = case_or_404(case_id)
    if cases.case_name(store(), request.form.get("name", "")) != case.name:
        abort(400, "Type the name of this case to dispose of it.")
    if request.form.get("documents", type=int) != len(disposal.plan(store(), case).going):
        abort(400, "The case has changed since this page was shown. Reload it, and look again.")
    disposal.dispose(store(), case, user().name, request.form.get("reason", ""))
    flash("The case is disposed of.")
    return go("outputs.log", case_id=case_id)
