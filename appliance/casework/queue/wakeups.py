"""Wakes a process that has something new in the store, so that an idle one need seldom look.

A wake-up carries nothing, and one that is lost only costs a second.
"""

import hashlib
import os
import select
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, TypeAlias

Listener: TypeAlias = Literal["supervisor", "scanner"]

IDLE_S, ALERT_S = 1.0, 0.05
# The news may still be on its way into the store.
ALERT_FOR_S = 3.0


def _address(folder: Path, listener: Listener) -> str:
    return f"\0inkstand {listener} {hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:32]}"


def wake(folder: Path, listener: Listener) -> None:
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
        line.sendto(b".", socket.MSG_DONTWAIT, _address(folder, listener))


@contextmanager
def listening(folder: Path, listener: Listener) -> Iterator[Callable[[], None]]:
    """Yields the function that waits until it is time to look again."""
    woken_s = time.monotonic()

    def rest() -> None:
        nonlocal woken_s
        if select.select([line], [], [], ALERT_S if time.monotonic() - woken_s < ALERT_FOR_S else IDLE_S)[0]:
            line.recv(1)
            woken_s = time.monotonic()

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
        with suppress(OSError):
            line.bind(_address(folder, listener))
        yield rest
