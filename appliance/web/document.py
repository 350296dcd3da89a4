"""The document view, its pictures, and the examiner's corrections."""

from pathlib import PurePosixPath

from flask import Blueprint, abort, redirect, render_template, request, send_file, url_for
from werkzeug import Response

from appliance.analysis.results import Analysis, Box
from appliance.analysis.style import FEWEST_WORDS
from appliance.analysis.templates import cut_template
from appliance.casework import corrections, documents, jobs, runs
from appliance.casework.files import open_original, picture_path
from appliance.casework.pictures import load_page
from appliance.web.context import WHO, document_or_404, store
from drivers.formats.units import MM_PER_INCH

LEAST_DPI, MOST_DPI = 10, 9600

blueprint = Blueprint("document", __name__, url_prefix="/documents/<int:document_id>")


@blueprint.get("", defaults={"page": 1})
@blueprint.get("/pages/<int:page>")
def view(document_id: int, page: int) -> str:
    document, history = document_or_404(document_id), corrections.history(store(), document_id)
    run = next(iter(runs.current_analyses(store(), document_id, page)), None)
    if run is None and page != 1:
        abort(404, "The document has no such page.")
    return render_template(
        "document.html",
        document=document,
        page=page,
        run=run,
        arrivals=documents.arrivals(store(), document_id),
        history=history,
        earlier_versions=documents.earlier_versions(store(), document_id),
        marks=corrections.marks(history),
        word_gap_is_set=corrections.word_gap_px(history, page) is not None,
        traced=request.args.get("measure"),
        fewest_words=FEWEST_WORDS,
    )


@blueprint.get("/pages/<int:page>/<any(full, thumbnail):kind>.png")
def picture(document_id: int, page: int, kind: str) -> Response:
    sha256 = document_or_404(document_id).sha256
    if not sha256 or not (path := picture_path(store(), sha256, page, kind)).exists():
        abort(404, "There is no picture of that page.")
    return send_file(path, "image/png")


@blueprint.get("/original")
def original(document_id: int) -> Response:
    document = document_or_404(document_id)
    file = open_original(store(), document.sha256 or abort(404, "The file's bytes could not be taken in."))
    name = "".join(filter(str.isprintable, PurePosixPath(document.name).name))
    return send_file(file, "application/octet-stream", as_attachment=True, download_name=name)


@blueprint.post("/pages/<int:page>/word-gap")
def set_word_gap(document_id: int, page: int) -> Response:
    width_px, px = _analysis(document_id, page).width_px, None
    if "automatic" not in request.form and not 0 < (px := request.form.get("px", 0.0, float)) <= width_px:
        abort(400, f"The word gap threshold must be a number of pixels above 0 and up to {width_px}.")
    return _correct(document_id, page, corrections.WordGap(px))


@blueprint.post("/pages/<int:page>/scale")
def set_scale(document_id: int, page: int) -> Response:
    _analysis(document_id, page)
    if "automatic" in request.form:
        return _correct(document_id, page, corrections.Scale(None))
    if not LEAST_DPI <= (dpi := request.form.get("dpi", 0.0, float)) <= MOST_DPI:
        abort(400, f"The resolution must be from {LEAST_DPI} to {MOST_DPI} dots per inch.")
    return _correct(document_id, page, corrections.Scale(dpi / MM_PER_INCH))


@blueprint.post("/<any(retry, dismiss):action>")
def settle_failure(document_id: int, action: str) -> Response:
    (jobs.retry if action == "retry" else jobs.dismiss)(store(), document_or_404(document_id).id, WHO)
    return redirect(url_for("overview.home"), 303)


@blueprint.post("/pages/<int:page>/marks")
def mark(document_id: int, page: int) -> Response:
    analysis, letter, box = _analysis(document_id, page), request.form.get("letter", "").strip(), None
    if len(letter) != 1 or not letter.isprintable():
        abort(400, "Name the marked character with one letter, digit or sign.")
    if "remove" not in request.form:
        box = Box.parse(request.form.get("box", ""))
        # A box with no writing in it is refused now, and does not fail the document later.
        cut_template(load_page(store(), document_or_404(document_id).sha256 or "", page, analysis), box, letter)
    return _correct(document_id, page, corrections.Mark(letter, box))


def _analysis(document_id: int, page: int) -> Analysis:
    document_or_404(document_id)
    return (runs.current_analyses(store(), document_id, page) or abort(404, "The document has no such page."))[0].result


def _correct(document_id: int, page: int, change: corrections.Change) -> Response:
    corrections.add(store(), document_id, page, WHO, change)
    return redirect(url_for(".view", document_id=document_id, page=page), 303)
