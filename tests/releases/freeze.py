"""Freezes what a release stores, by working synthetic cases through its daemon, its page and its commands.

python -m tests.releases.freeze INKSTAND FOLDER

INKSTAND is that release's command. FOLDER is a new folder to work in. The audit log records its path, so
/var/lib/inkstand is a good one. The result is VERSION.tar.xz beside this file, and is never made again.
"""

import io
import json
import os
import random
import re
import subprocess
import sys
import tarfile
import uuid
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from PIL import Image

from inkstand.demo.hands import HANDS, random_hand, write
from inkstand.demo.samples import TEXTS, as_image, as_inkml, as_png
from tests.running import fetch, on_the_glass, started, write_settings
from tests.support import eventually

PASSWORD = "a frozen store's password"
ROLES = {"first": "examiner", "second": "examiner", "keeper": "administrator", "bench": "technician"}
CASE, DISPOSED_CASE = "Synthetic case 1 (Łódź)", "Synthetic case 2"
DPI, CALIBRATION_WRITERS = 200, 24
KEPT = "data", "backups", "inkstand.toml", "synthetic-v1.json", "disclosure.zip", "seen.json"


class Visitor:
    def __init__(self, address, name, token):
        self.address, self.cookies, self.token = address, CookieJar(), token
        fetch(f"{address}sign-in", self.cookies, name=name, password=PASSWORD)

    def ask(self, path, data=None, headers=None):
        opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))
        with opener.open(Request(self.address + path, data, headers or {}), timeout=120) as response:
            return response.read()

    def api(self, path):
        return json.loads(self.ask(f"api/v1/{path}", headers={"Authorization": f"Bearer {self.token}"}))

    def comparisons(self, case_id=1):
        return [int(run) for run in re.findall(r'href="/comparisons/(\d+)"', self.ask(f"cases/{case_id}").decode())]

    def post(self, path, file=None, **form):
        form["csrf_token"] = re.search(r'name="csrf_token" value="([^"]+)', self.ask("sign-in").decode())[1]
        fields = [(f'name="{name}"', str(value).encode()) for name, value in form.items()]
        fields += [(f'name="file"; filename="{file[0]}"', file[1])] if file else []
        mark = uuid.uuid4().hex
        body = b"".join(
            f"--{mark}\r\nContent-Disposition: form-data; {about}\r\n\r\n".encode() + value + b"\r\n"
            for about, value in fields
        )
        return self.ask(path, body + f"--{mark}--".encode(), {"Content-Type": f"multipart/form-data; boundary={mark}"})


class Lab:
    def __init__(self, command, folder):
        self.command, self.folder = command, folder

    def run(self, *words, **options):
        return subprocess.check_output([self.command, *map(str, words)], cwd=self.folder, text=True, **options)

    def json_lines(self, *words):
        return [json.loads(line) for line in self.run(*words, "--json").splitlines()]

    def await_documents(self, count):
        eventually(lambda: sum(each["state"] != "queued" for each in self.json_lines("list", "--all")) == count)


def written(hand, seed):
    """Each seed has its own words, since a synthetic hand repeats a text closely enough to pass for a copy."""
    words = random.Random(seed).sample(" ".join(TEXTS).split(), 34)
    return write(" ".join(["synthetic", "sample", *words]), HANDS[hand], seed)


def page(hand, seed):
    return as_png(written(hand, seed), DPI)


def calibrate(lab):
    for writer in range(CALIBRATION_WRITERS):
        (folder := lab.folder / "writers" / str(writer)).mkdir(parents=True)
        for number, text in enumerate(TEXTS):
            paths = write(text, random_hand(random.Random(writer)), 2 * writer + number)
            (folder / f"{number}.inkml").write_bytes(as_inkml(paths))
    lab.run("calibrate", "writers", "--name", "synthetic", "--population", "Synthetic hands")


def take_in(lab, daemon, bench):
    """Document 1 is on paper and 2 from a tablet, both questioned. 3 (two pages), 4 and 6 (a rescan of 5) are known."""
    bench.post("cases", name=CASE)
    for label, writer in (("Q1", ""), ("Q2", ""), ("K1", "Synthetic hand A"), ("K2", "Synthetic hand B")):
        about = {"description": f"Synthetic exhibit {label}", "custody": f"{label} was generated for a test."}
        bench.post("cases/1/exhibits", label=label, role="known" if writer else "questioned", writer=writer, **about)
    first, second = (Image.open(io.BytesIO(page("slanted-cursive", seed))) for seed in (1, 2))
    first.save(
        tiff := io.BytesIO(), "TIFF", save_all=True, append_images=[second], dpi=(DPI, DPI), compression="tiff_lzw"
    )
    files = (
        ("synthetic-q1.png", page("slanted-cursive", 0)),
        ("synthetic-q2.inkml", as_inkml(written("upright-print", 3))),
        ("synthetic-k1.tif", tiff.getvalue()),
        ("synthetic-k2.inkml", as_inkml(written("upright-print", 4))),
    )
    for exhibit, file in enumerate(files, 1):
        bench.post("upload", file, exhibit=exhibit)
    bench.post("scan", exhibit=3)
    lab.await_documents(5)
    on_the_glass(lab.folder, as_image(written("slanted-cursive", 6), DPI))
    bench.post("scan", exhibit=3, replaces=5)
    lab.await_documents(6)
    drops = ("synthetic.png", page("round-cursive", 7)), ("synthetic.png", page("round-cursive", 8))
    for count, (name, data) in enumerate((*drops, ("unreadable.png", b"not a page")), 7):
        daemon.drop(name, data)
        lab.await_documents(count)


def correct(lab, examiner):
    found = examiner.api("documents/1/pages/1")["result"]
    line, words = found["lines"][1], found["lines"][1]["words"]

    def numbers(*values):
        return ",".join(map(str, values))

    def middle(x, y, w, h):
        return numbers(x + w // 2, y + h // 2)

    x, y = line["baseline"][6]
    for change in (
        {"type": "word_gap", "px": 500},
        {"type": "undo", "correction_id": 1},
        {"type": "word_gap", "px": 25},
        {"type": "scale", "dpi": 210},
        {"type": "turn", "degrees": 0},
        {"type": "flag", "label": "mixed"},
        {"type": "mark", "letter": "a", "box": numbers(*found["measures"]["height_of_a"]["samples"][0]["box"])},
        {"type": "reject", "box": numbers(*found["measures"]["height_of_e"]["samples"][0]["box"])},
        {"type": "split", "at": middle(*words[2])},
        {"type": "join", "at": middle(words[0][0] + words[0][2], words[0][1], 10, words[0][3])},
        {"type": "zone", "edge": "foot", "at": middle(*line["box"]), "to": numbers(x, y + 4)},
        {"type": "exclude", "box": numbers(*found["lines"][0]["words"][-1])},
        {"type": "include", "box": numbers(20, 20, found["width_px"] - 40, found["height_px"] - 40)},
    ):
        examiner.post("documents/1/pages/1/corrections", **change)
    lab.await_documents(9)


def compare_and_report(lab, first, second):
    """The first report is on the uncorrected page, and the second amends it."""
    first.post("cases/1/comparisons")
    run = first.comparisons()[0]
    first.post(f"comparisons/{run}/notes", kind="observation", text="A sample observation.\nIts second line.")
    first.post(f"comparisons/{run}/notes", kind="opinion", text="A sample opinion.")
    second.post(f"comparisons/{run}/notes", kind="disagrees", opinion=6, text="A sample disagreement.")
    first.post("cases/1/report", run=run, signed="on", summary="A sample summary.")
    correct(lab, first)
    first.post("cases/1/comparisons")
    run = first.comparisons()[0]
    first.post(f"comparisons/{run}/notes", kind="opinion", text="A sample opinion on the corrected page.")
    second.post(f"comparisons/{run}/notes", kind="agrees", opinion=8, text="A sample agreement.")
    (reference,) = set(re.findall(r"/reports/([\w-]+)\.pdf", first.ask("cases/1").decode()))
    first.post("cases/1/report", run=run, signed="on", amends=reference, reason="A sample reason.")
    second.post("comparisons", a=2, b=4)
    hand_picked = max(second.comparisons())
    second.post(f"comparisons/{hand_picked}/notes", kind="opinion", text="A sample opinion on chosen documents.")


def work_and_dispose_of_a_case(lab, keeper):
    """It holds a copy of the first case's questioned page, which must outlive it."""
    keeper.post("cases", name=DISPOSED_CASE)
    keeper.post("cases/2/exhibits", label="Q", role="questioned", custody="To be erased.")
    keeper.post("cases/2/exhibits", label="K", role="known", writer="Synthetic hand C")
    keeper.post("upload", ("copy.png", page("slanted-cursive", 0)), exhibit=5)
    keeper.post("upload", ("other.png", page("round-cursive", 9)), exhibit=6)
    lab.await_documents(11)
    keeper.post("cases/2/comparisons")
    (run,) = keeper.comparisons(2)
    keeper.post(f"comparisons/{run}/notes", kind="opinion", text="To be erased.")
    keeper.post("cases/2/report", run=run, signed="on")
    keeper.post("cases/2/disposal", name=DISPOSED_CASE, reason="A sample authority.", documents=2)


def seen_by(lab, examiner):
    """What the release itself said of the store."""
    log, documents = lab.json_lines("log"), lab.json_lines("list", "--all")
    current = {each["id"] for each in documents}
    compared = [entry for entry in log if entry["action"] == "compared" and entry["document_id"] in current]
    runs = [name.split()[1] for entry in compared for name in json.loads(entry["details"])["seals"] if "run" in name]
    paths = ["cases", "cases/1", *(f"comparisons/{run}" for run in runs)]
    paths += [f"documents/{each['id']}/pages/{page + 1}" for each in documents for page in range(each["pages"])]
    return {
        "documents": documents,
        "accounts": lab.json_lines("user", "list"),
        "log": log,
        "api": {path: examiner.api(path) for path in paths},
        "measures": examiner.ask("cases/1/measures.csv").decode(),
    }


def freeze(command, folder):
    folder.mkdir()
    lab = Lab(command, folder)
    calibrate(lab)
    glass = on_the_glass(folder, as_image(written("slanted-cursive", 5), DPI))
    more = f'scanner.backends = ["pnm"]\n{glass}evidence.calibration = "synthetic-v1.json"\nlab.name = "A test lab"\n'
    os.environ["INKSTAND_CONFIG"] = str(write_settings(folder, more))
    os.environ.pop("SANE_CONFIG_DIR", None)  # the settings' one backend is then the only one
    for name, role in ROLES.items():
        lab.run("user", "add", name, "--role", role, "--full-name", f"The {name}", "--password-stdin", input=PASSWORD)
    with started([command, "serve"], folder) as daemon:
        first, second, keeper, bench = (Visitor(daemon.address, n, lab.run("user", "token", n).strip()) for n in ROLES)
        take_in(lab, daemon, bench)
        compare_and_report(lab, first, second)
        work_and_dispose_of_a_case(lab, keeper)
        (folder / "disclosure.zip").write_bytes(first.post("cases/1/disclosure"))
        (folder / "seen.json").write_text(json.dumps(seen_by(lab, first)))
        lab.run("backup")
    (folder / "data/cookie.key").unlink()
    with tarfile.open(Path(__file__).with_name(f"{lab.run('--version').split()[-1]}.tar.xz"), "x:xz") as archive:
        for name in KEPT:
            archive.add(folder / name, name)


if __name__ == "__main__":
    freeze(sys.argv[1], Path(sys.argv[2]))
