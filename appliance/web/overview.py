"""The status view, and the list of all documents."""

from typing import get_args

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from appliance.casework import audit, documents, jobs, scans, status
from appliance.casework.files import room_bytes
from appliance.casework.intake import case_name
from appliance.web.context import WHO, store
from drivers.scanner_options import Source

LATEST = 12
PER_PAGE = 48

blueprint = Blueprint("overview", __name__)


@blueprint.get("/")
def home() -> str:
    waiting, running = jobs.counts(store())
    return render_template(
        "status.html",
        parts=status.read(store()),
        scan=scans.latest(store()),
        waiting=waiting,
        running=running,
        failed=documents.count_failed(store()),
        failures=documents.latest(store(), LATEST, only_failed=True),
        documents=documents.latest(store(), LATEST),
        disk_is_full=room_bytes(store()) <= 0,
        head=audit.head(store()),
    )


@blueprint.get("/documents")
def listing() -> str:
    page, only_failed = max(1, request.args.get("page", 1, int)), "failed" in request.args
    found = documents.latest(store(), PER_PAGE + 1, (page - 1) * PER_PAGE, only_failed)
    return render_template(
        "documents.html", documents=found[:PER_PAGE], page=page, more=len(found) > PER_PAGE, only_failed=only_failed
    )


@blueprint.post("/scan")
def scan() -> Response:
    sources: dict[str, Source | None] = {"": None} | {source: source for source in get_args(Source)}
    if (source := request.form.get("source", "")) not in sources:
        abort(400, "Choose the flatbed, the feeder or both sides.")
    scans.request(store(), WHO, sources[source], case_name(request.form.get("case", "")))
    return redirect(url_for(".home"), 303)


@blueprint.get("/healthz")
def health() -> tuple[dict[str, str], int]:
    """Ready once every part has started, with or without a scanner."""
    states: dict[str, str] = {part: said.state for part, said in status.read(store()).items()}
    return states, 503 if "starting" in states.values() or "fault" in (
        states["inbox"],
        states["analysis"],
    ) or room_bytes(store()) <= 0 else 200
