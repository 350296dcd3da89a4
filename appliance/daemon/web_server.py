"""The process that serves the page with gunicorn: over HTTPS to the network, and plainly on loopback."""

import socket
import ssl
import tempfile
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from gunicorn.app.base import BaseApplication

from inkstand.casework.queue import status
from inkstand.casework.storage.store import DRAFTS, Store
from inkstand.daemon.child_config import ChildConfig
from inkstand.settings import LOOPBACK

THREADS = 48
SILENT_FOR_S = 20.0


class _PatientSocket(ssl.SSLSocket):
    def setblocking(self, flag: bool) -> None:
        """gunicorn would wait for ever, so each cable pulled in mid-request would cost a thread."""
        self.settimeout(SILENT_FOR_S if flag else 0)


class _TlsButForLoopback(ssl.SSLContext):
    """gunicorn has one setting for all its sockets, and a second server would double the memory."""

    sslsocket_class = _PatientSocket
    plain_address: tuple[str, int]

    def wrap_socket(self, sock: socket.socket, *arguments: Any, **options: Any) -> Any:
        if sock.getsockname() == self.plain_address:
            return sock
        sock.settimeout(SILENT_FOR_S)
        return super().wrap_socket(sock, *arguments, **options)


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, child: ChildConfig) -> None:
        self._settings, self._listeners = child.settings, child.listeners
        super().__init__()

    def load_config(self) -> None:
        options: dict[str, object] = {
            "bind": [f"fd://{descriptor}" for descriptor in self._listeners],
            "worker_class": "gthread",
            "threads": THREADS,
            "graceful_timeout": 2,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        if (web := self._settings.web).https_address:
            context = _TlsButForLoopback(ssl.PROTOCOL_TLS_SERVER)
            context.plain_address = LOOPBACK, web.port
            context.load_cert_chain(web.certificate, web.key or None)
            options |= {"certfile": web.certificate, "do_handshake_on_connect": True}
            options["ssl_context"] = lambda config, default: context
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIApplication:
        from inkstand.web.app import create_app  # in gunicorn's worker alone, so that its master stays small

        app = create_app(self._settings)

        def with_true_scheme(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
            environ["wsgi.url_scheme"] = "https" if isinstance(environ["gunicorn.socket"], ssl.SSLSocket) else "http"
            return app(environ, start)

        with Store(self._settings.data_folder) as store:
            status.report(store, "page", "ready")
        return with_true_scheme


def serve_pages(child: ChildConfig) -> None:
    (drafts := child.settings.data_folder / DRAFTS).mkdir(exist_ok=True)
    tempfile.tempdir = str(drafts)  # uploads wait here, since the system's temporary folder can be memory
    _Gunicorn(child).run()
