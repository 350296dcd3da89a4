"""One daemon through 5,000 real pages in a row, with 20 browsers open at first, and then idle over 10,000 files."""

import random
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.box import Box, Visitor, serving
from benchmarks.inputs import Inputs
from benchmarks.timing import command, row, seconds, wait_until
from inkstand.casework.queue import jobs, status
from inkstand.settings import InboxSettings

DOCUMENTS, STEPS, BROWSERS = 5000, 5, 20
BROWSING_S, IDLING_S = 40, 60
# As in live.js.
POLL_S = 0.6


def run(inputs: Inputs) -> None:
    with serving(inputs.folder("box")) as box:
        pages = [page for pair in zip(inputs.of("iam"), inputs.of("ondb"), strict=False) for page in pair]
        started_s = time.monotonic()
        for file in inputs.distinct(pages, DOCUMENTS):
            box.drop(*file)
        wait_until(lambda: jobs.counts(box.store)[0] > DOCUMENTS / 5)
        _browsers(box)
        sizes = [_megabytes_until(box, DOCUMENTS * (step + 1) // STEPS) for step in range(STEPS)]
        row(f"{DOCUMENTS:,} documents in a row", time.monotonic() - started_s, f"MB in each fifth: {', '.join(sizes)}")
        for path in list((box.folder / "inbox").iterdir()):
            box.drop(f"again-{path.name}", path.read_bytes())
        wait_until(lambda: box.store.value("SELECT count(*) FROM inbox_files") == 2 * DOCUMENTS, every_s=1)
        _idle(box)
        box.drop(*next(inputs.distinct(pages, 1)))
        late_s = seconds(partial(box.await_results, DOCUMENTS + 1)) - InboxSettings().settle_s
        row("one more dropped, to its result, less the settling time", late_s)
        for name in ("`backup`", "`backup` again"):
            row(name, seconds(partial(command, "backup", *box.config)))
        row("`restore`", seconds(partial(command, "restore", box.folder / "backups", "--data", inputs.folder("new"))))
        row("`verify`", seconds(partial(command, "verify", *box.config)))


def _browsers(box: Box) -> None:
    """Each polls the status page and fetches its new thumbnails. They run on the daemon's own cores."""

    def browse(number: int) -> list[float]:
        time.sleep(random.Random(number).uniform(0, POLL_S))
        visitor, times, seen, end_s = Visitor(box), [], set[bytes](), time.monotonic() + BROWSING_S
        while (asked_s := time.monotonic()) < end_s:
            page = visitor.ask("/", polling=True)
            times.append(time.monotonic() - asked_s)
            for picture in set(re.findall(rb'src="([^"]+thumbnail.png)"', page)) - seen:
                visitor.ask(picture.decode())
                seen.add(picture)
            time.sleep(POLL_S)
        return times

    with ThreadPoolExecutor(BROWSERS) as browsers:
        times = [each for own in browsers.map(browse, range(BROWSERS)) for each in own]
    assert jobs.counts(box.store)[0], "the queue ran dry"
    slowest_twentieth = statistics.quantiles(times, n=20)[-1]
    row(f"status page, {BROWSERS} browsers, queue full: median, 95%", statistics.median(times), slowest_twentieth)


def _megabytes_until(box: Box, analysed: int) -> str:
    samples = [box.megabytes("Pss")]
    while box.analysed() < analysed:
        samples.append(box.megabytes("Pss"))
        time.sleep(1)
    return f"{statistics.median(samples):.0f}"


def _idle(box: Box) -> None:
    wait_until(lambda: status.read(box.store)["inbox"].state == "ready")
    box.await_rest()
    before_s = box.processor_s()
    time.sleep(IDLING_S)
    share = (box.processor_s() - before_s) / IDLING_S
    memory = f"{box.megabytes('Pss'):.0f} MB; {box.megabytes('Rss'):.0f} MB as the sum of resident sizes"
    row(f"idle, with {2 * DOCUMENTS:,} files in the inbox", f"{share:.2%} of a core", memory)
