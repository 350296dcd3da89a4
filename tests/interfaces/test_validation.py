import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

from inkstand.demo.samples import TEXTS
from tests.support import inkstand, json_lines, synthetic_png
from training.corpus import train_pages


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_evaluate_a_folder_past_a_bad_file_and_a_repeat():
    for hand in ("slanted-cursive", "round-cursive", "upright-print"):
        Path("lab", hand).mkdir(parents=True)
        for text in (0, 1):
            Path("lab", hand, f"{text}.png").write_bytes(synthetic_png(hand, TEXTS[text], text))
    shutil.copy("lab/round-cursive/0.png", "lab/round-cursive/again.png")
    Path("lab/round-cursive/empty.png").touch()
    error, result = json_lines("evaluate", "lab", status=1)
    assert error["file"] == "lab/round-cursive/empty.png"
    assert [Path(file).name for file in result["left_out"]] == ["empty.png", "again.png"]
    assert (result["documents"], result["same_writer_pairs"], result["different_writer_pairs"]) == (6, 3, 12)
    values = {name: figure["value"] for name, figure in result["figures"].items()}
    assert (values["eer_pct"], values["top1_pct"], values["declined_pct"]) == (0, 100, pytest.approx(800 / 15, 1e-4))
    assert json.loads(Path("evaluation-1/evaluation.json").read_text())["figures"] == result["figures"]
    for plot in ("det", "tippett"):
        with Image.open(f"evaluation-1/{plot}.png") as picture:
            assert picture.width > 500
    assert "already holds an evaluation" in inkstand("evaluate", "lab", "--out", "evaluation-1").stderr
    assert "needs 20 writers" in inkstand("calibrate", "lab", "--name", "lab").stderr


def test_a_lab_calibrates_on_tablet_ink_and_keeps_the_shipped_curve_for_paper(shared):
    pages = [page for page in train_pages(shared / "corpus") if page.source == "ondb"]
    writers = sorted({page.writer for page in pages})[:22]
    chosen = [page for writer in writers for page in [page for page in pages if page.writer == writer][:2]]
    Path("labels.csv").write_text("file,writer\n" + "".join(f"{page.path},{page.writer}\n" for page in chosen))
    Path("lab-v1.json").write_text("an earlier version")
    (fitted,) = json_lines("calibrate", "labels.csv", "--name", "lab", "--population", "Our volunteers")
    assert (fitted["calibration"], list(fitted["curves"])) == ("lab-v2.json", ["tablet"])
    assert fitted["curves"]["tablet"]["held_out_cllr"] < 0.3

    Path("paper.png").write_bytes(synthetic_png("slanted-cursive"))
    Path("paper2.png").write_bytes(synthetic_png("slanted-cursive", TEXTS[1], 1))
    Path("lab.toml").write_text('evidence.calibration = "lab-v2.json"')
    files = chosen[0].path, chosen[1].path, "paper.png", "paper2.png"
    tablet, *_, paper = json_lines("compare", *files, "--config", "lab.toml")
    assert tablet["evidence"]["calibration"].startswith("lab, version 2")
    assert tablet["evidence"]["population"].startswith("Our volunteers (22 writers")
    assert 1 < tablet["log10_lr"] < 2.4
    assert paper["evidence"]["calibration"].startswith("Inkstand")

    Path("old.json").write_text(json.dumps(json.loads(Path("lab-v2.json").read_text()) | {"model_version": "earlier"}))
    assert "fitted for other models" in inkstand("compare", *files, "--calibration", "old.json").stderr
