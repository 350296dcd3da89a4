"""The page has two ways in: HTTPS from the network, and plain HTTP from the box itself."""

from flask import Flask, request
from flask.sessions import SecureCookieSessionInterface
from werkzeug.exceptions import SecurityError
from werkzeug.sansio.utils import host_is_trusted

from inkstand.settings import LOOPBACK


class _Sessions(SecureCookieSessionInterface):
    """Browsers share cookies between a host's ports, so each way in has its own."""

    def get_cookie_name(self, app: Flask) -> str:
        return "__Host-inkstand" if request.is_secure else "inkstand"

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def install(app: Flask) -> None:
    app.session_interface = _Sessions()
    app.config["SESSION_COOKIE_SAMESITE"] = "Lax"
    app.before_request(_require_own_name)


def _require_own_name() -> None:
    """Another site could read the page by pointing its own name at loopback. Over HTTPS the certificate stops that."""
    if not request.is_secure and not host_is_trusted(request.host, ["localhost", LOOPBACK]):
        raise SecurityError(f"On the box itself, use {LOOPBACK}. From elsewhere, use HTTPS.")
