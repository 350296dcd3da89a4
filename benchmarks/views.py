"""Times each view with 10,000 documents stored: one case of real test pages, among synthetic rows.

python -m benchmarks.views CORPUS
"""

import argparse
import csv
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from flask.testing import FlaskClient

from appliance.analysis.calibration import Reporting
from appliance.casework import accounts, cases, credentials, intake, notes, pairings, placing
from appliance.casework.comparing import Comparer
from appliance.casework.store import Store, create_store
from appliance.daemon.worker import analyse_document
from appliance.settings import load_settings
from appliance.web.app import create_app
from benchmarks.interfaces import report

DOCUMENTS, CASES = 10_000, 500
QUESTIONED, WRITERS, KNOWN_EACH = 10, 5, 4
WHO = "benchmark"


def signed_in(store: Store) -> FlaskClient:
    cases.open_case(store, "Real", WHO)
    secret = credentials.grant(store, "visit", accounts.add(store, WHO, "", "administrator", WHO))
    app = create_app(load_settings(data=store.folder))
    app.config["WTF_CSRF_METHODS"] = []
    (client := app.test_client()).get(f"/welcome/{secret}")
    return client


def ask(client: FlaskClient, path: str, form: Mapping[str, object] | None = None, token: str = "") -> None:
    headers = {"Authorization": f"Bearer {token}"}
    response = client.open(path, method="GET" if form is None else "POST", data=form, headers=headers, buffered=True)
    assert response.status_code == 200, path


def add_real_case(store: Store, pages: list[Path]) -> None:
    for number, page in enumerate(pages[: QUESTIONED + WRITERS * KNOWN_EACH]):
        writer = None if number < QUESTIONED else f"Writer {number % WRITERS}"
        exhibit_id = cases.save_exhibit(store, 1, f"E{number}", "", writer, WHO)
        arrival = intake.Arrival("upload", page.name)
        analyse_document(store, placing.receive(store, [page.read_bytes()], arrival, "Real", exhibit_id, WHO))


def add_synthetic_rows(store: Store) -> None:
    """Their runs are of no model, so that nothing opens them. Half wait in the tray."""
    rows = f"WITH RECURSIVE n (i) AS (SELECT 1001 UNION ALL SELECT i + 1 FROM n WHERE i < {1000 + DOCUMENTS}) INSERT"
    case, at = f"2 + i % {CASES}", "'2027-01-01T00:00:00+00:00'"
    with store.transaction():
        for insert in (
            f"OR IGNORE INTO cases SELECT {case}, 'Synthetic ' || ({case}) FROM n",
            f"INTO exhibits SELECT i, {case}, 'E' || i, 'Synthetic', NULL FROM n",
            "INTO originals SELECT printf('%064d', i), 1 FROM n",
            f"""INTO documents (id, sha256, case_id, name, state, exhibit_id)
                SELECT i, printf('%064d', i), {case}, 'synthetic-' || i, 'done', iif(i % 2, i, NULL) FROM n""",
            f"INTO arrivals SELECT i, i, 'folder', 'synthetic', NULL, '{{}}', NULL, {at} FROM n",
            f"INTO runs SELECT i, 'analysis', i, 1, '[]', '', '', {at}, zeroblob(20000) FROM n",
            "INTO pages SELECT i, 1, i, 'print' FROM n",
            f"INTO audit SELECT i, {at}, '', 'arrived', i, NULL, '{{}}', '' FROM n",
        ):
            store.rows(f"{rows} {insert}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    with ((corpus := parser.parse_args().corpus) / "pages.csv").open(encoding="utf-8") as table:
        pages = [
            corpus / row["file"] for row in csv.DictReader(table) if (row["split"], row["set"]) == ("test", "csafe")
        ]
    with tempfile.TemporaryDirectory() as scratch:
        create_store(folder := Path(scratch))
        with Store(folder) as store:
            client = signed_in(store)
            add_real_case(store, pages)
            add_synthetic_rows(store)
            report(
                f"running {QUESTIONED * WRITERS} comparisons", partial(Comparer(store, Reporting(), WHO).all_due, 1), 1
            )
            notes.add_finding(store, pairing := pairings.of_case(store, 1)[0], "opinion", WHO, "An opinion.")
            token = credentials.grant_token(store, accounts.named(store, WHO), WHO, WHO)
        views = f"""/ /documents /documents?text=synthetic-5000 /documents?style=cursive&since=2020-01-01 /tray /cases
            /cases/1 /cases/1/log /cases/1/report /box /box/exhibits/1 /documents/1 /documents/1/leads
            /documents/1/compare /comparisons/{pairing.run_id} /api/v1/documents /api/v1/documents/1/pages/1"""
        for path in views.split():
            report(path, partial(ask, client, path, None, token), 11)
        report("a report of five pages", partial(ask, client, "/cases/1/report/draft", {"run": pairing.run_id}), 3)
        report("the case's disclosure", partial(ask, client, "/cases/1/disclosure", {}), 1)


if __name__ == "__main__":
    main()
