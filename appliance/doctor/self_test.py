"""The known-answer test: synthetic samples through the readers, the analysis and the comparison.

It shows that this machine computes what the release did. It says nothing about accuracy.
"""

import json
from typing import TypeAlias

from inkstand.analysis.evidence.calibration import Reporting
from inkstand.analysis.evidence.comparison import Pool, compare
from inkstand.analysis.pipeline import analyse
from inkstand.models import SELF_TEST
from inkstand.pages import read_file

Answers: TypeAlias = dict[str, str | float | None]

QUESTIONED, *KNOWN = SAMPLES = "synthetic-a.png", "synthetic-a.jpg", "synthetic-b.inkml"
KNOWN_ANSWERS = SELF_TEST / "answers.json"
MEASURES = "middle_zone", "word_gap"
# Processors and library versions round differently.
TOLERANCES = {"words": 1, "middle_zone": 0.1, "word_gap": 0.2, "score": 0.02, "log10_lr": 0.1}


def answers() -> Answers:
    pages = {name: analyse(next(read_file(SELF_TEST / name))) for name in SAMPLES}
    found: Answers = {}
    for name, page in pages.items():
        found[f"{name}: flag"] = page.style.label
        found[f"{name}: lines"] = len(page.lines)
        found[f"{name}: words"] = sum(len(line.words) for line in page.lines)
        found |= {f"{name}: {key}": page.measures[key].mean for key in MEASURES if key in page.measures}
    for name in KNOWN:
        result = compare(Pool([pages[QUESTIONED]]), Pool([pages[name]]), Reporting())
        found |= {f"against {name}: {key}": getattr(result, key) for key in ("score", "log10_lr")}
    return found


def misses(found: Answers) -> list[str]:
    known: Answers = json.loads(KNOWN_ANSWERS.read_text())
    wrong = [key for key, right in known.items() if not _agree(found.get(key), right, key.partition(": ")[2])]
    return [f"{key} is {found.get(key)}, not {known[key]}" for key in wrong]


def _agree(found: str | float | None, right: str | float | None, kind: str) -> bool:
    if isinstance(found, int | float) and isinstance(right, int | float):
        return abs(found - right) <= TOLERANCES.get(kind, 0)
    return found == right
