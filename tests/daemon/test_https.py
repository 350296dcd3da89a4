"""The page over TLS, on loopback."""

import re
import socket
import ssl
import subprocess
from datetime import timedelta
from http.client import HTTPException
from http.cookiejar import CookieJar
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit

import pytest

from inkstand.drivers import certificates
from tests.running import fetch, serving, write_settings
from tests.support import inkstand, json_lines, need_program
from tests.web.clients import PASSWORD

HTTPS = 'web.https_address = "127.0.0.1"\nweb.https_port = 0\nweb.names = ["localhost", "box.test"]\n'


@pytest.fixture(autouse=True)
def _openssl():
    need_program("openssl")


def set_up_link(folder):
    return re.search(r"https://\S+/welcome/\w+", (folder / "daemon.log").read_text())[0]


def test_the_network_gets_https_alone_and_the_box_keeps_plain_loopback(tmp_path):
    with serving(tmp_path, HTTPS) as daemon:
        link, cookies = set_up_link(tmp_path), CookieJar()
        trust = ssl.create_default_context(cafile=tmp_path / "data/tls/certificate.pem")
        trust.verify_flags |= ssl.VERIFY_X509_STRICT
        secure = link.partition("welcome")[0]
        with pytest.raises(URLError, match=r"self.signed"):
            fetch(link)
        with pytest.raises((OSError, HTTPException)):
            fetch(link.replace("https", "http"))
        form = {"name": "first", "password": PASSWORD, "again": PASSWORD}
        assert "Status" in fetch(link, cookies, trust, **form)
        assert [(cookie.name, cookie.secure) for cookie in cookies] == [("__Host-inkstand", True)]
        assert "Sign in" in fetch(secure, None, trust, {"Host": "box.test"})
        for headers in ({"Host": "box.test"}, {"Host": "box.test", "X-Forwarded-Proto": "https"}):
            with pytest.raises(HTTPError, match="400") as refusal:
                fetch(daemon.address, headers=headers)
            refusal.value.close()
        at_the_box = CookieJar()
        fetch(f"{daemon.address}sign-in", at_the_box, name="first", password=PASSWORD)
        assert f"{secure}welcome/" in fetch(f"{daemon.address}accounts", at_the_box, name="second", role="examiner")
    assert (tmp_path / "data/tls/key.pem").stat().st_mode & 0o077 == 0


def test_silent_connections_do_not_hold_up_the_page(tmp_path):
    with serving(tmp_path, HTTPS):
        link, trust = set_up_link(tmp_path), ssl.create_default_context(cafile=tmp_path / "data/tls/certificate.pem")
        silent = [socket.create_connection(("127.0.0.1", urlsplit(link).port)) for _ in range(20)]
        for connection in silent:
            connection.send(b"\x16")  # the first byte of a handshake
        assert "password" in fetch(link, None, trust)
        for connection in silent:
            connection.close()


def test_a_certificate_lasts_until_its_names_change_or_it_nears_its_end(tmp_path, monkeypatch):
    def made(*names):
        return certificates.read_certificate(certificates.self_signed(tmp_path, names)[0])

    assert made("box", "192.0.2.1") == made("box", "192.0.2.1") != (renamed := made("other"))
    assert renamed.ends - renamed.starts == timedelta(days=825)
    (tmp_path / "key.pem").write_text("")
    assert (mended := made("other")) != renamed
    monkeypatch.setattr(certificates, "RENEW_WITHIN", timedelta(days=826))
    assert made("other") != mended


def test_a_labs_own_certificate_is_served_and_a_wrong_key_is_named(tmp_path):
    subject = "-subj", "/CN=lab", "-addext", "subjectAltName=DNS:localhost", "-days", "9"
    request = "openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", "-keyout", "lab.key", "-out", "lab.pem"
    subprocess.run([*request, *subject], cwd=tmp_path, check=True, capture_output=True)
    with serving(tmp_path, f'{HTTPS}web.certificate = "lab.pem"\nweb.key = "lab.key"\n'):
        assert "password" in fetch(set_up_link(tmp_path), None, ssl.create_default_context(cafile=tmp_path / "lab.pem"))
        found = json_lines("doctor", "--config", tmp_path / "inkstand.toml")[-1]
        assert (found["state"], found["detail"][-33:]) == ("warning", "Replace it, and restart Inkstand.")
    certificates.self_signed(tmp_path, ["another"])
    settings = write_settings(tmp_path, f'{HTTPS}web.certificate = "lab.pem"\nweb.key = "key.pem"\n')
    assert "its own key" in inkstand("serve", "--config", settings).stderr
