"""The document view, and its pictures, strokes and original."""

from pathlib import PurePosixPath

from flask import Blueprint, abort, render_template, request, send_file
from werkzeug import Response

from inkstand.analysis.measures.style import FEWEST_WORDS
from inkstand.casework import corrections, documents, runs
from inkstand.casework.queue import jobs
from inkstand.casework.storage import audit
from inkstand.casework.storage.files import open_original, pen_path, picture_path
from inkstand.web.access import allow
from inkstand.web.context import document_or_404, is_polling, store, user

blueprint = Blueprint("document", __name__, url_prefix="/documents/<int:document_id>")


@blueprint.get("", defaults={"page": 1})
@blueprint.get("/pages/<int:page>")
@allow("examiner")
def view(document_id: int, page: int) -> str:
    document, history = document_or_404(document_id), corrections.history(store(), document_id)
    if not is_polling():
        jobs.expect(store(), jobs.LONGEST_EXPECTED_S)  # a correction may follow
    made = runs.analyses_made(store(), document_id, page)
    run = runs.analysis(store(), document_id, page, request.args.get("run", made[0][0] if made else 0, int))
    if run is None and (page != 1 or "run" in request.args):
        abort(404, "The document has no such page or run.")
    return render_template(
        "document.html",
        document=document,
        page=page,
        run=run,
        made=made,
        arrivals=documents.arrivals(store(), document_id),
        history=history,
        in_force=[correction.id for correction in corrections.in_force(history)],
        earlier_versions=documents.earlier_versions(store(), document_id),
        corrected=corrections.for_page(history, page),
        has_strokes=pen_path(store(), document.sha256 or "", page).exists(),
        traced=request.args.get("measure"),
        fewest_words=FEWEST_WORDS,
    )


@blueprint.get("/pages/<int:page>/<any(full, thumbnail):kind>.png")
@allow("technician")
def picture(document_id: int, page: int, kind: str) -> Response:
    if not (path := picture_path(store(), document_or_404(document_id).sha256 or "", page, kind)).exists():
        abort(404, "There is no picture of that page.")
    return send_file(path, "image/png", download_name=f"{document_id}-{page}.png")


@blueprint.get("/pages/<int:page>/strokes.json")
@allow("examiner")
def strokes(document_id: int, page: int) -> Response:
    if not (path := pen_path(store(), document_or_404(document_id).sha256 or "", page)).exists():
        abort(404, "That page has no pen strokes.")
    return send_file(path, "application/json")


@blueprint.get("/original")
@allow("examiner")
def original(document_id: int) -> Response:
    sha256 = (document := document_or_404(document_id)).sha256 or abort(404, "The file's bytes could not be taken in.")
    audit.record(store(), user().name, "downloaded the original", document_id)
    name = "".join(filter(str.isprintable, PurePosixPath(document.name).name))
    return send_file(open_original(store(), sha256), "application/octet-stream", True, name or "original")
