"""The parts of a rebuild that need no TensorFlow. `tests/machines/test_rebuild.py` runs the whole."""

import csv
import shutil
from dataclasses import replace

import pytest
from click.testing import CliRunner

from inkstand import models
from inkstand.drivers.errors import RefusalError
from tests.support import ROOT
from training import __main__ as command
from training.corpus import train_pages
from training.recipe import FULL, QUICK
from training.staging import Staging
from training.steps import STEPS


@pytest.fixture
def corpus(tmp_path):
    (folder := tmp_path / "corpus").mkdir()
    for table in ("pages.csv", "lines.csv"):
        (folder / table).touch()
    return folder


@pytest.fixture
def staging(tmp_path, corpus):
    (folder := tmp_path / "staging").mkdir()
    (begun := Staging(folder, corpus, FULL)).begin_or_resume("calibration")
    return begun


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_steps_make_every_shipped_model():
    made = {path.name for step in STEPS.values() for path in step.makes}
    assert made == {path.name for path in models.FOLDER.iterdir()} - {"__init__.py", "__pycache__", "MODEL_CARD.md"}


def test_nothing_is_fitted_on_the_test_split_or_on_a_set_for_measuring_only(shared):
    with (shared / "corpus/pages.csv").open(encoding="utf-8") as table:
        barred = {row["file"] for row in csv.DictReader(table) if row["split"] == "test" or row["set"] == "ibmub"}
    fitted = {str(page.path.relative_to(shared / "corpus")) for page in train_pages(shared / "corpus")}
    assert (len(fitted) > 500, len(barred) > 500, fitted & barred) == (True, True, set())


def test_work_is_done_once_unless_it_was_interrupted(staging):
    with pytest.raises(ZeroDivisionError):
        staging.once("work", lambda: 1 / 0)
    assert [staging.once("work", lambda value=value: value) for value in (1, 2)] == [1, 1]


def test_a_rebuild_resumes_only_as_it_began(staging):
    staging.begin_or_resume("calibration")
    with pytest.raises(RefusalError, match="The recipe and the first step changed"):
        replace(staging, recipe=QUICK).begin_or_resume("lines")
    (staging.corpus / "pages.csv").write_text("file\n")
    with pytest.raises(RefusalError, match="The corpus changed"):
        staging.begin_or_resume("calibration")


def test_a_folder_of_other_files_is_not_taken_for_staging(corpus):
    with pytest.raises(RefusalError, match="holds other files"):
        Staging(corpus, corpus, FULL).begin_or_resume("lines")


def rebuild_from_calibration(staging, into):
    options = "--start-at", "calibration", "--staging", staging.folder, "--into", into
    return CliRunner().invoke(command.main, list(map(str, (staging.corpus, *options))))


def test_a_step_that_fails_replaces_nothing(staging, tmp_path):
    before = contents(into := shutil.copytree(ROOT / "models", tmp_path / "models"))
    result = rebuild_from_calibration(staging, into)  # the corpus is empty
    assert (result.exit_code, "The step 'calibration' did not finish" in result.output) == (1, True)
    assert contents(into) == before


@pytest.mark.parametrize("cllr", [0.9, float("nan")])
def test_a_step_that_misses_its_limit_replaces_nothing(staging, tmp_path, cllr):
    staging.finish("calibration", dict.fromkeys(FULL.limits["calibration"], cllr))
    result = rebuild_from_calibration(staging, into := tmp_path / "models")
    assert (result.exit_code, "over its limit" in result.output, into.exists()) == (1, True, False)


def test_a_quick_rebuild_cannot_replace_the_shipped_models(corpus):
    result = CliRunner().invoke(command.main, [str(corpus), "--quick", "--into", str(ROOT / "training/../models")])
    assert (result.exit_code, "must not replace" in result.output) == (2, True)
