"""The page, the API and the store's commands, on one case of real pages among synthetic rows.

The usual store has a case of 12 pages among 1,000 documents.
"""

import json
from collections.abc import Iterator
from functools import partial

from benchmarks.box import WHO, Box, Visitor, serving
from benchmarks.inputs import Inputs
from benchmarks.timing import SCALES, command, row, seconds, wait_until
from inkstand.casework import cases, pairings
from inkstand.casework.intake import arrivals, filing
from inkstand.casework.queue import jobs
from inkstand.casework.storage.store import Store

DOCUMENTS, QUESTIONED, WRITERS, KNOWN_EACH = 1000, 4, 2, 4
RUNS = "runs (id, kind, document_id, page, corrections, software_version, model_version, made_at, result)"
PAGES = "pages (document_id, number, run_id, style)"
VIEWS = """/ /documents /documents?text=synthetic-500 /documents?style=cursive&since=2020-01-01 /tray /cases /cases/1
    /cases/1/log /cases/1/report /cases/1/measures.csv /cases/1/measures.json /box /box/exhibits/1 /documents/1
    /documents/1/pages/1/full.png /documents/1/leads /documents/1/compare /comparisons/RUN /api/v1/cases/1
    /api/v1/documents /api/v1/documents/1/pages/1 /api/v1/comparisons/RUN"""


def run(inputs: Inputs) -> None:
    columns = []
    for scale in SCALES:
        with serving(inputs.folder("box")) as box:
            columns.append(dict(_timings(inputs, box, scale)))
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


def _timings(inputs: Inputs, box: Box, scale: int) -> Iterator[tuple[str, float]]:
    count = _add_real_case(inputs, box, scale)
    yield from _upkeep(inputs, box)
    _add_synthetic_rows(box.store, DOCUMENTS * scale)
    visitor = Visitor(box)

    def timed(path: str, body: dict[str, object] | bytes | None = None, repeats: int = 1) -> float:
        return seconds(partial(visitor.ask, path, body), repeats)

    yield "page: run the case's comparisons", timed("/cases/1/comparisons", {})
    run_id = pairings.of_case(box.store, 1)[0].run_id
    yield "page: save an opinion", timed(f"/comparisons/{run_id}/notes", {"kind": "opinion", "text": "An opinion."})
    for path in VIEWS.split():
        yield f"`{path}`", timed(path.replace("RUN", str(run_id)), None, 5)
    yield "page: issue a report", timed("/cases/1/report", {"run": run_id, "signed": "on"})
    yield "page: the disclosure", timed("/cases/1/disclosure", {})
    asked = {"questioned": 1, "known": list(range(count - KNOWN_EACH * scale + 1, count + 1))}
    yield "API: a comparison", timed("/api/v1/comparisons", json.dumps(asked).encode(), 3)
    corrected = timed("/documents/1/pages/1/corrections", {"type": "word_gap", "px": "40"})
    yield (
        "page: a correction, to its result",
        corrected + seconds(lambda: wait_until(lambda: not any(jobs.counts(box.store)))),
    )
    for words in (["list"], ["log"], ["search", inputs.of("iam")[-1]], ["user", "list"]):
        yield f"`{words[0]}`", seconds(partial(command, *words, *box.config))
    yield "page: dispose of the case", timed("/cases/1/disposal", {"name": "Real", "reason": WHO, "documents": count})


def _add_real_case(inputs: Inputs, box: Box, scale: int) -> int:
    pages = inputs.of("iam")[: (QUESTIONED + WRITERS * KNOWN_EACH) * scale]
    for number, page in enumerate(pages):
        writer = None if number < QUESTIONED * scale else f"Writer {number % WRITERS}"
        exhibit_id = cases.add_exhibit(box.store, 1, f"E{number}", "", writer, WHO)
        filing.receive(box.store, [page.read_bytes()], arrivals.Arrival("upload", page.name), "Real", exhibit_id, WHO)
    box.await_results(len(pages))
    return len(pages)


def _upkeep(inputs: Inputs, box: Box) -> Iterator[tuple[str, float]]:
    """Before the synthetic rows, which have no files and no seals."""
    restore = ["restore", box.folder / "backups", "--data", inputs.folder("restored")]
    for words in (["doctor"], ["verify"], ["backup"], restore):
        yield f"`{words[0]}`, the case alone", seconds(partial(command, *words, *box.config))


def _add_synthetic_rows(store: Store, count: int) -> None:
    """Their runs are of no model, so that nothing opens them. Half wait in the tray."""
    rows = f"WITH RECURSIVE n (i) AS (SELECT 1001 UNION ALL SELECT i + 1 FROM n WHERE i < {1000 + count}) INSERT"
    case, at = f"2 + i % {count // 20}", "'2020-01-01T00:00:00+00:00'"
    with store.transaction():
        for insert in (
            f"OR IGNORE INTO cases (id, name) SELECT {case}, 'Synthetic ' || ({case}) FROM n",
            f"INTO exhibits (id, case_id, label, description) SELECT i, {case}, 'E' || i, 'Synthetic' FROM n",
            "INTO originals (sha256, size_bytes) SELECT printf('%064d', i), 1 FROM n",
            f"""INTO documents (id, sha256, case_id, name, state, exhibit_id)
                SELECT i, printf('%064d', i), {case}, 'synthetic-' || i, 'done', iif(i % 2, i, NULL) FROM n""",
            f"""INTO arrivals (id, document_id, source, name, settings, arrived_at)
                SELECT i, i, 'folder', 'synthetic', '{{}}', {at} FROM n""",
            f"INTO {RUNS} SELECT i, 'analysis', i, 1, '[]', '', '', {at}, zeroblob(20000) FROM n",
            f"INTO {PAGES} SELECT i, 1, i, 'print' FROM n",
            f"""INTO audit (id, at, who, action, document_id, details, hash)
                SELECT i, {at}, '', 'arrived', i, '{{}}', '' FROM n""",
        ):
            store.rows(f"{rows} {insert}")
