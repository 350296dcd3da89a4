"""Analyses one stored document, with its corrections, and records the result."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from inkstand.analysis.measures.template_search import cut_template
from inkstand.analysis.pipeline import analyse
from inkstand.analysis.presentation.result_text import on_page
from inkstand.analysis.results import AnalysisError
from inkstand.casework import corrections, runs
from inkstand.casework.queue import jobs
from inkstand.casework.search import index
from inkstand.casework.storage.files import open_original
from inkstand.casework.storage.pictures import save_pictures
from inkstand.casework.storage.store import Store
from inkstand.drivers.errors import RefusalError
from inkstand.pages import read_pages

log = logging.getLogger(__name__)


def analyse_document(store: Store, document_id: int, page_done: Callable[[], None] = lambda: None) -> None:
    sha256 = store.value("SELECT sha256 FROM documents WHERE id = ?", document_id)
    history = corrections.history(store, document_id)
    marks, templates, analyses = corrections.marks(history), [], []
    try:
        with open_original(store, sha256) as file, ThreadPoolExecutor(1) as meanwhile:
            last_marked = max((on for on, _ in marks.values()), default=0)
            for number, page in enumerate(islice(read_pages(file), last_marked), 1):
                edits = corrections.for_page(history, number).edits
                for letter, box in ((letter, box) for letter, (on, box) in marks.items() if on == number):
                    with suppress(AnalysisError):  # its ink has since been excluded
                        templates.append(cut_template(page, box, letter, edits))
                page_done()
            for number, page in enumerate(read_pages(file), 1):
                saving = meanwhile.submit(save_pictures, store, sha256, number, page)
                corrected = replace(corrections.for_page(history, number), templates=tuple(templates))
                analyses.append(analyse(page, corrected))
                saving.result()
                page_done()
    except (RefusalError, AnalysisError) as error:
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
