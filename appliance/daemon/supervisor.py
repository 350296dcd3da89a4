"""Starts the daemon's processes when they are needed, restarts any that dies, and stops them in order."""

import logging
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from inkstand.casework.queue import checks, jobs, scans, status
from inkstand.casework.queue.wakeups import wake
from inkstand.casework.storage.database import STORAGE_ERRORS
from inkstand.casework.storage.errors import StoreError
from inkstand.casework.storage.files import discard_drafts
from inkstand.casework.storage.locks import daemon_lock
from inkstand.casework.storage.store import Store, create_store
from inkstand.daemon.child import STOP
from inkstand.settings import Settings

RESTART_AFTER_S = 1.0
STOP_WITHIN_S = 5.0

log = logging.getLogger(__name__)


@dataclass
class Child:
    """`entry` is a `module:function` name, so that each process imports only what it uses.

    One with `is_needed` runs on demand, and may end by itself. `finishing_s` is how long a stop waits for it.
    """

    name: str
    entry: str
    after_crash: Callable[[Store, int], None]
    is_needed: Callable[[Store], bool] | None = None
    finishing_s: Callable[[Store], float] | None = None
    listeners: tuple[int, ...] = ()
    process: "subprocess.Popen[bytes] | None" = None
    started_s: float = -RESTART_AFTER_S

    def start(self, settings: Settings) -> None:
        # -P keeps the working folder off the import path. In a group of its own, it does not get the terminal's Ctrl-C.
        command = [sys.executable, "-P", "-m", "inkstand.daemon.child", self.name]
        self.process = subprocess.Popen(command, 0, stdin=subprocess.PIPE, pass_fds=self.listeners, process_group=0)
        self.started_s = time.monotonic()
        self.tell(pickle.dumps((self.entry, log.getEffectiveLevel(), self.name, settings, self.listeners)))

    def tell(self, message: bytes) -> None:
        if self.process and self.process.stdin:
            with suppress(BrokenPipeError):
                self.process.stdin.write(message)

    def await_end(self, within_s: float) -> None:
        if self.process:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(within_s)

    def clear_away(self) -> None:
        """gunicorn and some SANE backends have children of their own."""
        if self.process:
            with self.process, suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process = None


class Supervisor:
    def __init__(self, store: Store, settings: Settings, children: list[Child]) -> None:
        self.store, self._settings, self._children = store, settings, children

    def tend(self) -> None:
        """Call this often."""
        for child in self._children:
            with suppress(*STORAGE_ERRORS):  # a full disk must not take the status page down too
                self._tend(child)

    def _tend(self, child: Child) -> None:
        if child.process and (exit_code := child.process.poll()) is not None:
            child.clear_away()
            if exit_code or not child.is_needed:
                log.warning("%s stopped with status %s and will be restarted", child.name, exit_code)
                child.after_crash(self.store, exit_code)
        may_start = not child.process and time.monotonic() - child.started_s >= RESTART_AFTER_S
        if may_start and (not child.is_needed or child.is_needed(self.store)):
            child.start(self._settings)

    def stop(self) -> None:
        for child in self._children:
            if child.finishing_s:
                child.tell(STOP)
                wake(self.store.folder, "scanner")
                log.info("%s: stopping, once the work in hand is done", child.name)
                with suppress(*STORAGE_ERRORS):
                    child.await_end(child.finishing_s(self.store))
        for child in self._children:
            if child.process:
                child.process.terminate()
        for child in self._children:
            child.await_end(STOP_WITHIN_S)
            child.clear_away()
        with suppress(*STORAGE_ERRORS):  # the next start does it
            jobs.release(self.store)
            scans.close(self.store, scans.INTERRUPTED)


@contextmanager
def supervising(settings: Settings, children: list[Child]) -> Iterator[Supervisor]:
    create_store(settings.data_folder)
    with ExitStack() as stack:
        stack.enter_context(daemon_lock(settings.data_folder))
        store = stack.enter_context(Store(settings.data_folder))
        discard_drafts(store)
        try:
            status.clear(store)
            checks.make_due(store)
            jobs.release_after_crash(store, None, jobs.KILL)  # a clean stop leaves none claimed
            scans.close(store, scans.INTERRUPTED)
        except STORAGE_ERRORS as error:
            raise StoreError(status.cannot_store(error, "Then start Inkstand again")) from error
        supervisor = Supervisor(store, settings, children)
        stack.callback(supervisor.stop)
        supervisor.tend()
        yield supervisor
