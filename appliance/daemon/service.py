"""The two ways to run the daemon's processes: for good, or for one scan."""

import logging
import signal
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from appliance.casework import accounts, cases, credentials, documents, jobs, scans, status
from appliance.casework.store import Store, as_text, create_store
from appliance.daemon import supervisor
from appliance.daemon.settings import Settings, SettingsError
from drivers.scanner_options import Source

# Passwords must not cross a network in the clear, so there is no setting for any other address.
LOOPBACK = "127.0.0.1"
TEND_EVERY_S = 0.1


def welcome_link(port: int, secret: str) -> str:
    return f"http://{LOOPBACK}:{port or 'PORT'}/welcome/{secret}"


def serve(settings: Settings, announce: Callable[[str, str | None], None]) -> None:
    """Runs until interrupted or terminated.

    Once every part has started, `announce` gets the page's address, and the set-up link if there is no administrator.
    """
    data, inbox = settings.data_folder, settings.inbox_folder
    if data.is_relative_to(inbox):
        raise SettingsError(f"The data folder {data} must not be in the inbox {inbox}.")
    try:
        listener = socket.create_server((LOOPBACK, settings.web.port))
    except OSError as error:
        raise SettingsError(f"Port {settings.web.port} cannot be used: {error.strerror}. Try --port.") from error
    children = [
        *(
            supervisor.web_child(settings, listener),
            supervisor.inbox_child(settings),
            supervisor.scanner_child(settings),
        ),
        *(supervisor.worker_child(settings, number + 1) for number in range(settings.analysis.workers)),
    ]
    supervisor.start_logging(logging.INFO)
    stops: list[int] = []
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda number, _: stops.append(number))
    with listener, supervisor.supervising(settings, children) as running:
        jobs.enqueue_outdated(running.store)
        announced = False
        while not stops:
            running.tend()
            if not announced and all(part.state != "starting" for part in status.read(running.store).values()):
                port, set_up = listener.getsockname()[1], accounts.has_administrator(running.store)
                link = None if set_up else welcome_link(port, credentials.grant(running.store, "set-up", None))
                announce(f"http://{LOOPBACK}:{port}/", link)
                announced = True
            time.sleep(TEND_EVERY_S)


def scan(settings: Settings, who: str, source: Source | None, case: str) -> tuple[list[documents.Document], str | None]:
    """The pages scanned, once analysed, and the cause if the scan failed.

    A running daemon does the work. If there is none, or it stops meanwhile, this process supervises it.
    """
    create_store(settings.data_folder)
    children = [supervisor.scanner_child(settings), supervisor.worker_child(settings, 1)]
    with ExitStack() as stack:
        store, running, request_id = stack.enter_context(Store(settings.data_folder)), None, None
        while True:
            with suppress(supervisor.AlreadyRunningError):
                running = running or stack.enter_context(supervisor.supervising(settings, children))
                running.tend()
            request_id = request_id or scans.request(store, who, source, cases.case_name(store, as_text(case)))
            request, scanned = scans.get(store, request_id), documents.of_scan(store, request_id)
            stuck = status.read(store)["analysis"].state == "fault"
            if not request.open and (stuck or all(document.state != "queued" for document in scanned)):
                return scanned, request.error
            time.sleep(TEND_EVERY_S)
