"""The real daemon, on loopback, for tests."""

import hashlib
import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, HTTPSHandler, ProxyHandler, Request, build_opener

from inkstand.casework import cases, documents
from inkstand.casework.auth import accounts, credentials
from inkstand.casework.queue import status
from inkstand.casework.storage.store import Store
from tests.support import INKSTAND, eventually


def fetch(address, cookies=None, trust=None, headers=None, **form):
    """With a form, it posts as a browser would, with the token of the sign-in page."""
    handlers = ProxyHandler({}), HTTPCookieProcessor(cookies), HTTPSHandler(context=trust)
    if form:
        sign_in = fetch(urljoin(address, "/sign-in"), cookies, trust)
        form["csrf_token"] = re.search(r'name="csrf_token" value="([^"]+)', sign_in)[1]
    request = Request(address, urlencode(form).encode() or None, {"Referer": address, **(headers or {})})
    with build_opener(*handlers).open(request, timeout=60) as response:
        return response.read().decode()


def write_settings(folder, more=""):
    (file := folder / "inkstand.toml").write_text(
        'store.folder = "data"\ninbox.folder = "inbox"\ninbox.settle_s = 0.2\nanalysis.workers = 1\nweb.port = 0\n'
        + more
    )
    (folder / "inbox").mkdir(exist_ok=True)
    return file


@dataclass
class Daemon:
    process: subprocess.Popen
    address: str
    folder: Path
    cookies: CookieJar = field(default_factory=CookieJar)

    def page(self, path="", **form):
        """As an examiner sees it."""
        if not self.cookies:
            with Store(self.folder / "data") as store:
                visitor = accounts.add(store, "visitor", "", "examiner", "a test")
                cases.open_case(store, "Case", "a test")
                fetch(f"{self.address}welcome/{credentials.grant(store, 'visit', visitor)}", self.cookies)
        return fetch(self.address + path, self.cookies, **form)

    def drop(self, name, data):
        (self.folder / "inbox" / name).write_bytes(data)

    def current(self):
        return [document for document in self.documents() if not document.superseded_by]

    def holds(self, files):
        """Whether the current documents are exactly these, by name, whole and analysed."""
        wanted = sorted((name, hashlib.sha256(data).hexdigest(), "done") for name, data in files.items())
        return sorted((each.name, each.sha256 or "", each.state) for each in self.current()) == wanted

    def status(self):
        with Store(self.folder / "data") as store:
            return status.read(store)

    def documents(self):
        with Store(self.folder / "data") as store:
            return documents.every(store)

    def finished(self, count):
        eventually(lambda: sum(document.state != "queued" for document in self.documents()) >= count)
        return self.documents()

    def children(self):
        pid = self.process.pid
        return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


@contextmanager
def started(command, folder, **options):
    log = folder / "daemon.log"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, **options) as process:
        try:
            found = eventually(lambda: re.search(r"http://\S+", log.read_text()) or process.poll() is not None)
            assert found is not True, log.read_text()
            yield Daemon(process, found[0], folder)
        finally:
            process.terminate()


def serving(folder, more_settings=""):
    return started([INKSTAND, "serve", "--config", write_settings(folder, more_settings)], folder)


def on_the_glass(folder, image):
    """Settings that make libsane's `pnm` backend scan this image."""
    image.save(file := folder / "glass.pnm")
    return f'scanner.options.filename = "{file}"\n'
