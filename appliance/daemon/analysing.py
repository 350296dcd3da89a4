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
from inkstand.casework import corrections, documents, items, regions, runs
from inkstand.casework.corrections import LoggedChange
from inkstand.casework.intake import later_files
from inkstand.casework.intake.containment import holds_all_of
from inkstand.casework.items import Key
from inkstand.casework.pictures import save_pictures
from inkstand.casework.queue import jobs
from inkstand.casework.search import index
from inkstand.casework.storage.errors import StoreError
from inkstand.casework.storage.files import open_original
from inkstand.casework.storage.store import Store
from inkstand.drivers.errors import RefusalError
from inkstand.pages import on_page, read_pages

log = logging.getLogger(__name__)


def analyse_document(store: Store, document_id: int, page_done: Callable[[], None] = lambda: None) -> None:
    with store.snapshot():
        asked, sha256 = jobs.times_asked(store, document_id), documents.original_of(store, document_id)
        history = corrections.history(store, document_id)
        applied = [correction.id for correction in history]
        # What is up to date keeps its run, so that its comparisons stay current.
        is_due = not runs.are_up_to_date(store, items.get(store, Key(document_id)), applied)
        due_regions = [
            region
            for region in regions.of_document(store, document_id)
            if not runs.are_up_to_date(store, items.get(store, Key(document_id, region.id)), applied)
        ]
    pages, of_regions, pages_read = [], {}, 0
    try:
        with open_original(store, sha256) as file, ThreadPoolExecutor(1) as meanwhile:
            templates = tuple(_templates(file, history, page_done))
            for number, page in enumerate(read_pages(file), 1):
                saving = meanwhile.submit(save_pictures, store, sha256, number, page)
                in_force = replace(corrections.for_page(history, number), templates=templates)
                if is_due:
                    pages.append(analyse(page, in_force))
                for region in (region for region in due_regions if region.page == number):
                    of_regions[region.id] = analyse(page, replace(in_force, included=[region.box]))
                    page_done()
                saving.result()
                pages_read = number
                page_done()
            _replace_earlier_files(store, document_id, file)
    except RefusalError as error:
        with store.transaction():
            if jobs.times_asked(store, document_id) == asked:
                jobs.fail(store, document_id, on_page(pages_read + 1, error))
        log.warning("document %s failed", document_id)  # names and causes are case material, so they stay in the store
        return
    with store.transaction():
        if is_due:
            runs.record_analyses(store, document_id, pages, applied)
        for region_id, analysis in of_regions.items():
            runs.record_region(store, region_id, analysis, applied)
        if jobs.times_asked(store, document_id) == asked:
            jobs.finish(store, document_id)
    index.catch_up(store)
    log.info("document %s is analysed", document_id)


def _replace_earlier_files(store: Store, document_id: int, file: BinaryIO) -> None:
    for earlier in later_files.replaceable_by(store, document_id):
        with suppress(StoreError), open_original(store, earlier.sha256 or "") as earlier_file:
            if holds_all_of(file, earlier_file):
                later_files.give_way(store, earlier.id, document_id)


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
