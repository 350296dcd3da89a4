"""The real daemon with default settings, and its visitors, over HTTPS on loopback."""

import os
import re
import ssl
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPSConnection, RemoteDisconnected
from pathlib import Path
from typing import Any

from werkzeug.test import encode_multipart

from benchmarks.timing import INKSTAND, wait_until
from inkstand.casework import cases
from inkstand.casework.auth import accounts, credentials
from inkstand.casework.queue import jobs
from inkstand.casework.storage.store import Store

WHO = "benchmark"
SETTINGS = """store.folder = "data"
inbox.folder = "inbox"
web = {port = 0, https_address = "127.0.0.1", https_port = 0, names = ["127.0.0.1"]}
"""


@dataclass
class Box:
    folder: Path
    pid: int
    port: int
    store: Store
    visit: str
    token: str

    @property
    def config(self) -> tuple[str, Path]:
        return "--config", self.folder / "inkstand.toml"

    def drop(self, name: str, data: bytes) -> None:
        (self.folder / "inbox" / name).write_bytes(data)

    def analysed(self) -> int:
        return int(self.store.value("SELECT count(*) FROM documents WHERE state = 'done'"))

    def await_results(self, count: int) -> None:
        wait_until(lambda: self.analysed() >= count)

    def await_rest(self) -> None:
        """Until no worker runs, so that a timing includes the start of one."""
        (self.folder / "data" / jobs.EXPECTED).unlink(missing_ok=True)
        wait_until(lambda: len(_children(self.pid)) == 3, every_s=0.2)

    def processes(self) -> list[Path]:
        family = [self.pid]
        for pid in family:
            family += _children(pid)
        return [Path(f"/proc/{pid}") for pid in family]

    def megabytes(self, kind: str) -> float:
        """`Rss` counts shared libraries once for each process, and `Pss` once in all."""
        total = 0
        for process in self.processes():
            with suppress(OSError):  # a worker has just ended
                total += sum(map(int, re.findall(rf"^{kind}: +(\d+)", (process / "smaps_rollup").read_text(), re.M)))
        return total * 1024 / 1e6

    def processor_s(self) -> float:
        ticks = (
            int(n) for each in self.processes() for n in (each / "stat").read_text().split(") ")[-1].split()[11:15]
        )
        return sum(ticks) / os.sysconf("SC_CLK_TCK")


def _children(pid: int) -> list[int]:
    with suppress(OSError):
        return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    return []


@contextmanager
def serving(folder: Path, more_settings: str = "") -> Iterator[Box]:
    (settings := folder / "inkstand.toml").write_text(SETTINGS + more_settings)
    serve = [INKSTAND, "serve", "--config", str(settings)]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as daemon:
        try:
            assert daemon.stdout
            port = int(daemon.stdout.readline().rpartition(":")[2].strip("/\n"))
            with Store(folder / "data") as store:
                cases.open_case(store, "Real", WHO)
                account = accounts.add(store, WHO, "", "administrator", WHO)
                secrets = credentials.grant(store, "visit", account), credentials.grant_token(store, account, WHO, WHO)
                yield Box(folder, daemon.pid, port, store, *secrets)
        finally:
            daemon.terminate()


class Visitor:
    """Signed in, on one connection that stays open, as a browser's does."""

    def __init__(self, box: Box) -> None:
        trust = ssl.create_default_context(cafile=box.folder / "data/tls/certificate.pem")
        self._connection = HTTPSConnection("127.0.0.1", box.port, context=trust)
        self._headers = {"Authorization": f"Bearer {box.token}", "Referer": f"https://127.0.0.1:{box.port}/"}
        self.ask(f"/welcome/{box.visit}")
        self._headers["X-CSRFToken"] = re.findall(r'name="csrf_token" value="([^"]+)', self.ask("/account").decode())[0]

    def ask(self, path: str, body: Mapping[str, Any] | bytes | None = None, polling: bool = False) -> bytes:
        headers = self._headers | ({"X-Inkstand": "poll"} if polling else {})
        if isinstance(body, Mapping):
            boundary, body = encode_multipart(body)
            headers["Content-Type"] = f"multipart/form-data; boundary={boundary}"
        try:
            return self._send(path, body, headers)
        except (RemoteDisconnected, ConnectionError, ssl.SSLEOFError):  # the server has closed an idle connection
            self._connection.close()
            return self._send(path, body, headers)

    def _send(self, path: str, body: bytes | None, headers: dict[str, str]) -> bytes:
        self._connection.request("GET" if body is None else "POST", path, body, headers)
        answer = (response := self._connection.getresponse()).read()
        if response.status >= 400:
            raise RuntimeError(f"{path}: {response.status} {answer[-600:]!r}")
        if cookie := response.getheader("Set-Cookie"):
            self._headers["Cookie"] = cookie.partition(";")[0]
        return answer
