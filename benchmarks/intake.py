"""From each way in to the result: the folder, the scanner, the page and the API."""

import io
import shutil
import statistics
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from werkzeug.datastructures import FileStorage

from benchmarks.box import Box, Visitor, serving
from benchmarks.inputs import Inputs
from benchmarks.timing import SCALES, command, row, seconds
from inkstand.settings import InboxSettings

TRIES = 7
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
SHOWN = "(name) => document.querySelector('#latest .card:has(img)')?.innerText.includes(name)"


def run(inputs: Inputs) -> None:
    glass = (folder := inputs.folder("box")) / "glass.pnm"
    with serving(folder, f'scanner = {{backends = ["pnm"], options = {{filename = "{glass}"}}}}') as box:
        _in_bulk(inputs, box)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
            (page := browser.new_page(ignore_https_errors=True)).goto(
                f"https://127.0.0.1:{box.port}/welcome/{box.visit}"
            )
            page.goto(f"https://127.0.0.1:{box.port}/")
            _to_the_page(inputs, box, page)
        sheets = [inputs.on_a4(file, 300, ".pnm") for file in inputs.of("copiste")[TRIES : TRIES + sum(SCALES)]]

        def scan(sheet: Path) -> float:
            shutil.copyfile(sheet, glass)
            return seconds(partial(command, "scan", *box.config))

        row("`scan`, 1 colour A4 sheet, to its result", scan(sheets[0]), sum(map(scan, sheets[1:])))


def _in_bulk(inputs: Inputs, box: Box) -> None:
    visitor = Visitor(box)

    def drop(files: list[tuple[str, bytes]]) -> None:
        for file in files:
            box.drop(*file)

    def upload(path: str, files: list[tuple[str, bytes]]) -> None:
        visitor.ask(path, {"file": [FileStorage(io.BytesIO(data), name) for name, data in files]})

    def to_results(send: Callable[[list[tuple[str, bytes]]], None], count: int) -> float:
        files, wanted = list(inputs.distinct(inputs.of("iam"), count)), box.analysed() + count
        box.await_rest()
        return seconds(partial(send, files)) + seconds(partial(box.await_results, wanted))

    ways: dict[str, Callable[[list[tuple[str, bytes]]], None]] = {
        "folder": drop,
        "page": partial(upload, "/upload"),
        "API": partial(upload, "/api/v1/documents"),
    }
    for name, send in ways.items():
        row(f"10 pages through the {name}, to their results", *(to_results(send, 10 * scale) for scale in SCALES))


def _to_the_page(inputs: Inputs, box: Box, page: Page) -> None:
    """Until Chromium shows the result, starting with no worker running."""

    def until_shown(begin: Callable[[], object]) -> float:
        box.await_rest()
        name = f"No. {box.store.value('SELECT max(id) + 1 FROM documents')} "
        return seconds(begin) + seconds(lambda: page.wait_for_function(SHOWN, arg=name, polling=20))

    def report(name: str, times: list[float]) -> None:
        row(name, statistics.median(times), f"{max(times):.2f} s at worst")

    kinds = {"a paragraph": inputs.of("iam"), "tablet ink": inputs.of("ondb")}
    for dpi in (300, 600):
        kinds[f"colour A4 at {dpi} dpi"] = [inputs.on_a4(file, dpi, ".jpg") for file in inputs.of("copiste")[:TRIES]]
    for kind, files in kinds.items():
        times = [
            until_shown(partial(box.drop, *file)) - InboxSettings().settle_s for file in inputs.distinct(files, TRIES)
        ]
        report(f"{kind} dropped, to the page, less the settling time", times)
    times = []
    for file in islice(inputs.of("copiste"), TRIES):
        shutil.copyfile(inputs.on_a4(file, 300, ".pnm"), box.folder / "glass.pnm")
        times.append(until_shown(partial(page.click, "#scan")))
    report("colour A4 scanned, from the press to the page", times)
