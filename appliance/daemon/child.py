"""The start of each of the supervisor's children. Its standard input is its line to the supervisor."""

import os
import pickle
import pkgutil
import signal
import sys
import threading

from inkstand.daemon.child_config import ChildConfig
from inkstand.daemon.journal import start_logging

STOP = b"."


def _heed_supervisor(child: ChildConfig) -> None:
    """The request to stop is no signal, because a SANE backend can reset the handlers."""
    while os.read(sys.stdin.fileno(), 1):
        child.stopping.set()
    os.kill(os.getpid(), signal.SIGTERM)


def main() -> None:
    entry, log_level, *given = pickle.load(sys.stdin.buffer)
    start_logging(log_level)
    child = ChildConfig(*given)
    threading.Thread(target=_heed_supervisor, args=[child], daemon=True).start()
    pkgutil.resolve_name(entry)(child)


if __name__ == "__main__":
    main()
