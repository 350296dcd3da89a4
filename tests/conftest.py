import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

from inkstand.casework.storage.store import Store, create_store
from tests.support import need

pytest.register_assert_rewrite("tests.casework.lab", "tests.casework.rules")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("INKSTAND_SHARED", Path(__file__).parents[2] / "shared"))


@pytest.fixture(scope="session")
def shared():
    need((SHARED / "corpus").is_dir(), "the third-party corpus in ../shared, or in INKSTAND_SHARED")
    return SHARED


@pytest.fixture(autouse=True)
def sane_backends(tmp_path_factory, monkeypatch):
    """SANE's own list searches the network, so no test sees it. There is no scanner until this is called."""
    folder = tmp_path_factory.mktemp("sane")
    monkeypatch.setenv("SANE_CONFIG_DIR", str(folder))
    monkeypatch.delenv("INKSTAND_CONFIG", raising=False)

    def use(*backends):
        (folder / "dll.conf").write_text("".join(f"{backend}\n" for backend in backends))

    use()
    return use


@pytest.fixture
def mount():
    """Lays a small, real file system over a folder, and returns what takes it off."""
    mounted = []

    def lay(folder, megabytes):
        if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "none", folder]).returncode:
            pytest.skip("needs the right to mount a tmpfs")
        mounted.append(folder)
        return lambda: subprocess.run(["umount", "--lazy", mounted.pop()], check=True)

    yield lay
    for folder in mounted:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def store(tmp_path):
    create_store(tmp_path / "data")
    with Store(tmp_path / "data") as opened:
        yield opened
