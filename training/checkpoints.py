"""Saves a network's training after each round, and takes it up again where it stopped."""

import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path

import keras

from training.staging import write_whole


def rounds_left(path: Path, rounds: int, variables: Sequence[keras.Variable]) -> Iterator[int]:
    """Counts from 1. `variables` are all that a round changes, the optimiser's too.

    Seed each round's examples from its number, and a resumed run gives the weights of an unbroken one.
    """
    done = 0
    if path.exists():
        done, values = pickle.loads(path.read_bytes())
        for variable, value in zip(variables, values, strict=True):
            variable.assign(value)
    for number in range(done + 1, rounds + 1):
        yield number
        write_whole(path, pickle.dumps((number, [variable.numpy() for variable in variables])))
