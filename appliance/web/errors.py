"""Refusals as a page, or as JSON for scripts."""

from flask import Flask, Response, jsonify, make_response, render_template, request
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException, SecurityError

from inkstand.casework.queue.status import cannot_store
from inkstand.casework.storage.database import STORAGE_ERRORS
from inkstand.drivers.errors import RefusalError
from inkstand.web.access import API
from inkstand.web.context import is_scripted

SAID = {
    413: "That is more than this page takes at once. Put large files in the inbox.",
    429: "There have been too many wrong passwords. Wait a quarter of an hour.",
}


def install(app: Flask) -> None:
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(
        CSRFError, lambda _: _refusal("This form is out of date or from another site. Reload it.", 400)
    )
    app.register_error_handler(OverflowError, lambda _: _refusal("There is nothing with that number.", 404))
    app.register_error_handler(RefusalError, lambda error: _refusal(str(error), 400))
    for fault in STORAGE_ERRORS:
        app.register_error_handler(fault, lambda error: _refusal(cannot_store(error, "This was not done"), 503))


def _http_error(error: HTTPException) -> Response | HTTPException:
    if isinstance(error, SecurityError):  # an untrusted host gets nothing of the page
        return error
    response = _refusal(SAID.get(error.code or 500) or error.description or error.name, error.code or 500)
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _refusal(message: str, code: int) -> Response:
    as_json = request.path.startswith(API) or is_scripted()
    return make_response(jsonify(error=message) if as_json else render_template("error.html", message=message), code)
