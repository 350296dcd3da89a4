"""Rebuilds every shipped model, in the order in which they depend on each other.

python -m training CORPUS
"""

import argparse
import os
import subprocess
import sys

STEPS = "characters", "report_characters", "lines", "style", "spreads", "writers", "calibration", "known_answers"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--start-at", choices=STEPS, default=STEPS[0], help="keep the models of the steps before it")
    arguments = parser.parse_args()
    # Each step has a process of its own, so that it loads what the one before has just written.
    for step in STEPS[STEPS.index(arguments.start_at) :]:
        command = [sys.executable, "-m", f"training.{step}", arguments.corpus]
        subprocess.run(command, check=True, env=os.environ | {"TF_ENABLE_ONEDNN_OPTS": "1"})


if __name__ == "__main__":
    main()
