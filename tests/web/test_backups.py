"""Here beside the worked case, since what counts is that its pages come back."""

import json
import threading

import pytest

from inkstand.backup.folder import BackupError, chosen, dated_folders, shared_file
from inkstand.backup.making import back_up
from inkstand.casework import documents
from inkstand.casework.intake import arrivals, filing
from inkstand.casework.storage import files
from inkstand.casework.storage.locks import daemon_lock
from inkstand.casework.storage.store import DATABASE, Store, create_store
from tests.running import serving
from tests.support import inkstand, json_lines, synthetic_png
from tests.web.clients import PASSWORD, Person, app_on
from tests.web.conftest import HOSTILE


@pytest.fixture
def root(tmp_path):
    return tmp_path / "the lab's backups"


def as_seen(folder):
    with Store(folder) as store:
        reference = store.value("SELECT reference FROM reports")
    person = Person(app_on(folder))
    person.do("/sign-in", name="author", password=PASSWORD)
    paths = f"""/cases/1 /cases/1/log /cases/1/measures.json /documents/1 /documents/1/pages/1/full.png /tray
                /documents/2/pages/1/strokes.json /documents/3/leads /comparisons/4 /reports/{reference}.pdf"""
    responses = [person.get(path) for path in paths.split()]
    assert {response.status_code for response in responses} == {200}
    return [[line for line in response.data.splitlines() if b"csrf_token" not in line] for response in responses]


def damage(path):
    path.chmod(0o600)
    path.write_bytes(path.read_bytes()[::-1])


def test_every_case_comes_back_whole(store, root, tmp_path):
    (made,) = json_lines("backup", root, "--data", store.folder)
    assert json_lines("verify", root, "--head", made["head"]) == []
    (restored,) = json_lines("restore", root, "--data", new := tmp_path / "new")
    assert (restored["documents"], restored["set_aside"]) == (4, None)
    assert json_lines("verify", "--data", new, "--head", made["head"]) == []
    assert as_seen(new) == as_seen(store.folder)
    assert [path for path in (*root.rglob("*"), root, new) if path.stat().st_mode & 0o077] == []


def test_backups_made_while_files_arrive_are_each_sound(tmp_path, root):
    with serving(tmp_path) as daemon:
        dropping = threading.Thread(target=lambda: [daemon.drop(f"{n}.png", synthetic_png(seed=n)) for n in range(14)])
        dropping.start()
        daemon.finished(1)
        for _ in range(3):
            json_lines("backup", root, "--config", tmp_path / "inkstand.toml")
        dropping.join()
    assert [json_lines("verify", folder) for folder in dated_folders(root)] == [[]] * 3
    assert "store.folder" in (dated_folders(root)[0] / "settings/inkstand.toml").read_text()
    json_lines("restore", dated_folders(root)[0], "--replace", "--data", tmp_path / "data")
    with serving(tmp_path) as daemon:
        assert [document.state for document in daemon.finished(14)] == ["done"] * 14


def test_a_store_in_use_is_never_overwritten(store, root):
    back_up(store, root, 7)
    filing.receive(store, [b"later"], arrivals.Arrival("upload", "later"))
    store.close()
    assert "--replace" in inkstand("restore", root, "--data", store.folder).stderr
    with daemon_lock(store.folder):
        assert "already running" in inkstand("restore", root, "--replace", "--data", store.folder).stderr
    aside = json_lines("restore", root, "--replace", "--data", store.folder)[0]["set_aside"]
    assert [len(json_lines("list", "--data", folder)) for folder in (store.folder, aside)] == [4, 5]
    assert json_lines("verify", "--data", aside) == []


def test_old_backups_go_and_take_a_disposed_case_with_them(store, app, root):
    first, _ = back_up(store, root, 2)
    Person(app, "administrator").do("/cases/1/disposal", name=HOSTILE, reason="A test.", documents=3)
    back_up(store, root, 2)
    assert json_lines("verify", first.folder) == []
    back_up(store, root, 2)
    assert len(dated_folders(root)) == 2
    assert [path.name for path in root.glob("files/*/*")] == [documents.get(store, 4).sha256]


def test_a_new_store_neither_pushes_out_nor_passes_for_a_lost_one(store, root, tmp_path):
    lost, _ = back_up(store, root, 1)
    create_store(tmp_path / "new")
    with Store(tmp_path / "new") as empty:
        for _ in range(3):
            back_up(empty, root, 1)
    assert len(dated_folders(root)) == 2
    with pytest.raises(BackupError, match=r"documents: 4\)"):
        chosen(root)
    assert len(json_lines("restore", lost.folder, "--data", tmp_path / "new")) == 1


def test_a_damaged_original_is_reported_never_copied_and_put_back(store, root):
    back_up(store, root, 1)
    damage(files.original_path(store, sha256 := documents.get(store, 1).sha256))
    files.picture_path(store, sha256, 1, "full").unlink()
    first = dated_folders(root)[0]
    assert [fault["sha256"] for fault in back_up(store, root, 1)[1]] == [sha256]
    assert json_lines("verify", root) == []
    assert json_lines("restore", first, "--repair", "--data", store.folder)[0]["repaired"] == 2
    assert json_lines("verify", "--data", store.folder) == []


def test_a_damaged_copy_costs_only_its_own_file_and_the_next_backup_mends_it(store, root, tmp_path):
    made, _ = back_up(store, root, 7)
    damage(shared_file(root, sha256 := documents.get(store, 1).sha256))
    assert [fault["file"][-64:] for fault in json_lines("verify", root, status=1)] == [sha256]
    assert len(json_lines("restore", root, "--data", tmp_path / "new", status=1)) == 2
    assert [fault["sha256"] for fault in json_lines("verify", "--data", tmp_path / "new", status=1)] == [sha256]
    back_up(store, root, 7)
    assert json_lines("verify", made.folder) == []
    damage(made.folder / DATABASE)
    assert "damaged or missing" in inkstand("restore", made.folder, "--replace", "--data", tmp_path / "new").stderr
    assert len(json_lines("list", "--data", tmp_path / "new")) == 4


def test_a_manifest_cannot_lead_out_of_the_store(store, root, tmp_path):
    made, _ = back_up(store, root, 7)
    manifest = json.loads((path := made.folder / "manifest.json").read_text())
    path.write_text(json.dumps(manifest | {"files": {"../../outside": documents.get(store, 1).sha256}}))
    assert "cannot be read" in inkstand("restore", root, "--data", tmp_path / "new").stderr
    assert not list(tmp_path.rglob("outside"))


def test_a_full_disk_and_a_folder_of_other_files_are_refused_and_left_as_they_were(store, root, mount, tmp_path):
    root.mkdir()
    mount(root, 4)
    back_up(store, root, 7)
    filing.receive(store, [bytes(3_000_000)], arrivals.Arrival("upload", "large"))
    assert "too full" in inkstand("backup", root, "--data", store.folder).stderr
    assert (len(dated_folders(root)), json_lines("verify", root)) == (1, [])
    assert "other files" in inkstand("backup", tmp_path, "--data", store.folder).stderr
    assert "outside the inbox" in inkstand("backup", store.folder / "b", "--data", store.folder).stderr
