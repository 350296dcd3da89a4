"""The processes that analyse queued documents. An unexpected error ends one, and the supervisor takes over."""

import logging
import os
import resource
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import cv2

import models
from appliance.analysis.pipeline import analyse
from appliance.analysis.results import AnalysisError
from appliance.analysis.templates import cut_template
from appliance.analysis.wording import on_page
from appliance.casework import corrections, disposal, index, jobs, runs, status
from appliance.casework.files import open_original, require_room
from appliance.casework.pictures import save_pictures
from appliance.casework.store import STORAGE_ERRORS, Store
from appliance.cores import load_models
from appliance.daemon.deadline import deadline
from appliance.doctor import stored
from appliance.doctor.slow_checks import slow_checks
from appliance.orders import Orders
from appliance.pages import read_pages
from appliance.settings import Settings
from drivers.errors import RefusalError

POLL_S, RETRY_S = 0.02, 5.0
# An idle worker ends, which gives its memory back. The supervisor starts one when there is work.
LINGER_S = 5.0
CHECKS_WITHIN_S = 600.0
# The page and the scanner come first.
NICENESS = 10
UNFIT = "Documents wait in the queue until the analysis passes its checks."

log = logging.getLogger(__name__)


def work(orders: Orders) -> None:
    settings, worked_at_s = orders.settings, time.monotonic()
    os.nice(NICENESS)
    cv2.setNumThreads(1)  # the workers are the parallelism
    store = Store(settings.data_folder)
    if not _is_fit(store, settings):
        return
    load_models()
    _limit_memory(settings.analysis.memory_mb * 1_000_000)
    status.report(store, "analysis", "ready")
    while (time.monotonic() - worked_at_s < LINGER_S or jobs.is_expected(store)) and not stored.is_due(store):
        try:
            if (document_id := jobs.claim(store, orders.name)) is None:
                time.sleep(POLL_S)
                continue
            require_room(store, 1, reserves=0.5)
            with deadline(settings.analysis.timeout_s) as renew:
                analyse_document(store, document_id, renew)
            status.report(store, "analysis", "ready")
        except STORAGE_ERRORS as error:  # not the document's fault, so it stays in the queue
            status.report(store, "analysis", "fault", status.cannot_store(error, "Documents wait in the queue"))
            time.sleep(RETRY_S)
        worked_at_s = time.monotonic()


def _is_fit(store: Store, settings: Settings) -> bool:
    """No page is measured by models that are damaged, or that miss the known answers."""
    if stored.is_due(store) or models.damage():
        with deadline(CHECKS_WITHIN_S):
            stored.save(store, slow_checks(settings))
        with suppress(*STORAGE_ERRORS):
            disposal.finish(store)
    if cause := stored.unfitness(store):
        status.report(store, "analysis", "fault", f"{cause} {UNFIT}")
    return not cause


def _limit_memory(most_bytes: int) -> None:
    """A file that exhausts memory then ends its own worker, and the kernel has no need to kill another process."""
    if (ceiling := resource.getrlimit(resource.RLIMIT_DATA)[1]) < 0 or most_bytes < ceiling:
        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))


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
