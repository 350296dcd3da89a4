import hashlib
import io
import json
import os
import signal
import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from PIL import Image

from benchmarks import crashes
from inkstand.casework.queue import jobs
from inkstand.casework.storage.store import Store
from tests.running import fetch, on_the_glass, serving, write_settings
from tests.support import eventually, inkstand, json_lines, need_sane, synthetic_png


def alive(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def test_with_no_scanner_it_says_so_and_goes_on_past_a_bad_file(tmp_path):
    with serving(tmp_path) as daemon:
        assert json.loads(fetch(daemon.address + "healthz"))["scanner"] == "absent"
        assert "inbox folder alone" in daemon.page()
        daemon.drop("bad.png", synthetic_png()[:900])
        daemon.finished(1)
        daemon.drop("good.png", synthetic_png())
        daemon.finished(2)
        # Another loopback address would reach a server that listened on every interface.
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", urlsplit(daemon.address).port))
        children = daemon.children()
    assert daemon.process.returncode == 0
    eventually(lambda: not any(map(alive, children)))
    bad, good = json_lines("list", "--data", tmp_path / "data")
    assert bad["state"] == "failed"
    assert "damaged or incomplete" in bad["error"]
    expected = {"name": "good.png", "state": "done", "pages": 1, "sha256": hashlib.sha256(synthetic_png()).hexdigest()}
    assert good.items() >= expected.items()
    assert json_lines("verify", "--data", tmp_path / "data") == []


def test_every_child_can_be_killed(tmp_path):
    with serving(tmp_path) as daemon:
        daemon.page()
        with Store(tmp_path / "data") as store:
            jobs.expect(store, 60)
        eventually(lambda: len(daemon.children()) == 4)
        for child in daemon.children():
            os.kill(child, signal.SIGKILL)
        daemon.drop("after.png", synthetic_png())
        assert daemon.finished(1)[0].state == "done"
        assert "after.png" in daemon.page()
        assert (tmp_path / "daemon.log").read_text().count("will be restarted") == 4


def test_a_killed_daemon_leaves_no_children_and_loses_no_work(tmp_path):
    with serving(tmp_path) as daemon:
        for seed in range(6):
            daemon.drop(f"{seed}.png", synthetic_png(seed=seed))
        eventually(daemon.documents)
        children = daemon.children()
        daemon.process.kill()
        eventually(lambda: not any(map(alive, children)))
    with serving(tmp_path) as daemon:
        assert sorted((d.name, d.state) for d in daemon.finished(6)) == [(f"{n}.png", "done") for n in range(6)]


def test_an_analysis_that_overruns_fails_only_its_document(tmp_path):
    with serving(tmp_path, "analysis.timeout_s = 0.002") as daemon:
        daemon.drop("slow.png", synthetic_png(dpi=600))
        assert "out of time" in daemon.finished(1)[0].error
        assert "1 failed" in daemon.page()


def test_scan_asks_the_running_daemon_and_a_second_daemon_is_refused(tmp_path, sane_backends):
    need_sane()
    sane_backends("pnm")
    with serving(tmp_path, on_the_glass(tmp_path, Image.open(io.BytesIO(synthetic_png())))):
        # This command is not told which file is on the glass; only the daemon knows.
        (document,) = json_lines("scan", "--data", tmp_path / "data")
        assert (document["state"], document["styles"]) == ("done", ["print"])
        assert "already running" in inkstand("serve", "--config", tmp_path / "inkstand.toml").stderr


def test_a_taken_port_and_a_store_inside_the_inbox_are_refused(tmp_path):
    serve = ["serve", "--config", write_settings(tmp_path)]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Try --port" in inkstand(*serve, "--port", taken.getsockname()[1]).stderr
    assert "must not be in the inbox" in inkstand(*serve, "--inbox", tmp_path).stderr


def test_kills_at_random_moments_lose_and_double_nothing(tmp_path):
    assert not any(crashes.survive(tmp_path, 60, 6).values())
