"""What systemd and the doctor see."""

import os
import shutil
import socket
import subprocess
from contextlib import suppress
from datetime import timedelta

import pytest

from inkstand.casework.queue import jobs
from inkstand.casework.storage import audit
from inkstand.casework.storage.clock import now
from inkstand.casework.storage.store import Store
from tests.running import serving, write_settings
from tests.support import INKSTAND, ROOT, eventually, inkstand, json_lines, need_program, need_sane, synthetic_png

UNITS = sorted((ROOT / "systemd").iterdir())


def test_systemd_accepts_the_units(tmp_path):
    need_program("smbd")
    for unit in UNITS:
        (tmp_path / unit.name).write_text(unit.read_text().replace("/opt/inkstand/bin/inkstand", INKSTAND))
    command = [need_program("systemd-analyze"), "verify", "--recursive-errors=no", *tmp_path.iterdir()]
    checked = subprocess.run(command, capture_output=True, text=True)
    assert (checked.returncode, checked.stderr) == (0, "")


@pytest.mark.parametrize("unit", [unit for unit in UNITS if unit.suffix == ".service"], ids=lambda unit: unit.name)
def test_each_service_scores_at_most_two_and_a_half(unit):
    command = [need_program("systemd-analyze"), "security", "--offline=true", "--threshold=25", unit]
    checked = subprocess.run(command, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


def test_the_scripts_pass_shellcheck():
    subprocess.run(
        [need_program("shellcheck"), "install.sh", "config/inkstand.sh", "config/inkstand-tablet.sh", ".ci/run"],
        cwd=ROOT,
        check=True,
    )


def test_the_supervisor_alone_says_ready_once_and_pats_the_watchdog(tmp_path, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0inkstand-test-{os.getpid()}")
        manager.settimeout(60)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@inkstand-test-{os.getpid()}")
        monkeypatch.setenv("WATCHDOG_USEC", "1000000")
        with suppress(BlockingIOError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as other:
            while True:  # as on a busy machine, the queue is full when the daemon is ready
                other.sendto(b"WATCHDOG=1", socket.MSG_DONTWAIT, manager.getsockname())
        heard = (manager.recv(1000).decode() for _ in range(1000))
        with serving(tmp_path) as daemon:
            assert next(said for said in heard if said != "WATCHDOG=1") == f"READY=1\nSTATUS=At {daemon.address}"
            assert [next(heard), next(heard)] == ["WATCHDOG=1"] * 2
        assert next(said for said in heard if said != "WATCHDOG=1") == "STOPPING=1"


def test_workers_end_when_idle_and_come_back_for_work(tmp_path):
    with serving(tmp_path) as daemon:
        eventually(lambda: len(daemon.children()) == 3)
        daemon.drop("a.png", synthetic_png())
        assert daemon.finished(1)[0].state == "done"
    assert "restarted" not in (tmp_path / "daemon.log").read_text()


def findings(folder, status=0):
    return {each["check"]: each for each in json_lines("doctor", "--config", folder / "inkstand.toml", status=status)}


def test_the_doctor_with_and_without_a_daemon(tmp_path, sane_backends):
    need_sane()
    sane_backends("test")
    write_settings(tmp_path)
    alone = findings(tmp_path)
    assert [alone[check]["state"] for check in ("scanner", "inbox", "models", "self-test")] == ["ok"] * 4
    assert not (tmp_path / "data").exists()
    with serving(tmp_path) as daemon:
        assert findings(tmp_path)["daemon"]["state"] == "ok"
        assert "known answers were right" in daemon.page()
        assert "There is none yet" in daemon.page()
        json_lines("backup", "--data", tmp_path / "data")
        assert "own disk" in daemon.page()
        inkstand("backup", tmp_path / "unmounted/backups", "--data", tmp_path / "data")
        assert "disk is mounted" in findings(tmp_path, 1)["backup"]["detail"]


def test_the_doctor_finds_a_clock_set_back_a_full_disk_and_a_damaged_store(tmp_path, mount, monkeypatch):
    (tmp_path / "data").mkdir()
    mount(tmp_path / "data", 10)
    with serving(tmp_path), Store(tmp_path / "data") as store:
        monkeypatch.setattr(audit, "now", lambda: now(timedelta(hours=1)))
        audit.record(store, "a test", "ran")
    (tmp_path / "data/filler").write_bytes(bytes(9_500_000))
    assert {check for check, each in findings(tmp_path, 1).items() if each["state"] == "fault"} == {"clock", "disk"}
    (tmp_path / "data/inkstand.sqlite3").write_bytes(b"not a database" * 100)
    assert findings(tmp_path, 1)["store"]["state"] == "fault"


def flip_a_weight(models):
    weights = bytearray((models / "writers.tflite").read_bytes())
    weights[len(weights) // 2] ^= 1
    (models / "writers.tflite").write_bytes(weights)


def swap_a_sample(models):
    shutil.copy(models / "self_test/synthetic-b.inkml", models / "self_test/synthetic-a.jpg")


@pytest.mark.parametrize(("harm", "cause"), [(flip_a_weight, "writers.tflite"), (swap_a_sample, "flag is cursive")])
def test_nothing_is_analysed_until_the_checks_pass(tmp_path, monkeypatch, harm, cause):
    harm(shutil.copytree(ROOT / "models", tmp_path / "models"))
    monkeypatch.setenv("INKSTAND_MODELS", str(tmp_path / "models"))
    with serving(tmp_path) as daemon, Store(tmp_path / "data") as store:
        daemon.drop("a.png", synthetic_png())
        eventually(daemon.documents)
        eventually(lambda: len(daemon.children()) == 3)
        assert cause in daemon.page()
        assert cause in findings(tmp_path, 1)["daemon"]["detail"]
        assert jobs.counts(store) == (1, 0)
        if harm is flip_a_weight:
            assert cause in inkstand("analyse", tmp_path / "inbox/a.png").stderr
        shutil.copytree(ROOT / "models", tmp_path / "models", dirs_exist_ok=True)
        daemon.page("checks", again=1)
        assert daemon.finished(1)[0].state == "done"
