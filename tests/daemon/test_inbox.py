import errno
import os
from pathlib import Path

import pytest

from inkstand.casework import cases, documents
from inkstand.casework.intake import filing, later_files
from inkstand.casework.queue import status
from inkstand.casework.storage.verifying import faults
from inkstand.daemon.watcher import Watcher
from inkstand.drivers.folder import StillChangingError, list_folder, read_unchanged
from inkstand.drivers.folder_changes import Stillness


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def take(store, inbox):
    def one_pass():
        Watcher(store, inbox, 0).take_settled()
        assert list(faults(store)) == []
        return [(document.name, document.superseded_by) for document in documents.every(store)]

    return one_pass


def test_a_file_settles_only_once_it_stops_changing():
    stillness = Stillness()
    assert [stillness.seconds({"a": each}, now)["a"] for now, each in enumerate("11222")] == [0, 1, 0, 1, 2]


def test_a_file_that_changes_after_the_listing_is_not_taken(inbox):
    (inbox / "a").write_bytes(b"half")
    listed = list_folder(inbox).files["a"]
    (inbox / "a").write_bytes(b"the whole")
    with pytest.raises(StillChangingError):
        list(read_unchanged(inbox, "a", listed))


def test_a_file_is_taken_once_and_left_in_place(store, inbox, take):
    (inbox / "a.png").write_bytes(b"1")
    assert take() == take() == [("a.png", None)]
    assert len(documents.arrivals(store, 1)) == 1
    assert (inbox / "a.png").read_bytes() == b"1"


def test_other_bytes_under_a_name_supersede_nothing_and_changing_back_adds_nothing(inbox, take):
    for content, superseded_by in ((b"1", [None]), (b"22", [None, None]), (b"1", [None, None])):
        (inbox / "a").write_bytes(content)
        assert [by for _, by in take()] == superseded_by


def test_a_name_used_again_after_deletion_is_another_exhibit(inbox, take):
    (inbox / "a").write_bytes(b"1")
    take()
    (inbox / "a").unlink()
    take()
    (inbox / "a").write_bytes(b"22")
    assert take() == [("a", None), ("a", None)]


def test_odd_names_and_case_folders(store, inbox, take):
    (inbox / "Case 7").mkdir()
    (inbox / "Case 7" / os.fsdecode(b"caf\xe9 \xc5\x81.PNG")).write_bytes(b"1")
    assert take() == take() == [("Case 7/caf\\xe9 Ł.PNG", None)]
    assert documents.get(store, 1).case == "Case 7"


def test_temporary_files_are_ignored(store, inbox, take):
    for name in ("._a.png", ".syncthing.a.png.tmp", "a.png.PART", "Thumbs.db", "~$a.png", "a.png.xmp", "b.metadata"):
        (inbox / name).write_bytes(b"1")
    assert take() == []
    assert "ignored: 7" in status.read(store)["inbox"].detail


def test_links_and_pipes_are_listed_as_failed_and_not_read(store, inbox, take, tmp_path):
    (tmp_path / "outside").write_bytes(b"1")
    (inbox / "link").symlink_to(tmp_path / "outside")
    os.mkfifo(inbox / "pipe")
    assert take() == take() == [("link", None), ("pipe", None)]
    assert {(d.state, d.sha256) for d in documents.every(store)} == {("failed", None)}


def test_a_file_past_the_size_limit_is_refused_unread(store, inbox, take):
    with (inbox / "huge").open("wb") as file:
        file.truncate(5_000_000_000)
    take()
    assert "4,000,000,000 bytes" in documents.get(store, 1).error


def test_a_missing_folder_is_a_fault_and_its_return_brings_no_duplicates(store, inbox, take):
    (inbox / "a").write_bytes(b"1")
    take()
    away = inbox.rename(inbox.with_name("away"))
    take()
    assert status.read(store)["inbox"].state == "fault"
    away.rename(inbox)
    assert take() == [("a", None)]
    assert status.read(store)["inbox"].state == "ready"


def test_a_link_within_the_inbox_is_followed_and_one_through_a_linked_folder_is_not(store, inbox, take, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret").write_bytes(b"2")
    (inbox / "Case").mkdir()
    (inbox / "a").write_bytes(b"1")
    (inbox / "Case/a").symlink_to("../a")
    (inbox / "door").symlink_to(tmp_path / "outside")
    (inbox / "through").symlink_to("door/secret")
    take()
    taken = {document.name: document.sha256 is not None for document in documents.every(store)}
    assert taken == {"a": True, "Case/a": True, "door": False, "through": False}


@pytest.mark.parametrize("first", [b"the", b"the\0\0\0\0\0\0", b"the whole", b""])
@pytest.mark.parametrize("final", ["a.png", "Case/a.png"])
def test_a_file_renamed_from_an_unknown_temporary_name_is_one_document(inbox, take, first, final):
    (inbox / "Case").mkdir()
    (temporary := inbox / "upload-8f3a").write_bytes(first)
    take()
    temporary.write_bytes(b"the whole")
    temporary.rename(inbox / final)
    assert [name for name, superseded_by in take() if not superseded_by] == [final]


def test_a_broken_copy_that_is_deleted_and_made_again_is_one_document(inbox, take):
    (inbox / "a").write_bytes(b"the")
    take()
    (inbox / "a").unlink()
    take()
    (inbox / "a").write_bytes(b"the whole")
    assert take() == [("a", 2), ("a", None)]


def test_a_file_moved_out_of_a_case_s_folder_stays_in_that_case(inbox, take):
    (inbox / "Case").mkdir()
    (inbox / "Case/a").write_bytes(b"1")
    take()
    (inbox / "Case").rename(inbox / "done")
    assert take() == [("Case/a", None), ("done/a", None)]


def test_the_same_content_under_two_names_is_one_document_until_both_change(store, inbox, take):
    for name in "ab":
        (inbox / name).write_bytes(b"1")
    assert take() == [("a", None)]
    assert [arrival["name"] for arrival in documents.arrivals(store, 1)] == ["a", "b"]
    (inbox / "a").write_bytes(b"22")
    assert take() == [("a", None), ("a", None)]


def test_two_spellings_name_one_case(store, inbox, take):
    for number, case in enumerate(("caf\u00e9", "CAFE\u0301 ")):
        (inbox / case).mkdir()
        (inbox / case / "a").write_bytes(b"%d" % number)
        take()
    assert [document.case for document in documents.every(store)] == ["caf\u00e9"] * 2


def test_a_busy_file_is_shown_as_failed_and_taken_when_it_is_free(store, inbox, take, monkeypatch):
    def busy(path, *_):
        raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))

    (inbox / "a").write_bytes(b"1")
    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(Path, "open", busy)
        assert take() == take() == [("a", None)]
    assert "busy" in documents.get(store, 1).error
    assert take() == [("a", 2), ("a", None)]
    assert documents.count(store, documents.Filter(failed=True)) == 0


def test_a_file_that_changes_while_its_share_is_unmounted_is_offered_to_its_exhibit(store, inbox, take, mount):
    unmount = mount(inbox, 1)
    (inbox / "a").write_bytes(b"1")
    take()
    filing.assign(store, 1, cases.add_exhibit(store, cases.open_case(store, "Case", "x"), "K1", "", "A", "x"), "x")
    unmount()
    take()
    assert "Mount its share" in status.read(store)["inbox"].detail
    mount(inbox, 1)
    (inbox / "a").write_bytes(b"22")
    assert take() == [("a", None), ("a", None)]
    assert [(offer.earlier.id, offer.later.id) for offer in later_files.offers(store, 1)] == [(1, 2)]


def test_a_tablet_s_own_folder_names_the_tablet_and_no_case(store, inbox, take):
    (inbox / "@tablets/tablet-1/Case").mkdir(parents=True)
    (inbox / "@tablets/tablet-1/Case/a").write_bytes(b"1")
    (inbox / "@tablets/tablet-1/b").write_bytes(b"2")
    take()
    taken = [(each.name, each.case, documents.arrivals(store, each.id)[0]["device"]) for each in documents.every(store)]
    assert taken == [("Case/a", "Case", "tablet-1"), ("b", None, "tablet-1")]
