"""The processes that analyse queued documents. An unexpected error ends one, and the supervisor takes over."""

import os
import resource
import time
from contextlib import suppress

import cv2

from inkstand import models
from inkstand.casework import disposal
from inkstand.casework.queue import checks, jobs, status
from inkstand.casework.storage.database import STORAGE_ERRORS
from inkstand.casework.storage.files import require_room
from inkstand.casework.storage.store import Store
from inkstand.cores import load_models
from inkstand.daemon.analysing import analyse_document
from inkstand.daemon.child_config import ChildConfig
from inkstand.daemon.deadline import deadline
from inkstand.doctor.slow_checks import slow_checks
from inkstand.settings import Settings

POLL_S, RETRY_S = 0.02, 5.0
# An idle worker ends, which gives its memory back. The supervisor starts one when there is work.
LINGER_S = 5.0
CHECKS_WITHIN_S = 600.0
# The page and the scanner come first.
NICENESS = 10
UNFIT = "Documents wait in the queue until the analysis passes its checks."


def work(child: ChildConfig) -> None:
    settings, worked_at_s = child.settings, time.monotonic()
    os.nice(NICENESS)
    cv2.setNumThreads(1)  # the workers are the parallelism
    store = Store(settings.data_folder)
    if not _is_fit(store, settings):
        return
    load_models()
    _limit_memory(settings.analysis.memory_mb * 1_000_000)
    status.report(store, "analysis", "ready")
    while (time.monotonic() - worked_at_s < LINGER_S or jobs.is_expected(store)) and not checks.is_due(store):
        try:
            if (document_id := jobs.claim(store, child.name)) is None:
                time.sleep(POLL_S)
                continue
            require_room(store, 1, reserves=0.5)
            with deadline(settings.analysis.timeout_s) as renew:
                analyse_document(store, document_id, renew)
            status.report(store, "analysis", "ready")
        except STORAGE_ERRORS as error:  # not the document's fault, so it stays in the queue
            _await_room(store, error)
        worked_at_s = time.monotonic()


def _is_fit(store: Store, settings: Settings) -> bool:
    """No page is measured by models that are damaged, or that miss the known answers."""
    if checks.is_due(store) or models.damage():
        with deadline(CHECKS_WITHIN_S):
            findings = slow_checks(settings)
        try:
            checks.save(store, findings)
        except STORAGE_ERRORS as error:
            _await_room(store, error)
            return False
        with suppress(*STORAGE_ERRORS):
            disposal.forget_profiles(store)
    if cause := checks.unfitness(store):
        status.report(store, "analysis", "fault", f"{cause} {UNFIT}")
    return not cause


def _await_room(store: Store, error: Exception) -> None:
    status.report(store, "analysis", "fault", status.cannot_store(error, "Documents wait in the queue"))
    time.sleep(RETRY_S)


def _limit_memory(most_bytes: int) -> None:
    """A file that exhausts memory then ends its own worker, and the kernel has no need to kill another process."""
    if (ceiling := resource.getrlimit(resource.RLIMIT_DATA)[1]) < 0 or most_bytes < ceiling:
        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
