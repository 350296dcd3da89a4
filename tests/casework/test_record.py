"""Seeded stories of a lab's work. `make test-record` takes 100,000 steps."""

import os

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from inkstand.daemon import analysing
from tests.casework.lab import Lab

STEPS, FIRST_SEED = int(os.environ.get("INKSTAND_STEPS", "400")), int(os.environ.get("INKSTAND_SEED", "0"))


@pytest.fixture(autouse=True)
def each_page_is_measured_once(monkeypatch):
    """The stories use the same few pages again and again."""
    analyse, known = analysing.analyse, {}

    def remembered(page, corrections):
        if (key := (page.grey.tobytes(), repr(corrections))) not in known:
            known[key] = analyse(page, corrections)
        return known[key]

    monkeypatch.setattr(analysing, "analyse", remembered)


def test_the_rules_of_the_record_hold_after_every_step():
    phases = [Phase.generate]
    briefly = settings(max_examples=12, stateful_step_count=50, phases=phases, suppress_health_check=list(HealthCheck))
    number = FIRST_SEED
    while Lab.steps < STEPS:
        run_state_machine_as_test(seed(number := number + 1)(type("Lab", (Lab,), {})), settings=briefly)
        print(f"{Lab.steps:,} steps, up to seed {number}", flush=True)
