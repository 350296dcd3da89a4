"""The package as users install it, run from another folder."""

import os
import subprocess
import sys

import pytest

from tests.running import fetch, started
from tests.support import ROOT, eventually, need


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def built_wheel(folder):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_address(_):
    need((ROOT / ".git").exists(), "a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_address])
def test_the_demo_runs_from_an_installed_package(source, tmp_path):
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site, source(tmp_path))
    (scratch := tmp_path / "scratch").mkdir()
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site), "TMPDIR": str(scratch)}}
    where = "import appliance, drivers, models; print(appliance.__file__, drivers.__file__, models.__file__)"
    assert subprocess.check_output([sys.executable, "-c", where], text=True, **options).count(str(site)) == 3
    with started([site / "bin/inkstand", "demo"], tmp_path, **options) as demo:
        case = fetch(demo.address, demo.cookies)
        home = demo.address.partition("welcome")[0]
        assert case.count('class="ratio"') == case.count("unlike styles") == 2
        eventually(lambda: fetch(f"{home}tray", demo.cookies).count("thumbnail.png") == 2)
        assert "Letter chart" in fetch(f"{home}comparisons/5", demo.cookies)
        assert "Viewer" in fetch(f"{home}static/viewer.js", demo.cookies)
    assert list(scratch.iterdir()) == []
