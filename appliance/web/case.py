"""The list of cases, and one case: its exhibits, custody notes and table of comparisons."""

from functools import partial

from flask import Blueprint, abort, render_template, request
from werkzeug import Response

from inkstand.analysis.evidence.reference import FEWEST_REFERENCE_WRITERS
from inkstand.casework import cases, comparisons, documents, notes, rechecks, references, reports
from inkstand.web.access import allow
from inkstand.web.context import Paged, case_or_404, comparer, exhibit_or_404, go, hidden_among, store, user

blueprint = Blueprint("case", __name__)


@blueprint.get("/cases")
@allow("technician")
def listing() -> str:
    text = request.args.get("text", "").strip()
    paged = Paged.of(partial(cases.latest, store(), text=text, disposed_too=True))
    return render_template("cases.html", paged=paged, earlier_reports=rechecks.count_reports(store()))


@blueprint.post("/cases")
@allow("technician")
def open_case() -> Response:
    case_id = cases.open_case(store(), request.form.get("name", ""), user().name)
    return go("box.choose_exhibit" if "at_box" in request.form else ".view", case_id=case_id)


@blueprint.get("/cases/<int:case_id>")
@allow("technician")
def view(case_id: int) -> str:
    case, held, exhibits = case_or_404(case_id), documents.of_case(store(), case_id), cases.exhibits(store(), case_id)
    made = comparisons.of_case(store(), case_id) if user().may_act_as("examiner") else []
    table = comparisons.table(store(), held, made)
    in_table = {cell.pairing.run_id for row in table for cell in row if cell.pairing}
    return render_template(
        "case.html",
        case=case,
        exhibits=[(exhibit, notes.on(store(), exhibit.subject)) for exhibit in exhibits],
        documents=held,
        table=table,
        due=sum(cell.due for row in table for cell in row),
        others=[pairing for pairing in made if pairing.run_id not in in_table],
        hidden=hidden_among(made),
        progress=notes.progress(store(), case_id),
        reports=reports.of_case(store(), case_id),
        collections=references.collections(store()),
        chosen_collection=references.chosen_by(store(), case_id),
        fewest_reference_writers=FEWEST_REFERENCE_WRITERS,
    )


@blueprint.post("/cases/<int:case_id>/comparisons")
@allow("examiner")
def compare_all(case_id: int) -> Response:
    comparer().all_due(case_or_404(case_id).id)
    return go(".view", case_id=case_id)


@blueprint.post("/cases/<int:case_id>/exhibits")
@allow("technician")
def add_exhibit(case_id: int) -> Response:
    with store().transaction():
        exhibit = exhibit_or_404(_save(case_or_404(case_id).id, None))
        if request.form.get("custody", "").strip():
            notes.add_custody(store(), exhibit, user().name, request.form["custody"])
    return go("box.bench", exhibit_id=exhibit.id) if "at_box" in request.form else go(".view", case_id=case_id)


@blueprint.post("/exhibits/<int:exhibit_id>")
@allow("technician")
def change_exhibit(exhibit_id: int) -> Response:
    _save(case_id := exhibit_or_404(exhibit_id).case_id, exhibit_id)
    return go(".view", case_id=case_id)


def _save(case_id: int, exhibit_id: int | None) -> int:
    given = request.form
    if given.get("role") not in ("questioned", "known"):
        abort(400, "Say whether the exhibit is questioned or known.")
    writer = given.get("writer", "") if given["role"] == "known" else None
    label, description = given.get("label", ""), given.get("description", "")
    return cases.save_exhibit(store(), case_id, label, description, writer, user().name, exhibit_id)


@blueprint.post("/exhibits/<int:exhibit_id>/custody")
@allow("technician")
def add_custody(exhibit_id: int) -> Response:
    notes.add_custody(store(), exhibit := exhibit_or_404(exhibit_id), user().name, request.form.get("text", ""))
    return go(".view", case_id=exhibit.case_id)
