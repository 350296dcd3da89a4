"""Times the command, folder and scanner on real test-split pages, small and large.

python -m benchmarks.interfaces CORPUS
"""

import argparse
import csv
import importlib.util
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image

from appliance.casework.store import Store

INKSTAND = str(Path(sys.executable).with_name("inkstand"))
BATCH = 100


def report(name: str, work: Callable[[], object], repeats: int = 3) -> None:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    print(f"| {name} | {statistics.median(times):.3f} s |", flush=True)


def command(*words: object) -> None:
    subprocess.run([INKSTAND, *map(str, words)], check=True, capture_output=True)


def time_commands(pages: dict[str, Path], batch: list[Path], corpus: Path) -> None:
    report("`--help`", partial(command, "--help"))
    for name, page in pages.items():
        report(f"`analyse`, {name}", partial(command, "analyse", page))
    report(f"`analyse`, {BATCH} paragraphs", partial(command, "analyse", *batch), 1)
    with (corpus / "words.csv").open(encoding="utf-8") as table:
        word = next(row for row in csv.DictReader(table) if row["text"] == "a" and corpus / row["file"] in batch)
    find = partial(command, "find", "--box", ",".join(word[key] for key in "xywh"), corpus / word["file"])
    report("`find --box`, one paragraph", find)
    report("`find --box`, ten paragraphs", partial(find, *batch[:9]), 1)
    report("`find --letter`, one paragraph", partial(command, "find", "--letter", "aet", batch[0]))
    report(f"`find --letter`, {BATCH} paragraphs", partial(command, "find", "--letter", "aet", *batch), 1)
    report("`compare`, two paragraphs", partial(command, "compare", *batch[:2]))
    report(
        "`compare`, one paragraph against ten pooled", partial(command, "compare", batch[0], "--known", *batch[1:11]), 1
    )
    report(f"`compare`, all pairs of {BATCH}", partial(command, "compare", "--json", *batch), 1)


def time_validation(rows: list[dict[str, str]], corpus: Path, folder: Path) -> None:
    with (labels := folder / "labels.csv").open("w", encoding="utf-8") as table:
        csv.writer(table).writerows([("file", "writer"), *((corpus.resolve() / r["file"], r["writer"]) for r in rows)])
    report(f"`evaluate`, {len(rows)} paragraphs", partial(command, "evaluate", labels, "--out", folder / "figures"), 1)
    report(
        f"`calibrate`, {len(rows)} paragraphs", partial(command, "calibrate", labels, "--name=b", "--out", folder), 1
    )


def time_daemon(pages: dict[str, Path], batch: list[Path], folder: Path) -> None:
    with Image.open(pages["600 dpi colour page"]) as image:
        image.reduce(2).save(folder / "glass.pnm")
    (settings := folder / "inkstand.toml").write_text(
        'store.folder = "data"\ninbox.folder = "inbox"\nweb.port = 0\nscanner.backends = ["pnm"]\n'
        f'scanner.options.filename = "{folder / "glass.pnm"}"\n'
    )
    os.environ.pop("SANE_CONFIG_DIR", None)
    serve = [INKSTAND, "serve", "--config", str(settings)]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as daemon:
        try:
            assert daemon.stdout
            daemon.stdout.readline()
            for name, page in pages.items():
                report(f"folder, {name} (2 s of it is settling)", partial(drop, folder, [page]), 1)
            report(f"folder, {BATCH} paragraphs", partial(drop, folder, batch), 1)
            if importlib.util.find_spec("sane"):
                report("`scan`, 300 dpi colour page, to its result", partial(command, "scan", "--config", settings), 1)
            report("`list`", partial(command, "list", "--config", settings))
            report("`search`", partial(command, "search", pages["one paragraph"], "--config", settings))
        finally:
            daemon.terminate()


def drop(folder: Path, files: list[Path]) -> None:
    with Store(folder / "data") as store:
        finished = partial(store.value, "SELECT count(*) FROM documents WHERE state = 'done'")
        wanted, give_up = finished() + len(files), time.monotonic() + 300
        for file in files:
            shutil.copyfile(file, folder / "inbox" / file.name)
        while finished() < wanted:
            if time.monotonic() > give_up:
                raise TimeoutError("The dropped files were not all analysed.")
            time.sleep(0.02)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    with (corpus / "pages.csv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table) if row["split"] == "test"]
    unseen = [corpus / row["file"] for row in rows]
    iam, ondb, copiste = ([file for file in unseen if file.parent.name == name] for name in ("iam", "ondb", "copiste"))
    with tempfile.TemporaryDirectory() as scratch, Image.open(copiste[0]) as page:
        large = Path(scratch, "large.jpg")
        page.convert("RGB").resize((2 * page.width, 2 * page.height)).save(large, dpi=(600, 600), quality=90)
        pages = {"one paragraph": iam[-1], "tablet ink": ondb[0], "600 dpi colour page": large}
        time_commands(pages, iam[:BATCH], corpus)
        time_validation([row for row in rows if row["set"] == "iam"], corpus, Path(scratch))
        time_daemon(pages, iam[:BATCH], Path(scratch))


if __name__ == "__main__":
    main()
