"""TLS certificates, through the `openssl` program."""

import ipaddress
import ssl
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from inkstand.drivers.errors import RefusalError

SELF_SIGNED = "certificate.pem"
# Apple's systems refuse a longer one.
VALID_DAYS = 825
RENEW_WITHIN = timedelta(days=30)
# It is no authority, so a browser that trusts it trusts nothing else by it.
EXTENSIONS = "basicConstraints=critical,CA:FALSE", "keyUsage=critical,digitalSignature", "extendedKeyUsage=serverAuth"


class CertificateError(RefusalError):
    pass


@dataclass(frozen=True)
class Certificate:
    starts: datetime
    ends: datetime
    sha256: str

    def holds_for(self, time: timedelta) -> bool:
        return self.starts <= datetime.now(UTC) < self.ends - time


def _openssl(*words: object) -> str:
    try:
        done = subprocess.run(["openssl", *map(str, words)], capture_output=True, text=True, umask=0o077)
    except OSError as error:
        raise CertificateError(f"HTTPS needs the openssl program: {error.strerror}.") from error
    if done.returncode:
        raise CertificateError(f"openssl says: {next(iter(done.stderr.splitlines()), 'nothing')}.")
    return done.stdout


def read_certificate(path: Path) -> Certificate:
    said = _openssl("x509", "-in", path, "-noout", "-startdate", "-enddate", "-fingerprint", "-sha256")
    starts, ends, sha256 = (line.partition("=")[2] for line in said.splitlines())
    first, last = (datetime.fromtimestamp(ssl.cert_time_to_seconds(time), UTC) for time in (starts, ends))
    return Certificate(first, last, sha256)


def self_signed(folder: Path, names: Sequence[str]) -> tuple[Path, Path]:
    """The certificate and its key. They stay the same until the names change or its time runs out."""
    certificate, key, made_for = folder / SELF_SIGNED, folder / "key.pem", folder / "names"
    wanted = ",".join(map(_alternative_name, dict.fromkeys([*names, "localhost", "127.0.0.1"])))
    with suppress(OSError, CertificateError):
        require_usable(str(certificate), str(key))
        if made_for.read_text() == wanted and read_certificate(certificate).holds_for(RENEW_WITHIN):
            return certificate, key
    folder.mkdir(mode=0o700, exist_ok=True)
    _openssl(
        *("req", "-x509", "-config", "/dev/null", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"),
        *("-days", VALID_DAYS, "-subj", f"/O=Inkstand/CN={names[0][:64]}", "-keyout", key, "-out", certificate),
        *(word for extension in (*EXTENSIONS, f"subjectAltName={wanted}") for word in ("-addext", extension)),
    )
    made_for.write_text(wanted)
    return certificate, key


def _alternative_name(name: str) -> str:
    try:
        return f"IP:{ipaddress.ip_address(name)}"
    except ValueError:
        return f"DNS:{name}"


def require_usable(certificate: str, key: str) -> None:
    try:
        # With no password given, OpenSSL would ask the terminal for one.
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key or None, password="")
    except OSError as error:
        remedy = "Give a readable PEM certificate and its own key, with no passphrase."
        raise CertificateError(f"The certificate {certificate} cannot be used: {error.strerror}. {remedy}") from error
