"""The processes that analyse queued documents. An unexpected error ends one, and the supervisor takes over."""

import time
from collections.abc import Callable
from itertools import islice

import cv2

from appliance.analysis.network import line_network, style_network, writer_network
from appliance.analysis.pipeline import Corrections, analyse
from appliance.analysis.results import AnalysisError
from appliance.analysis.templates import cut_template
from appliance.casework import corrections, index, jobs, runs, status
from appliance.casework.files import read_original
from appliance.casework.pictures import save_pictures
from appliance.casework.store import STORAGE_ERRORS, Store
from appliance.daemon.deadline import deadline
from appliance.daemon.settings import Settings
from drivers.errors import RefusalError
from drivers.formats import read_pages

POLL_S = 0.1
RETRY_S = 5.0


def work(settings: Settings, name: str) -> None:
    cv2.setNumThreads(1)  # the workers are the parallelism
    line_network()
    style_network()
    writer_network()
    store = Store(settings.data_folder)
    jobs.release(store, name)  # on a full disk the supervisor could not
    status.report(store, "analysis", "ready")
    while True:
        if (document_id := jobs.claim(store, name)) is None:
            time.sleep(POLL_S)
            continue
        try:
            with deadline(settings.analysis.timeout_s) as renew:
                analyse_document(store, document_id, renew)
            status.report(store, "analysis", "ready")
        except STORAGE_ERRORS as error:  # not the document's fault, so it stays in the queue
            status.report(store, "analysis", "fault", f"Results cannot be stored ({error}). Free some space.")
            time.sleep(RETRY_S)
        jobs.release(store, name)


def analyse_document(store: Store, document_id: int, page_done: Callable[[], None] = lambda: None) -> None:
    sha256 = store.value("SELECT sha256 FROM documents WHERE id = ?", document_id)
    history = corrections.history(store, document_id)
    marks, templates, analyses = corrections.marks(history), [], []
    try:
        data = read_original(store, sha256)
        last_marked = max((on for on, _ in marks.values()), default=0)
        for number, page in enumerate(islice(read_pages(data), last_marked), 1):
            templates += [cut_template(page, box, letter) for letter, (on, box) in marks.items() if on == number]
            page_done()
        for number, page in enumerate(read_pages(data), 1):
            analyses.append(analyse(page, Corrections(corrections.word_gap_px(history, number), tuple(templates))))
            save_pictures(store, sha256, number, page)
            page_done()
    except (RefusalError, AnalysisError) as error:
        jobs.fail(store, document_id, str(error))
        return
    with store.transaction():
        runs.record_analyses(store, document_id, analyses, [correction.id for correction in history])
        # A correction made meanwhile leaves the job in the queue.
        if corrections.history(store, document_id) == history:
            jobs.finish(store, document_id)
    index.catch_up(store)
