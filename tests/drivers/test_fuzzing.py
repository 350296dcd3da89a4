import random

import pytest

from tests.fuzzing import mutated, read_or_refuse, seeds, unpacked


@pytest.mark.parametrize("seed", [pytest.param(unpacked(seed), id=str(n)) for n, seed in enumerate(seeds())])
def test_a_damaged_file_gives_pages_or_a_refusal(seed):
    chance = random.Random(0)
    for _ in range(80):
        read_or_refuse(mutated(seed, chance))
