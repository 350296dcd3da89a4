"""A worked case in which every name and note is hostile."""

import shutil

import pytest

from inkstand.casework.storage.store import Store, create_store
from inkstand.demo.hands import HANDS, write
from inkstand.demo.samples import TEXTS, as_inkml
from tests.support import synthetic_png
from tests.web.clients import Person, app_on, work_through_the_queue

HOSTILE = "=1+1;'><script>alert(1)</script><img src=x><font size=99>&amp; {{7*7}} Łukasz 中"


@pytest.fixture(scope="session")
def worked_folder(tmp_path_factory):
    """Documents 1 and 2 are questioned, 3 is known, 4 is unreadable; runs 4 and 5 compare 1 and 2 with 3."""
    create_store(folder := tmp_path_factory.mktemp("worked"))
    author = Person(app_on(folder), "examiner", "author", HOSTILE)
    author.do("/cases", name=HOSTILE)
    for role in ("questioned", "known"):
        said = {"description": HOSTILE, "custody": HOSTILE, "writer": HOSTILE}
        author.do("/cases/1/exhibits", label=f"{role[0]} {HOSTILE}", role=role, **said)
    author.upload(1, f"{HOSTILE}.png", synthetic_png("slanted-cursive"))
    author.upload(1, "tablet.inkml", as_inkml(write(TEXTS[0], HANDS["upright-print"], 2)))
    author.upload(2, "known.png", synthetic_png("slanted-cursive", TEXTS[1], 1))
    author.upload("", f"{HOSTILE}.txt", b"not a page")
    with Store(folder) as store:
        work_through_the_queue(store)
    author.do("/cases/1/comparisons")
    author.do("/comparisons/4/notes", kind="opinion", text=HOSTILE)
    author.do("/cases/1/report", run=4, signed="on", summary=HOSTILE)
    return folder


@pytest.fixture
def store(worked_folder, tmp_path):
    with Store(shutil.copytree(worked_folder, tmp_path / "data")) as opened:
        yield opened


@pytest.fixture
def app(store):
    return app_on(store.folder)


@pytest.fixture
def examiner(app):
    return Person(app, "examiner")
