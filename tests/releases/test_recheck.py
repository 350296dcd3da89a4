"""After an upgrade, the issued ratios that the new models would put in another band."""

import pytest

from inkstand.casework import rechecks, runs
from inkstand.casework.queue import jobs
from inkstand.casework.storage import audit
from inkstand.casework.storage.store import Store
from tests.releases.test_frozen_stores import signed_in, unpack
from tests.support import json_lines
from tests.web.clients import work_through_the_queue


@pytest.fixture
def store(tmp_path):
    unpack("0.2.0", tmp_path)
    with Store(tmp_path / "data") as opened:
        yield opened


def test_a_pair_that_awaits_the_new_models_is_not_passed_as_unchanged(store):
    listed = json_lines("recheck", "--data", store.folder, status=1)
    assert len(listed) == len(rechecks.reported(store)) > 0
    assert {(each["now"], "other models" in each["obstacle"]) for each in listed} == {(None, True)}


def test_only_the_ratios_whose_band_changes_are_listed_and_nothing_is_recorded(store, tmp_path):
    jobs.enqueue_outdated(store)
    work_through_the_queue(store)
    examiner, head = signed_in(store.folder), audit.head(store)
    listed = json_lines("recheck", "--data", store.folder)
    assert listed
    page = examiner.get("/reports/recheck").text
    for each in listed:
        assert each["issued"]["log10_lr"] == runs.comparison(store, each["run_id"]).result.log10_lr
        assert each["issued"]["band"] != each["now"]["band"]
        assert each["report"] in page
    assert audit.head(store) == head
    assert "/reports/recheck" in examiner.get("/cases").text
