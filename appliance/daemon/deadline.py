"""Ends a child process that hangs, so that the supervisor can start another."""

import faulthandler
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def deadline(seconds: float) -> Iterator[Callable[[], None]]:
    """Yields a function that starts the time afresh.

    faulthandler's timer is a C thread, so it fires while a library holds the GIL or has reset the signal handlers.
    """

    def renew() -> None:
        faulthandler.dump_traceback_later(seconds, exit=True)

    renew()
    try:
        yield renew
    finally:
        faulthandler.cancel_dump_traceback_later()
