"""Analyses one stored document, with its corrections, and records the result."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import BinaryIO

from inkstand.analysis.corrections import Template
from inkstand.analysis.measures.template_search import cut_template
from inkstand.analysis.pipeline import analyse
from inkstand.analysis.results import AnalysisError
from inkstand.casework import corrections, documents, runs
from inkstand.casework.corrections import LoggedChange
from inkstand.casework.queue import jobs
from inkstand.casework.search import index
from inkstand.casework.storage.files import open_original
from inkstand.casework.storage.pictures import save_pictures
from inkstand.casework.storage.store import Store
from inkstand.drivers.errors import RefusalError
from inkstand.pages import on_page, read_pages

log = logging.getLogger(__name__)


def analyse_document(store: Store, document_id: int, page_done: Callable[[], None] = lambda: None) -> None:
    sha256, history = documents.original_of(store, document_id), corrections.history(store, document_id)
    analyses = []
    try:
        with open_original(store, sha256) as file, ThreadPoolExecutor(1) as meanwhile:
            templates = tuple(_templates(file, history, page_done))
            for number, page in enumerate(read_pages(file), 1):
                saving = meanwhile.submit(save_pictures, store, sha256, number, page)
                analyses.append(analyse(page, replace(corrections.for_page(history, number), templates=templates)))
                saving.result()
                page_done()
    except RefusalError as error:
        jobs.fail(store, document_id, on_page(len(analyses) + 1, error))
        log.warning("document %s failed", document_id)  # names and causes are case material, so they stay in the store
        return
    with store.transaction():
        runs.record_analyses(store, document_id, analyses, [correction.id for correction in history])
        # A correction made meanwhile leaves the job in the queue.
        if corrections.history(store, document_id) == history:
            jobs.finish(store, document_id)
    index.catch_up(store)
    log.info("document %s is analysed", document_id)


def _templates(file: BinaryIO, history: Sequence[LoggedChange], page_done: Callable[[], None]) -> Iterator[Template]:
    """A character that is marked on one page is sought on all."""
    marks = corrections.marks(history)
    last_marked = max((marked_page for marked_page, _ in marks.values()), default=0)
    for number, page in enumerate(islice(read_pages(file), last_marked), 1):
        for letter, (marked_page, box) in marks.items():
            if marked_page == number:
                with suppress(AnalysisError):  # its ink has since been excluded
                    yield cut_template(page, box, letter, corrections.for_page(history, number))
        page_done()
