"""Floors under the accuracy on real pages. They use the train split, so that no change is steered by the test split."""

import subprocess
import sys

import pytest

from tests.support import INKSTAND

# A quarter of these pairs set cursive against print, or capitals against lower case.
SAFE = ["false_strong_pct<=0.1", "declined_same_pct<=4", "declined_pct<=30"]
ALWAYS_DECLINED = [f"{kind}_pct>=100" for kind in ("one_word", "blank", "same_page")]


@pytest.mark.parametrize(
    ("task", "needs"),
    [
        ("layout", ["line_f1_pct>=98.7", "word_f1_pct>=96"]),
        ("layout --set copiste", ["line_f1_pct>=98"]),
        ("style", ["print_pct>=97", "cursive_pct>=99", "mixed_pct>=92", "three_way_pct>=92"]),
        ("letters", ["precision_pct>=92", "recall_pct>=85", "box_iou_pct>=85"]),
        ("letters --template", ["precision_pct>=90", "recall_pct>=70", "box_iou_pct>=85"]),
        ("writers --set csafe", ["distance_eer_pct<=19", "eer_pct<=1", "cllr<=0.06", *SAFE]),
        ("writers --set copiste", ["eer_pct<=0.5", "cllr<=0.05", *SAFE]),
        ("declines", [*ALWAYS_DECLINED, "two_hands_pct>=80", "unlike_styles_pct>=80"]),
    ],
)
def test_score(shared, task, needs):
    command = [sys.executable, shared / "tools/score.py", *task.split(), "--split", "train", "--cmd", INKSTAND]
    scored = subprocess.run([*command, *(f"--need={need}" for need in needs)], capture_output=True, text=True)
    assert scored.returncode == 0, scored.stdout + scored.stderr
