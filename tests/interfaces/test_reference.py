"""`--reference`, on a class of schoolchildren who all wrote the same words."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.analysis.comparing import files_by_writer
from tests.support import inkstand, json_lines


@pytest.fixture
def pupils(shared, tmp_path, monkeypatch):
    """Those who are not in the folder `class`, which holds twelve."""
    monkeypatch.chdir(tmp_path)
    files = [file for (file,) in files_by_writer(shared, "slovak")]
    for number, file in enumerate(files[:12]):
        Path("class", str(number)).mkdir(parents=True)
        shutil.copy(file, Path("class", str(number)))
    return files[12:18]


def scores(results):
    return np.array([result["score"] for result in results])


def test_classmates_are_less_alike_against_their_own_class(pupils, shared):
    plain, adapted = (json_lines("compare", *pupils, *options) for options in ([], ["--reference", "class"]))
    assert (scores(adapted) <= scores(plain)).all()
    assert scores(adapted).mean() < scores(plain).mean()
    assert (plain[0]["reference"], adapted[0]["reference"]["name"]) == (None, "class")
    assert np.median([result["reference"]["typicality_pct"] for result in adapted]) >= 20

    others = files_by_writer(shared, "ondb")[0][:2]
    (unrelated,) = json_lines("compare", *others, "--reference", "class")
    assert max(unrelated["reference"]["typicality_pct"]) <= 10
    assert "Check that they are relevant" in unrelated["note"]
    assert "The case's reference writers: class, 1" in inkstand("compare", *others, "--reference", "class").stdout


def test_loose_files_a_second_copy_and_the_compared_pages_themselves_change_nothing(pupils):
    expected = json_lines("compare", *pupils[:2], "--reference", "class")[0]
    Path("flat").mkdir()
    for number, file in enumerate([*Path("class").glob("*/*"), *Path("class/0").iterdir()]):
        shutil.copy(file, f"flat/{number}.INKML")
    (flat,) = json_lines("compare", *pupils[:2], "--reference", "flat")
    assert (flat["score"], flat["reference"]["writers"]) == (expected["score"], expected["reference"]["writers"])
    shutil.copy(pupils[0], "flat")
    assert json_lines("compare", *pupils[:2], "--reference", "flat")[0]["score"] == pytest.approx(
        flat["score"], abs=0.02
    )


def test_a_reference_that_is_too_small_or_damaged_is_refused(pupils):
    def refusal():
        done = inkstand("compare", *pupils[:2], "--reference", "class")
        assert (done.returncode, done.stdout) == (1, "")
        return done.stderr

    Path("class/3/empty.png").touch()
    assert "class/3/empty.png cannot be used" in refusal()
    for number in "345":
        shutil.rmtree(Path("class", number))
    assert "needs 10 writers or more whose writing can be compared. class has 9" in refusal()


def test_evaluate_names_its_reference(pupils, shared):
    rows = [f"{file},{writer}\n" for writer, own in enumerate(files_by_writer(shared, "ondb")[:3]) for file in own[:2]]
    Path("labels.csv").write_text("".join(["file,writer\n", *rows]))
    assert json_lines("evaluate", "labels.csv", "--reference", "class")[0]["reference"] == "class"
