"""A clean Debian root, booted with its own systemd. Its network is its own loopback alone."""

import os
import re
import shutil
import signal
import ssl
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support import ROOT, copy_checkout, eventually, need_program

SUITE = os.environ.get("INKSTAND_DEBIAN", "bookworm")
RELEASED_VERSION, RELEASED_COMMIT = "0.2.0", "4e67438"
NSPAWN = "systemd-nspawn", "--quiet", "--register=no", "--keep-unit", "--link-journal=no", "--directory"


def run(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr * bool(status)


def bootstrap(root):
    if subprocess.run(["unshare", "--mount", "--net", "--pid", "--fork", "true"], capture_output=True).returncode:
        pytest.skip("needs root, with the right to make namespaces")
    need_program("systemd-nspawn")
    packages = "--include=systemd,systemd-sysv,dbus"
    run(need_program("debootstrap"), "--variant=minbase", packages, SUITE, root)


def make_bundles(root, maker):
    """Of this checkout and of the last release, in a copy of the root that reaches what this machine's apt and pip do.

    They are left in the root, as /root/bundle and /root/released-bundle.
    """
    run("cp", "--archive", root, maker)
    copy_checkout(maker / "root/bundle-source")
    (released := maker / "root/released-bundle-source").mkdir()
    run("git", "-C", ROOT, "archive", "--output", archive := maker / "root/released.tar", RELEASED_COMMIT)
    run("tar", "--extract", "--file", archive, "--directory", released)
    shutil.copy(ssl.get_default_verify_paths().cafile, maker / "root/trusted.pem")
    trust = "--resolv-conf=copy-host", "--setenv=PIP_CERT=/root/trusted.pem"
    for name in ("bundle", "released-bundle"):
        command = f"/root/{name}-source/install.sh", "--make-bundle", f"/root/{name}"
        run(*NSPAWN, maker, *trust, "--pipe", *command, stdin=subprocess.DEVNULL)
        (maker / "root" / name).rename(root / "root" / name)


@dataclass
class Box:
    root: Path
    init: int

    def shell(self, line, **options):
        clean = "env", "--ignore-environment", "PATH=/usr/local/bin:/usr/sbin:/usr/bin", "HOME=/root"
        return run("nsenter", "--target", self.init, "--all", *clean, "bash", "-ec", f"cd; {line}", **options)

    def client(self, *command, **options):
        """One of this machine's programs, on the box's loopback."""
        return run("nsenter", "--target", self.init, "--net", *command, **options)

    def unit(self, name, key):
        return self.shell(f"systemctl show --value --property {key} {name}").strip()

    def browse(self, path, **form):
        """Trusts the box's own certificate and no other, and follows redirects."""
        jar, trusted = self.root / "root/cookies", self.root / "var/lib/inkstand/data/tls/certificate.pem"
        curl = "curl", "-sSLf", "--noproxy", "*", "--cacert", trusted, "-b", jar, "-c", jar
        address = f"https://127.0.0.1:8443{path}"
        if form:
            form["csrf_token"] = re.search(r'name="csrf_token" value="([^"]+)', self.browse("/sign-in"))[1]
        fields = [word for field in form.items() for word in ("--data-urlencode", "{}={}".format(*field))]
        return self.client(*curl, "--referer", address, *fields, address, errors="replace")


@contextmanager
def booted(root):
    command = [*NSPAWN, root, "--boot", "--private-network", "--console=passive"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as machine:
        try:
            box = Box(root, eventually(lambda: _init_of(machine)))
            eventually(lambda: Path(f"/proc/{box.init}/root/run/systemd/private").exists())
            box.shell("systemctl is-system-running --wait || true")
            yield box
        finally:
            machine.send_signal(signal.SIGTERM)


def _init_of(machine):
    assert machine.poll() is None, "the root did not boot"
    children = Path(f"/proc/{machine.pid}/task/{machine.pid}/children").read_text().split()
    return next((int(pid) for pid in children if _name_of(pid) == "systemd"), None)


def _name_of(pid):
    try:
        return Path(f"/proc/{pid}/comm").read_text().strip()
    except OSError:
        return None
