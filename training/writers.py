"""Rebuilds the writer network and its projection. Fit the calibration afterwards.

python -m training.writers CORPUS
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from inkstand.models import WRITER_MEMBERS
from training import writer_lda, writer_network
from training.corpus import train_pages
from training.writer_batches import Writers
from training.writer_examples import trace, unseen_by


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--steps", type=int, default=52_000)
    parser.add_argument("--bfloat16", action="store_true", help="a quarter faster on a processor that has it")
    arguments = parser.parse_args()
    pages = train_pages(arguments.corpus)
    traced, unseen = trace(pages), unseen_by(pages)
    with ProcessPoolExecutor(WRITER_MEMBERS, get_context("spawn")) as workers:
        seen = (Writers([each for each in traced if unseen[each.page.writer] != m]) for m in range(WRITER_MEMBERS))
        train = partial(writer_network.train_member, steps=arguments.steps, bfloat16=arguments.bfloat16)
        list(workers.map(train, range(WRITER_MEMBERS), seen))
    writer_network.export(Writers(traced))
    writer_lda.fit(traced, unseen)


if __name__ == "__main__":
    main()
