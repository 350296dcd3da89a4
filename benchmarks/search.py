"""Times the search in a large store. Its pages are synthetic: one real profile, with index rows drawn at random.

python -m benchmarks.search CORPUS
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from appliance.analysis.pipeline import analyse
from appliance.analysis.results import Analysis
from appliance.casework import index, intake, jobs, placing, runs
from appliance.casework.search import leads_for
from appliance.casework.store import Store, create_store
from appliance.pages import read_file
from benchmarks.interfaces import command, report
from benchmarks.views import signed_in
from models import model_version

SIZES = 10_000, 100_000


def fill(store: Store, page: Analysis, count: int) -> None:
    """Only the last run holds a result, since a search opens no other."""
    numbers = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) INSERT INTO"
    with store.transaction():
        store.rows(f"{numbers} documents (id, name, state) SELECT i, 'synthetic', 'done' FROM n", count - 1)
        store.rows(f"{numbers} runs SELECT i, 'analysis', i, 1, '[]', '', ?, '', '' FROM n", count - 1, model_version())
        store.rows(f"{numbers} pages SELECT i, 1, i, 'print' FROM n", count - 1)
    runs.record_analyses(store, placing.receive(store, [b"real"], intake.Arrival("folder", "real")), [page], [])
    jobs.finish(store, count)
    rows, chance = np.frombuffer(index.row_of(count, page), index.ROW).repeat(count), np.random.default_rng(0)
    rows["run"] = np.arange(1, count + 1)
    rows["direction"][:-1] = chance.permuted(rows["direction"][:-1], axis=1)
    index.index_path(store).parent.mkdir()
    rows.tofile(index.index_path(store))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    page = analyse(next(read_file(file := min((parser.parse_args().corpus / "iam").iterdir()))))
    for count in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            create_store(folder := Path(scratch))
            with Store(folder) as store:
                fill(store, page, count)
                assert leads_for(store, [page], 10)[0][0].id == count
                report(f"ranking {count:,} pages", partial(leads_for, store, [page], 10), 11)
                client = signed_in(store)
            report(f"leads view, {count:,} pages", partial(client.get, f"/documents/{count}/leads"), 11)
            report(f"`search`, {count:,} pages", partial(command, "search", file, "--data", folder))


if __name__ == "__main__":
    main()
