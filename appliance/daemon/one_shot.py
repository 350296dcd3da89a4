"""Runs some of the daemon's processes for the length of one command."""

import tempfile
import time
from contextlib import ExitStack, suppress

from msgspec.structs import replace

from inkstand.casework import cases, documents
from inkstand.casework.queue import scans, status
from inkstand.casework.storage.locks import BusyError
from inkstand.casework.storage.store import Store, as_text, create_store
from inkstand.daemon import children
from inkstand.daemon.supervisor import supervising
from inkstand.drivers.scanner_options import Source
from inkstand.settings import Settings, StoreSettings

LOOK_EVERY_S = 0.03


def scan(settings: Settings, who: str, source: Source | None, case: str) -> tuple[list[documents.Document], str | None]:
    """The pages scanned, once analysed, and the cause if the scan failed.

    A running daemon does the work. If there is none, or it stops meanwhile, this process supervises it.
    """
    create_store(settings.data_folder)
    wanted = [children.scanner(), *children.workers(settings.analysis.workers)]
    with ExitStack() as stack:
        store, running, request_id = stack.enter_context(Store(settings.data_folder)), None, None
        while True:
            with suppress(BusyError):
                running = running or stack.enter_context(supervising(settings, wanted))
                running.tend()
            request_id = request_id or scans.request(store, who, source, cases.case_name(store, as_text(case)))
            request, scanned = scans.get(store, request_id), documents.of_scan(store, request_id)
            stuck = status.read(store)["analysis"].state == "fault"
            if not request.open and (stuck or all(document.state != "queued" for document in scanned)):
                return scanned, request.error
            time.sleep(LOOK_EVERY_S)


def look_for_scanner(settings: Settings) -> status.Status:
    """With no daemon running. It reports to a store of its own, and heeds no button."""
    with tempfile.TemporaryDirectory() as scratch:
        settings = replace(settings, store=StoreSettings(scratch), scanner=replace(settings.scanner, start_on=()))
        with supervising(settings, [children.scanner()]) as running:
            while (found := status.read(running.store)["scanner"]).state == "starting":
                running.tend()
                time.sleep(LOOK_EVERY_S)
    return found
