import os

import pytest

from appliance.casework import documents, status
from appliance.daemon.watcher import take_settled_files
from drivers.folder import Settling, list_folder, read_unchanged


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def take(store, inbox):
    def one_pass():
        take_settled_files(store, inbox, Settling(0))
        return [(document.name, document.superseded_by) for document in documents.every(store)]

    return one_pass


def test_a_file_settles_only_once_it_stops_changing():
    settling = Settling(2)
    seen = [settling.settled({"a": signature}, now) for now, signature in enumerate("11222")]
    assert seen == [[], [], [], [], ["a"]]


def test_a_file_that_changes_after_the_listing_is_not_taken(inbox):
    (inbox / "a").write_bytes(b"half")
    signature = list_folder(inbox).signatures["a"]
    (inbox / "a").write_bytes(b"the whole")
    assert read_unchanged(inbox / "a", signature) is None


def test_a_file_is_taken_once_and_left_in_place(store, inbox, take):
    (inbox / "a.png").write_bytes(b"1")
    assert take() == take() == [("a.png", None)]
    assert len(documents.arrivals(store, 1)) == 1
    assert (inbox / "a.png").read_bytes() == b"1"


def test_a_changed_file_supersedes_and_changing_back_restores(inbox, take):
    for content, superseded_by in ((b"1", [None]), (b"22", [2, None]), (b"1", [None, 1])):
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


def test_temporary_files_are_ignored(inbox, take):
    for name in ("._a.png", ".syncthing.a.png.tmp", "a.png.PART", "Thumbs.db", "~$a.png"):
        (inbox / name).write_bytes(b"1")
    assert take() == []


def test_links_and_pipes_are_listed_as_failed_and_not_read(store, inbox, take, tmp_path):
    (tmp_path / "outside").write_bytes(b"1")
    (inbox / "link").symlink_to(tmp_path / "outside")
    os.mkfifo(inbox / "pipe")
    assert take() == take() == [("link", None), ("pipe", None)]
    assert {(d.state, d.sha256) for d in documents.every(store)} == {("failed", None)}


def test_a_file_past_the_size_limit_is_refused_unread(store, inbox, take):
    with (inbox / "huge").open("wb") as file:
        file.truncate(2_000_000_000)
    take()
    assert "1,000,000,000 bytes" in documents.get(store, 1).error


def test_a_missing_folder_is_a_fault_and_its_return_brings_no_duplicates(store, inbox, take):
    (inbox / "a").write_bytes(b"1")
    take()
    away = inbox.rename(inbox.with_name("away"))
    take()
    assert status.read(store)["inbox"].state == "fault"
    away.rename(inbox)
    assert take() == [("a", None)]
    assert status.read(store)["inbox"].state == "ready"
