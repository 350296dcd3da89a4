"""Serves the page with gunicorn."""

import socket
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from flask import Flask
from gunicorn.app.base import BaseApplication

from appliance.casework.calibrations import EvidenceSettings
from appliance.casework.files import DRAFTS
from appliance.casework.lab import LabSettings
from appliance.web.app import create_app


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, build: Callable[[], Flask], descriptor: int) -> None:
        self._build, self._descriptor = build, descriptor
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self._descriptor}",
            "worker_class": "gthread",
            "threads": 8,
            "graceful_timeout": 2,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._build()


def serve_pages(data_folder: Path, evidence: EvidenceSettings, lab: LabSettings, listener: socket.socket) -> None:
    """The supervisor holds the socket, so browsers wait through a restart and are not turned away."""
    (drafts := data_folder / DRAFTS).mkdir(exist_ok=True)
    tempfile.tempdir = str(drafts)  # uploads wait here, since the system's temporary folder can be memory
    _Gunicorn(partial(create_app, data_folder, evidence, lab), listener.detach()).run()
