"""The search in a large store. Its pages are synthetic: one real profile, with index rows drawn at random."""

from functools import partial

import numpy as np

from benchmarks.box import Visitor, serving
from benchmarks.inputs import Inputs
from benchmarks.timing import command, row, seconds
from benchmarks.views import PAGES, RUNS
from inkstand.analysis.pipeline import analyse
from inkstand.analysis.results import Analysis
from inkstand.casework import runs
from inkstand.casework.intake import arrivals, filing
from inkstand.casework.queue import jobs
from inkstand.casework.search import index
from inkstand.casework.search.leads import leads_for
from inkstand.casework.storage.store import Store, create_store
from inkstand.models import model_version
from inkstand.pages import read_file

SIZES = 10_000, 100_000


def fill(store: Store, page: Analysis, count: int) -> None:
    """Only the last run holds a result, since a search opens no other."""
    numbers = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) INSERT INTO"
    with store.transaction():
        store.rows(f"{numbers} documents (id, name, state) SELECT i, 'synthetic', 'done' FROM n", count - 1)
        store.rows(
            f"{numbers} {RUNS} SELECT i, 'analysis', i, 1, '[]', '', ?, '', '' FROM n", count - 1, model_version()
        )
        store.rows(f"{numbers} {PAGES} SELECT i, 1, i, 'print' FROM n", count - 1)
    runs.record_analyses(store, filing.receive(store, [b"real"], arrivals.Arrival("folder", "real")), [page], [])
    jobs.finish(store, count)
    rows, chance = np.frombuffer(index.row_of(count, page), index.ROW).repeat(count), np.random.default_rng(0)
    rows["run"] = np.arange(1, count + 1)
    rows["direction"][:-1] = chance.permuted(rows["direction"][:-1], axis=1)
    index.index_path(store).parent.mkdir()
    rows.tofile(index.index_path(store))


def run(inputs: Inputs) -> None:
    page = analyse(next(read_file(file := inputs.of("iam")[0])))
    for count in SIZES:
        create_store(folder := inputs.folder("box") / "data")
        with Store(folder) as store:
            fill(store, page, count)
            assert leads_for(store, [page], 10)[0][0].id == count
            row(f"ranking {count:,} pages", seconds(partial(leads_for, store, [page], 10), 11))
        with serving(folder.parent) as box:
            row("the leads view", seconds(partial(Visitor(box).ask, f"/documents/{count}/leads"), 11))
            row("`search`", seconds(partial(command, "search", file, *box.config), 3))
