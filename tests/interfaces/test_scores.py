"""Floors under the accuracy on real pages. They use the train split, so that no change is steered by the test split."""

import subprocess
import sys

import pytest

from tests.support import INKSTAND


@pytest.mark.parametrize(
    ("task", "needs"),
    [
        ("layout", ["line_f1_pct>=98", "word_f1_pct>=92"]),
        ("layout --set copiste", ["line_f1_pct>=96"]),
        ("style", ["print_pct>=84", "cursive_pct>=95", "mixed_pct>=82"]),
        ("letters --template", ["precision_pct>=80", "recall_pct>=45"]),
        ("writers --set csafe", ["distance_eer_pct<=25"]),
    ],
)
def test_score(shared, task, needs):
    command = [sys.executable, shared / "tools/score.py", *task.split(), "--split", "train", "--cmd", INKSTAND]
    scored = subprocess.run([*command, *(f"--need={need}" for need in needs)], capture_output=True, text=True)
    assert scored.returncode == 0, scored.stdout + scored.stderr
