"""Drops synthetic files while killing the daemon and its processes, then counts those lost, doubled or stuck."""

import hashlib
import io
import os
import random
import signal
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from benchmarks.inputs import Inputs
from benchmarks.timing import INKSTAND, row
from inkstand.casework import documents
from inkstand.casework.queue import jobs
from inkstand.casework.storage.store import Store, create_store
from inkstand.casework.storage.verifying import faults
from inkstand.demo.hands import HANDS, write
from inkstand.demo.samples import TEXTS, as_image, as_inkml

SETTINGS = 'store.folder = "data"\ninbox.folder = "inbox"\ninbox.settle_s = 0.5\nscanner.backends = []\nweb.port = 0\n'
FILES, KILLS = 1000, 50
BETWEEN_KILLS_S = 0.8, 2.0
# One file in ten is left half written for longer than it takes to settle.
PAUSE_S = 1.5
DRAIN_WITHIN_S = 600


def synthetic_file(number: int) -> tuple[str, bytes]:
    paths = write(TEXTS[number % 2][:80], list(HANDS.values())[number % len(HANDS)], number)
    if number % 3 == 0:
        return f"Case {number % 7}/{number}.inkml", as_inkml(paths)
    as_image(paths, 200).save(file := io.BytesIO(), suffix := ("png", "tiff")[number % 2])
    return f"Case {number % 7}/{number}.{suffix}", file.getvalue()


def drop(inbox: Path, files: dict[str, bytes], over_s: float) -> None:
    finishing = []
    for number, (name, data) in enumerate(files.items()):
        (path := inbox / name).parent.mkdir(parents=True, exist_ok=True)
        if number % 10 == 0:
            path.write_bytes(data[: len(data) // 2])
            finishing.append(timer := threading.Timer(PAUSE_S, path.write_bytes, [data]))
            timer.start()
        elif number % 10 == 1:
            (draft := path.with_suffix(".part")).write_bytes(data)
            draft.rename(path)
        else:
            path.write_bytes(data)
        time.sleep(over_s / len(files))
    for timer in finishing:
        timer.join()


def kill_some(daemon: "subprocess.Popen[bytes]", chance: random.Random) -> str:
    children = [int(pid) for pid in Path(f"/proc/{daemon.pid}/task/{daemon.pid}/children").read_text().split()]
    victims = {"everything": [daemon.pid, *children], "the supervisor": [daemon.pid], "every child": children}
    victims["one child"] = chance.sample(children, min(len(children), 1))
    for pid in victims[which := chance.choice(sorted(victims))]:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    if daemon.pid in victims[which]:
        daemon.wait()
    return which


def wrongs(store: Store, files: dict[str, bytes]) -> dict[str, int]:
    current = documents.every(store, superseded=False)
    wanted = Counter((name.split("/")[0], hashlib.sha256(data).hexdigest()) for name, data in files.items())
    found = Counter((document.case or "", document.sha256 or "") for document in current)
    return {
        "lost": (wanted - found).total(),
        "doubled": (found - wanted).total(),
        "stuck or failed": sum(document.state != "done" for document in current) + sum(jobs.counts(store)),
    }


def survive(folder: Path, count: int, kills: int) -> dict[str, int]:
    files, chance, killed = dict(map(synthetic_file, range(count))), random.Random(0), Counter[str]()
    (folder / "inkstand.toml").write_text(SETTINGS)
    create_store(folder / "data")

    def serve() -> "subprocess.Popen[bytes]":
        command = [INKSTAND, "serve", "--config", str(folder / "inkstand.toml")]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    dropping = threading.Thread(target=drop, args=(folder / "inbox", files, kills * min(BETWEEN_KILLS_S) * 1.5))
    daemon, started_s = serve(), time.monotonic()
    dropping.start()
    try:
        with Store(folder / "data") as store:
            busy = 0
            for _ in range(kills):
                time.sleep(chance.uniform(*BETWEEN_KILLS_S))
                busy += jobs.counts(store)[1] > 0
                killed[kill_some(daemon, chance)] += 1
                daemon = daemon if daemon.poll() is None else serve()
            dropping.join()
            while any(wrongs(store, files).values()) and time.monotonic() - started_s < DRAIN_WITHIN_S:
                time.sleep(1)
            print(
                f"{count} files in {time.monotonic() - started_s:.0f} s; killed {dict(killed)}, {busy} in mid-analysis"
            )
            return wrongs(store, files) | {"faults in the store": len(list(faults(store)))}
    finally:
        daemon.terminate()
        daemon.wait()


def run(inputs: Inputs) -> None:
    for name, count in survive(inputs.folder("box"), FILES, KILLS).items():
        row(name, str(count))
