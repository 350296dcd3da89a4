"""Starts the daemon's processes, restarts any that dies, and clears up after it."""

import fcntl
import logging
import multiprocessing
import os
import pkgutil
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.process import BaseProcess

from appliance.casework import jobs, scans, status
from appliance.casework.files import discard_drafts
from appliance.casework.store import STORAGE_ERRORS, Store, StoreError, create_store
from appliance.daemon.settings import Settings
from drivers.errors import RefusalError

RESTART_AFTER_S = 1.0
STOP_WITHIN_S = 5.0
KILLED = (-signal.SIGKILL, -signal.SIGTERM)
WATCHER_LOST = "The watcher stopped and is starting again. If the inbox is a share, check its server."
INTERRUPTED = "The appliance stopped during the scan. Scan the pages that are not listed again."
SCANNER_LOST = "The scanner stopped answering. Switch it off and on, and scan the pages that are not listed again."

log = logging.getLogger(__name__)


class AlreadyRunningError(RefusalError):
    pass


@dataclass
class Child:
    """`entry` is a `module:function` name, so that each process imports only what it uses."""

    name: str
    entry: str
    arguments: tuple[object, ...]
    after_crash: Callable[[Store, int | None], None] = lambda store, exit_code: None
    process: BaseProcess | None = None
    started_s: float = -RESTART_AFTER_S


def scanner_child(settings: Settings) -> Child:
    def after_crash(store: Store, exit_code: int | None) -> None:
        scans.close(store, SCANNER_LOST)
        status.report(store, "scanner", "fault", SCANNER_LOST)

    return Child("scanner", "appliance.daemon.scanning:watch_scanner", (settings,), after_crash)


def worker_child(settings: Settings, number: int) -> Child:
    name = f"worker {number}"

    def after_crash(store: Store, exit_code: int | None) -> None:
        jobs.release_after_crash(store, name, jobs.KILL if exit_code in KILLED else jobs.CRASH)

    return Child(name, "appliance.daemon.worker:work", (settings, name), after_crash)


def inbox_child(settings: Settings) -> Child:
    def after_crash(store: Store, exit_code: int | None) -> None:
        status.report(store, "inbox", "fault", WATCHER_LOST)

    return Child("inbox", "appliance.daemon.watcher:watch_inbox", (settings,), after_crash)


def web_child(settings: Settings, listener: socket.socket) -> Child:
    arguments = settings.data_folder, settings.evidence, settings.lab, listener
    return Child("web", "appliance.web.server:serve_pages", arguments)


def start_logging(level: int) -> None:
    logging.basicConfig(level=level, format="%(message)s")


def _run_child(entry: str, arguments: tuple[object, ...], log_level: int) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    os.setpgid(0, 0)  # Ctrl-C reaches the supervisor alone, which stops the rest in order
    start_logging(log_level)
    threading.Thread(target=end_with_parent, daemon=True).start()
    pkgutil.resolve_name(entry)(*arguments)


class Supervisor:
    def __init__(self, store: Store, children: list[Child]) -> None:
        self.store, self._children = store, children

    def tend(self) -> None:
        """Call this often."""
        for child in self._children:
            if child.process and not child.process.is_alive():
                exit_code = child.process.exitcode
                log.warning("%s stopped with status %s and will be restarted", child.name, exit_code)
                self._clear_away(child)
                with suppress(*STORAGE_ERRORS):  # a full disk must not take the status page down too
                    child.after_crash(self.store, exit_code)
            if not child.process and time.monotonic() - child.started_s >= RESTART_AFTER_S:
                arguments = (child.entry, child.arguments, log.getEffectiveLevel())
                child.process = multiprocessing.get_context("spawn").Process(target=_run_child, args=arguments)
                child.process.start()
                child.started_s = time.monotonic()

    def stop(self) -> None:
        running = [(child, child.process) for child in self._children if child.process]
        for _, process in running:
            process.terminate()
        for child, process in running:
            process.join(STOP_WITHIN_S)
            self._clear_away(child)

    @staticmethod
    def _clear_away(child: Child) -> None:
        """gunicorn and some SANE backends have children of their own."""
        if (process := child.process) and process.pid:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.join()
            process.close()
        child.process = None


def _leave_in_order(store: Store) -> None:
    with suppress(*STORAGE_ERRORS):  # the next start does it
        jobs.release(store)
        scans.close(store, INTERRUPTED)


@contextmanager
def supervising(settings: Settings, children: list[Child]) -> Iterator[Supervisor]:
    """Only one supervisor, and so one owner of the scanner, runs on a store."""
    create_store(settings.data_folder)
    with ExitStack() as stack:
        lock = stack.enter_context((settings.data_folder / "daemon.lock").open("w"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise AlreadyRunningError(f"Inkstand is already running on {settings.data_folder}.") from error
        store = stack.enter_context(Store(settings.data_folder))
        discard_drafts(store)
        try:
            status.clear(store)
            jobs.release_after_crash(store, None, jobs.KILL)  # a clean stop leaves none claimed
            scans.close(store, INTERRUPTED)
        except STORAGE_ERRORS as error:
            raise StoreError(status.cannot_store(error, "Then start Inkstand again")) from error
        supervisor = Supervisor(store, children)
        stack.callback(_leave_in_order, store)
        stack.callback(supervisor.stop)
        supervisor.tend()
        yield supervisor
