"""The processes that analyse queued documents. An unexpected error ends one, and the supervisor takes over."""

import resource
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import cv2

from appliance.analysis.network import line_network, style_network, writer_network
from appliance.analysis.pipeline import analyse
from appliance.analysis.results import AnalysisError
from appliance.analysis.templates import cut_template
from appliance.analysis.wording import on_page
from appliance.casework import corrections, index, jobs, runs, status
from appliance.casework.files import open_original, require_room
from appliance.casework.pictures import save_pictures
from appliance.casework.store import STORAGE_ERRORS, Store
from appliance.daemon.deadline import deadline
from appliance.daemon.settings import Settings
from appliance.pages import read_pages
from drivers.errors import RefusalError

POLL_S = 0.1
RETRY_S = 5.0


def work(settings: Settings, name: str) -> None:
    cv2.setNumThreads(1)  # the workers are the parallelism
    line_network()
    style_network()
    writer_network()
    _limit_memory(settings.analysis.memory_mb * 1_000_000)
    store = Store(settings.data_folder)
    status.report(store, "analysis", "ready")
    while True:
        try:
            if (document_id := jobs.claim(store, name)) is None:
                time.sleep(POLL_S)
                continue
            require_room(store, 1, reserves=0.5)
            with deadline(settings.analysis.timeout_s) as renew:
                analyse_document(store, document_id, renew)
            status.report(store, "analysis", "ready")
        except STORAGE_ERRORS as error:  # not the document's fault, so it stays in the queue
            status.report(store, "analysis", "fault", status.cannot_store(error, "Documents wait in the queue"))
            time.sleep(RETRY_S)


def _limit_memory(most_bytes: int) -> None:
    """A file that exhausts memory then ends its own worker, and the kernel has no need to kill another process."""
    if (ceiling := resource.getrlimit(resource.RLIMIT_DATA)[1]) < 0 or most_bytes < ceiling:
        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))


def analyse_document(store: Store, document_id: int, page_done: Callable[[], None] = lambda: None) -> None:
    sha256 = store.value("SELECT sha256 FROM documents WHERE id = ?", document_id)
    history = corrections.history(store, document_id)
    marks, templates, analyses = corrections.marks(history), [], []
    try:
        with open_original(store, sha256) as file:
            last_marked = max((on for on, _ in marks.values()), default=0)
            for number, page in enumerate(islice(read_pages(file), last_marked), 1):
                edits = corrections.for_page(history, number).edits
                for letter, box in ((letter, box) for letter, (on, box) in marks.items() if on == number):
                    with suppress(AnalysisError):  # its ink has since been excluded
                        templates.append(cut_template(page, box, letter, edits))
                page_done()
            for number, page in enumerate(read_pages(file), 1):
                analyses.append(
                    analyse(page, replace(corrections.for_page(history, number), templates=tuple(templates)))
                )
                save_pictures(store, sha256, number, page)
                page_done()
    except (RefusalError, AnalysisError) as error:
        jobs.fail(store, document_id, on_page(len(analyses) + 1, error))
        return
    with store.transaction():
        runs.record_analyses(store, document_id, analyses, [correction.id for correction in history])
        # A correction made meanwhile leaves the job in the queue.
        if corrections.history(store, document_id) == history:
            jobs.finish(store, document_id)
    index.catch_up(store)
