"""Builds the Flask application, and guards it while it has no sign-in."""

from pathlib import Path

from flask import Flask, Response, abort, render_template, request
from werkzeug.exceptions import HTTPException

from appliance import __version__
from appliance.analysis.results import AnalysisError
from appliance.analysis.wording import measure_title, ratio_text, remarks
from appliance.casework.calibrations import EvidenceSettings
from appliance.web import comparing, document, overview
from appliance.web.context import close_store
from drivers.errors import RefusalError

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(data_folder: Path, evidence: EvidenceSettings) -> Flask:
    app = Flask(__name__)
    # Trusting only these names stops another site from reading the page by pointing its own name at loopback.
    app.config.update(DATA_FOLDER=data_folder, TRUSTED_HOSTS=["localhost", "127.0.0.1"], MAX_CONTENT_LENGTH=64 * 1024)
    app.config["EVIDENCE"] = evidence
    app.jinja_env.globals["version"] = __version__
    app.jinja_env.filters.update(
        measure_title=measure_title,
        ratio=ratio_text,
        remarks=remarks,
        utc=lambda time: f"{time[:10]} {time[11:19]} UTC",
    )
    app.before_request(_refuse_other_sites)
    app.after_request(_with_headers)
    app.teardown_appcontext(close_store)
    app.register_error_handler(HTTPException, _http_error)
    for refusal in (RefusalError, AnalysisError):
        app.register_error_handler(refusal, lambda error: _error_page(str(error), 400))
    app.register_error_handler(OverflowError, lambda _: _error_page("There is nothing with that number.", 404))
    for views in (overview, document, comparing):
        app.register_blueprint(views.blueprint)
    return app


def _refuse_other_sites() -> None:
    """Browsers name the origin of every POST, so a form on another site cannot scan or correct."""
    if request.method == "POST" and request.origin not in (None, request.host_url.rstrip("/")):
        abort(403, "This request came from another site.")


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _http_error(error: HTTPException) -> tuple[str, int] | HTTPException:
    if request.url_rule is None and error.code == 400:  # an untrusted host: no address of ours can be built
        return error
    return _error_page(error.description or error.name, error.code or 500)


def _error_page(message: str, code: int) -> tuple[str, int]:
    return render_template("error.html", message=message), code
