"""Nothing of one case shows in another's outputs, and disposing of one leaves the others whole."""

import html
import io
import re
import subprocess
import zipfile

import pytest

from inkstand.casework import documents, erasures
from inkstand.casework.intake import arrivals, filing
from inkstand.casework.storage import audit
from inkstand.casework.storage.store import Store
from inkstand.casework.storage.verifying import faults
from inkstand.daemon.watcher import Watcher
from inkstand.reporting.disclosure_check import check_disclosure
from tests.support import INKSTAND, json_lines, synthetic_png
from tests.web.clients import Person, pdf_pages, work_through_the_queue


@pytest.fixture
def keeper(app, store):
    """The worked case is Alpha, and Beta has the exhibit 3."""
    person = Person(app, "administrator")
    person.do("/cases/1/name", name="Alpha")
    person.do("/exhibits/1", label="Alpha-Q", role="questioned")
    person.do("/cases", name="Beta")
    person.do("/cases/2/exhibits", label="Beta-K", role="known", writer="Beta-writer", custody="Beta-custody")
    yield person
    assert list(faults(store)) == []


def dispose(keeper, name):
    path = f"/cases/{1 if name == 'Alpha' else 2}/disposal"
    count = re.search(r'name="documents" value="(\d+)', keeper.get(path).text)[1]
    return keeper.get(keeper.do(path, name=name, reason="A test.", documents=count)).text


def disclosed(keeper, case_id, tmp_path):
    (path := tmp_path / "disclosure.zip").write_bytes(data := keeper.post(f"/cases/{case_id}/disclosure").data)
    assert check_disclosure(path, [])[0] == []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return b"".join(name.encode() + archive.read(name) for name in archive.namelist())


def on_disk(store):
    return b"".join(path.read_bytes() for path in store.folder.rglob("*") if path.is_file())


def test_a_moved_document_names_neither_case_to_the_other_and_both_logs_are_right(keeper, store, tmp_path):
    (tmp_path / "inbox/Alpha").mkdir(parents=True)
    (tmp_path / "inbox/Alpha/late.png").write_bytes(synthetic_png(seed=4))
    Watcher(store, tmp_path / "inbox", 0).take_settled()
    work_through_the_queue(store)
    keeper.do("/assign", document=5, exhibit=1)
    keeper.do("/assign", document=[1, 5], exhibit=3)
    assert (b"Beta" in disclosed(keeper, 1, tmp_path), b"Alpha" in disclosed(keeper, 2, tmp_path)) == (False, False)
    logs = [html.unescape(keeper.get(f"/cases/{number}/log").text) for number in (1, 2)]
    assert all("case from “Alpha” to “Beta”; exhibit from “Alpha-Q” to “Beta-K”" in log for log in logs)
    assert [("Moved out" in log, "Moved from" in log, "Arrived" in log) for log in logs] == [
        (True, False, True),
        (False, True, False),
    ]
    assert "held in another case" in (page := keeper.get("/comparisons/4").text)
    assert ("Beta" in page, "has moved to another case" in page) == (False, True)
    assert "Compare it there" in keeper.post("/comparisons/4/again").text


def test_a_report_shows_nothing_of_the_case_that_holds_a_chosen_known(keeper, store):
    keeper.upload(3, "Beta-file.png", synthetic_png(seed=4))
    work_through_the_queue(store)
    run = keeper.do("/comparisons", a=1, b=5).rpartition("/")[2]
    keeper.do(f"/comparisons/{run}/notes", kind="opinion", text="My own.")
    printed = " ".join(pdf_pages(keeper.post("/cases/1/report/draft", run=run).data))
    assert ("Beta" in printed, "held in another case" in printed) == (False, True)


@pytest.mark.parametrize(("first", "status"), [("Alpha", 200), ("Beta", 404)])
def test_a_rescanned_page_moves_with_its_first_scan(keeper, store, first, status):
    for seed, replaces in ((4, None), (5, 5)):
        filing.receive(store, [synthetic_png(seed=seed)], arrivals.Arrival("scanner", "a.png"), None, 1, "x", replaces)
    keeper.do("/documents/move", document=6, case=2)
    dispose(keeper, first)
    assert [keeper.get(f"/documents/{number}/original").status_code for number in (5, 6)] == [status] * 2


def test_a_case_keeps_what_it_has_compared_until_it_goes_too(keeper, store):
    keeper.do("/assign", document=1, exhibit=3)
    dispose(keeper, "Beta")
    assert keeper.get("/comparisons/4").status_code == 200
    dispose(keeper, "Alpha")
    assert [document.id for document in documents.every(store)] == [4]


def test_a_page_in_the_tray_goes_with_its_case_and_one_that_has_left_is_mentioned(keeper, store):
    for seed in (4, 5):
        keeper.upload(3, f"{seed}.png", synthetic_png(seed=seed))
    keeper.do("/assign", document=5)
    keeper.do("/documents/move", document=6, case=0)
    assert re.search(r"erased too: .*no\. 5<.*now in none: .*no\. 6<", keeper.get("/cases/2/disposal").text, re.S)
    dispose(keeper, "Beta")
    assert [document.id for document in documents.every(store)] == [1, 2, 3, 4, 6]


def test_a_pager_on_the_log_does_not_hold_a_disposal_up(keeper, store):
    keeper.do("/comparisons/4/notes", kind="observation", text="A telling phrase.")
    with store.transaction():
        for _ in range(3000):
            audit.record(store, "a test", "filled the pipe")
    with subprocess.Popen([INKSTAND, "log", "--data", store.folder], stdout=subprocess.PIPE) as pager:
        pager.stdout.readline()
        assert "The case is disposed of." in dispose(keeper, "Alpha")
        assert b"A telling phrase" not in on_disk(store)
        pager.kill()


def test_a_disposal_says_what_a_reader_keeps_on_the_disk_and_is_finished_later(keeper, store, tmp_path):
    keeper.do("/comparisons/4/notes", kind="observation", text="A telling phrase.")
    with Store(store.folder) as reader, reader.snapshot():
        audit.head(reader)
        assert "not all of it is erased yet" in dispose(keeper, "Alpha")
        assert "stops reading" in keeper.get("/").text
    Watcher(store, tmp_path / "inbox", 0).take_settled()
    assert (erasures.left(store), b"A telling phrase" in on_disk(store)) == ([], False)


def test_only_the_case_s_own_unchanged_files_go_from_the_inbox(keeper, store, tmp_path, mount):
    (inbox := tmp_path / "inbox").mkdir()
    mount(inbox, 1)
    (inbox / "Beta").mkdir()
    for name in ("Beta/taken", "Beta/changed", "Beta/moved", "other"):
        (inbox / name).write_text(name)
    (watcher := Watcher(store, inbox, 0)).take_settled()
    (moved,) = (each["id"] for each in json_lines("list", "--data", store.folder) if each["name"] == "Beta/moved")
    keeper.do("/documents/move", document=moved, case=1)
    (inbox / "Beta/changed").write_text("new writing")
    subprocess.run(["mount", "-o", "remount,ro", inbox], check=True)
    assert "cannot delete from the inbox" in dispose(keeper, "Beta")
    subprocess.run(["mount", "-o", "remount,rw", inbox], check=True)
    watcher.take_settled()
    assert sorted(path.name for path in inbox.rglob("*")) == ["Beta", "changed", "moved", "other"]
    assert erasures.left(store) == []
