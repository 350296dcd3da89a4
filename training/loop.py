"""Trains a network in rounds, on batches that other processes make meanwhile."""

import random
from collections.abc import Callable
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeAlias

import keras
from numpy.typing import NDArray

from training.backend import use_bfloat16_if_built_in
from training.checkpoints import rounds_left

Batch: TypeAlias = dict[str, NDArray[Any]]
BatchMaker: TypeAlias = Callable[[random.Random], Batch]

BATCHES_AT_ONCE = 4
_make_batch: BatchMaker


class Objective(keras.Model):  # type: ignore[misc]
    """Its `call` gives the loss of a batch."""

    def compute_loss(self, x: Any, y: Any, y_pred: Any, sample_weight: Any, training: bool = True) -> Any:
        return y_pred


def adamw(highest_rate: float, steps: int, **options: float) -> keras.Optimizer:
    rate = keras.optimizers.schedules.CosineDecay(
        1e-4, 0.98 * steps, 0.005, warmup_target=highest_rate, warmup_steps=steps / 50
    )
    return keras.optimizers.AdamW(rate, beta_2=0.99, **options)


def train(
    objective: Objective, optimiser: keras.Optimizer, make_batch: BatchMaker, steps: int, rounds: int, checkpoint: Path
) -> None:
    """Each batch is seeded from its number, so the batches are the same however many processes make them."""
    use_bfloat16_if_built_in()
    objective.built = True
    optimiser.build(objective.trainable_variables)
    variables = [*objective.variables, *optimiser.variables]
    objective.compile(optimiser)
    with get_context("fork").Pool(initializer=_inherit, initargs=(make_batch,)) as processes:
        for number in rounds_left(checkpoint, rounds, variables):
            seeds = [f"{checkpoint.name} {number} {step}" for step in range(steps // rounds)]
            batches = ((batch,) for batch in processes.imap(_batch, seeds, BATCHES_AT_ONCE))
            (loss,) = objective.fit(batches, steps_per_epoch=len(seeds), shuffle=False, verbose=0).history["loss"]
            print(f"{checkpoint.name}, round {number}/{rounds}: loss {loss:.4f}", flush=True)


def _inherit(make_batch: BatchMaker) -> None:
    """Through the fork, so that its examples are not copied."""
    global _make_batch
    _make_batch = make_batch


def _batch(seed: str) -> Batch:
    return _make_batch(random.Random(seed))
