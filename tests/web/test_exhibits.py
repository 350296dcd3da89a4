"""Only a person changes what an exhibit holds, and can put a mistake right."""

import io
import shutil

import pytest
from PIL import Image

from inkstand.casework import cases, documents, pairings
from inkstand.casework.auth import accounts
from inkstand.casework.intake import arrivals, filing
from inkstand.casework.queue import status
from inkstand.casework.storage import audit
from inkstand.casework.storage.verifying import faults
from inkstand.daemon.watcher import Watcher
from inkstand.demo.hands import HANDS, write
from inkstand.demo.samples import TEXTS, as_inkml
from tests.drivers import exports
from tests.support import inkstand, synthetic_png
from tests.web.clients import Person, objection, work_through_the_queue
from tests.web.conftest import HOSTILE

NOTE, OTHER = (write(TEXTS[number][:60], HANDS["small-print"], number) for number in (0, 1))


@pytest.fixture
def drop(store, tmp_path):
    """Returns the newest document."""

    def saved(name, data):
        (path := tmp_path / "inbox" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        Watcher(store, tmp_path / "inbox", 0).take_settled()
        work_through_the_queue(store)
        return documents.every(store)[-1].id

    yield saved
    assert list(faults(store)) == []


def held(store, exhibit_id):
    return [document.id for document in documents.of_exhibit(store, exhibit_id)]


def last_entry(store):
    *_, entry = audit.entries(store)
    return f"{entry.action}: {entry.particulars}"


@pytest.mark.parametrize(("decision", "after"), [("apart", [3, 5]), ("add", [3, 5, 6]), ("replace", [3, 6])])
def test_a_file_saved_over_a_filed_one_waits_for_a_person(examiner, store, drop, decision, after):
    examiner.do("/assign", document=drop("Untitled.inkml", as_inkml(NOTE[:40])), exhibit=2)
    later = documents.get(store, drop("Untitled.inkml", as_inkml(NOTE)))
    assert (held(store, 2), later.case, later.is_current) == ([3, 5], None, True)
    assert ["A later file" in examiner.get(path).text for path in ("/cases/1", "/box/exhibits/2")] == [True, True]
    examiner.do("/documents/5/later", later=6, decision=decision)
    assert (held(store, 2), "A later file" in examiner.get("/cases/1").text) == (after, False)
    assert "Look at the page again" in examiner.post("/documents/5/later", later=6, decision="replace").text


def test_a_page_that_0_2_0_let_the_inbox_displace_stays_in_its_case_and_can_be_put_back(examiner, store, drop):
    filing.mark_superseded(store, 1, drop("Untitled.inkml", as_inkml(OTHER)), "folder")
    examiner.do("/cases", name="Other")
    examiner.do("/documents/move", document=5, case=2)
    assert "No. 1 left this exhibit" in examiner.get("/cases/1").text
    examiner.do("/documents/1/reinstate")
    assert (held(store, 1), documents.get(store, 5).case, objection(store, 4)) == ([1, 2], "Other", None)


def picture(lines, extra=None, kind="PNG"):
    """The first lines of a note, on a page of one size."""
    page = Image.open(io.BytesIO(synthetic_png(dpi=100))).convert("L")
    page.paste(255, (0, lines * 50, *page.size))
    if extra is not None:
        page.paste(extra, (0, 0, page.width, 100))
    return exports.saved(page, kind)


@pytest.mark.parametrize(
    ("earlier", "later", "is_replaced"),
    [
        (lambda: as_inkml(NOTE[:40]), lambda: as_inkml(NOTE), True),
        (lambda: as_inkml(NOTE), lambda: as_inkml(NOTE[:9] + NOTE[10:] + OTHER), False),
        (lambda: as_inkml(NOTE), lambda: as_inkml(OTHER), False),
        (lambda: picture(3), lambda: picture(5), True),
        (lambda: picture(3, kind="JPEG"), lambda: picture(5, kind="JPEG"), True),
        (lambda: picture(5), lambda: picture(3), False),
        (lambda: picture(3), lambda: picture(5, extra=0), False),
        (lambda: picture(3, kind="TIFF"), lambda: picture(0, kind="TIFF"), False),
        (lambda: b"some other program's file", lambda: picture(3), False),
    ],
)
def test_a_later_file_replaces_an_unfiled_one_only_if_it_holds_all_its_writing(
    store, drop, earlier, later, is_replaced
):
    first, second = drop("note", earlier()), drop("note", later())
    assert documents.get(store, first).superseded_by == (second if is_replaced else None)


def test_a_misplaced_drop_stays_where_it_was_filed(examiner, store, drop):
    examiner.do("/assign", document=drop("Wrong/a.inkml", data := as_inkml(NOTE)), exhibit=1)
    before = documents.every(store)
    drop("Wrong/a.inkml", data)
    assert documents.every(store) == before
    assert (before[-1].name, before[-1].exhibit_id) == ("a.inkml", 1)


def test_another_inbox_with_the_same_files_brings_nothing_back(app, examiner, store, drop, tmp_path):
    examiner.do("/assign", document=drop("a.inkml", data := as_inkml(NOTE)), exhibit=1)
    copy = shutil.copytree(inbox := tmp_path / "inbox", tmp_path / "copy")
    Person(app, "administrator").do("/cases/1/disposal", name=HOSTILE, reason="A test.", documents=4)
    assert list(inbox.iterdir()) == []
    Watcher(store, copy, 0).take_settled()
    assert [document.id for document in documents.every(store)] == [4]
    assert "disposed cases, which are not taken: 1" in status.read(store)["inbox"].detail
    refused = documents.get(store, drop("b.inkml", data))
    assert (refused.sha256, "upload it" in refused.error) == (None, True)


def test_only_a_page_of_paper_can_be_rescanned_and_that_can_be_undone(examiner, store):
    pages = [Image.open(io.BytesIO(picture(lines))) for lines in (2, 3)]
    examiner.upload(1, "long.pdf", exports.saved(pages[0], "PDF", save_all=True, append_images=pages[1:]))
    assert examiner.get("/box/exhibits/1").text.count("Rescan") == 1
    assert [examiner.post("/scan", exhibit=1, replaces=each).status_code for each in (2, 5, 1)] == [400, 400, 303]
    filing.receive(store, [picture(4)], arrivals.Arrival("scanner", "scan.png"), None, 1, "examiner", 1)
    assert (held(store, 1), "It replaced no. 1" in examiner.get("/box/exhibits/1").text) == ([2, 5, 6], True)
    examiner.do("/documents/1/reinstate")
    assert (held(store, 1), documents.get(store, 6).is_current, objection(store, 4)) == ([1, 2, 5], True, None)


def test_a_rescan_of_a_page_that_has_since_moved_replaces_nothing(examiner, store):
    examiner.do("/assign", document=1, exhibit=2)
    filing.receive(store, [picture(4)], arrivals.Arrival("scanner", "scan.png"), None, 1, "examiner", 1)
    assert (held(store, 1), held(store, 2)) == ([2, 5], [1, 3])


def test_a_renamed_case_keeps_its_comparisons_and_its_inbox_folder(examiner, store, drop):
    examiner.do("/cases/1/name", name="12-26")
    examiner.do("/cases/1/name", name="12/26")
    assert last_entry(store) == "renamed the case: name from “12-26” to “12/26”"
    assert (documents.get(store, drop("12-26/a", b"1")).case, objection(store, 4)) == ("12/26", None)
    examiner.do("/cases", name="Other")
    assert "merge the two" in examiner.post("/cases/2/name", name="12/26").text


def test_a_writer_is_renamed_in_all_their_exhibits_capitals_too(examiner, store, drop):
    examiner.do("/cases/1/writers/1/name", name="hand a")
    examiner.do("/cases/1/exhibits", label="K2", role="known", writer="HAND A")
    examiner.do("/exhibits/3", label="K2", role="known", writer="Hand A")
    assert last_entry(store) == "renamed a writer: name from “hand a” to “Hand A”"
    assert ([each.writer for each in cases.exhibits(store, 1)], objection(store, 4)) == (
        [None, "Hand A", "Hand A"],
        None,
    )


def test_two_writers_are_merged(examiner, store, drop):
    examiner.do("/cases/1/exhibits", label="K2", role="known", writer="Hand B")
    assert "merge the two" in examiner.post("/cases/1/writers/1/name", name="hand b").text
    examiner.do("/cases/1/writers/1/merger", into=2)
    assert cases.writers(store, 1) == {2: "Hand B"}
    examiner.do("/cases/1/writers/2/name", name=HOSTILE)
    assert cases.writers(store, 1) == {2: HOSTILE}


def test_two_cases_are_merged_with_their_reports_and_logs(examiner, store, drop):
    examiner.do("/cases", name="Other")
    examiner.do("/cases/2/exhibits", label=f"Q {HOSTILE}", role="known", writer=HOSTILE.upper())
    drop("Other/copy.png", synthetic_png("slanted-cursive"))
    assert "type its name" in examiner.post("/cases/1/merger", into=2, name="Another").text
    assert "Both cases have an exhibit" in examiner.post("/cases/1/merger", into=2, name="other").text
    examiner.do("/exhibits/3", label="K9", role="known", writer=HOSTILE.upper())
    assert examiner.do("/cases/1/merger", into=2, name="other") == "/cases/2"
    (case,) = cases.latest(store, 9)
    assert (case.exhibits, case.documents, case.reports, len(cases.writers(store, 2))) == (3, 3, 1, 1)
    assert [each.run_id for each in pairings.of_case(store, 2)] == [4, 5]
    assert ("Issued a report" in examiner.get("/cases/2/log").text, examiner.get("/cases/1").status_code) == (True, 404)


def test_a_stray_scan_and_an_empty_exhibit_are_discarded_and_nothing_is_erased(examiner, store, drop):
    assert "Only an empty exhibit" in examiner.post("/exhibits/2/discard").text
    examiner.do("/documents/discard", document=3)
    examiner.do("/exhibits/2/discard")
    assert [document.id for document in documents.every(store, False)] == [1, 2, 4]
    assert ["known.png" in examiner.get(path).text for path in ("/tray", "/documents/1/leads", "/tray?discarded")] == [
        False,
        False,
        True,
    ]
    examiner.do("/cases/1/exhibits", label=f"k {HOSTILE}", role="known", writer="Hand B")
    examiner.do("/assign", document=3, exhibit=3)
    assert held(store, 3) == [3]


def test_a_full_name_is_changed_by_its_owner_an_administrator_or_the_command(app, examiner, store):
    examiner.do("/account/name", full_name="First Name")
    Person(app, "administrator").do("/accounts/2", role="examiner", full_name="Second Name")
    inkstand("user", "change", "examiner", "--full-name", "Third Name", "--data", store.folder)
    assert last_entry(store) == "changed an account: name examiner; full name from “Second Name” to “Third Name”"
    assert accounts.named(store, "examiner").full_name == "Third Name"


def test_the_log_records_no_change_that_did_not_happen(app, store):
    person = Person(app, "administrator")
    person.do("/documents/4/dismiss")
    head = audit.head(store)
    person.do("/documents/4/dismiss")
    person.do("/assign", document=1, exhibit=1)
    person.do("/documents/move", document=1, case=1)
    person.do("/cases/1/name", name=HOSTILE)
    person.do("/cases/1/writers/1/name", name=HOSTILE)
    person.do("/exhibits/2", label=f"k {HOSTILE}", role="known", writer=HOSTILE, description=HOSTILE)
    person.do("/accounts/1", role="examiner")
    person.do("/clock")
    assert audit.head(store) == head


def test_a_region_is_an_item_with_its_own_row_and_leaves_its_page_as_it_was(examiner, store, drop):
    lines = examiner.api("documents/3/pages/1").json["result"]["lines"]
    x, y, w, h = lines[0]["box"]
    examiner.do("/documents/3/pages/1/regions", box=f"0,{y - 9},{x + w + 200},{h + 18}", exhibit=1)
    work_through_the_queue(store)
    assert (objection(store, 4), examiner.api("documents/3/pages/1").json["id"]) == (None, 3)
    examiner.do("/cases/1/comparisons")
    pairing = pairings.of_case(store, 1)[-1]
    assert (pairing.declined is not None, "no. 3, region 1" in examiner.get("/cases/1").text) == (True, True)
    assert "same ink" in examiner.get(f"/comparisons/{pairing.run_id}").text
    examiner.do("/documents/3/regions/withdraw", region=1)
    assert "withdrawn" in objection(store, pairing.run_id)
