"""What the daemon tells systemd: its log, and that it is ready and alive. Without systemd, only the log is written."""

import logging
import os
import socket
import time
from contextlib import suppress

# sd-daemon(3): a line that starts with <N> has that priority.
PRIORITIES = {logging.INFO: 6, logging.WARNING: 4, logging.ERROR: 3}


class _Lines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        priority = f"<{PRIORITIES.get(record.levelno, 2)}>" if _stderr_is_the_journal() else ""
        return "\n".join(priority + line for line in super().format(record).splitlines())


def _stderr_is_the_journal() -> bool:
    """A desktop's terminal inherits the variable too."""
    return os.environ.get("JOURNAL_STREAM") == f"{(stream := os.fstat(2)).st_dev}:{stream.st_ino}"


def start_logging(level: int) -> None:
    (handler := logging.StreamHandler()).setFormatter(_Lines())
    logging.basicConfig(level=level, handlers=[handler])


class Notifier:
    """sd_notify(3). It takes the variables away from the children, or gunicorn would announce readiness too soon."""

    def __init__(self) -> None:
        address = os.environ.pop("NOTIFY_SOCKET", "")
        self._address = f"\0{address[1:]}" if address.startswith("@") else address
        self._pat_every_s, self._patted_s = int(os.environ.pop("WATCHDOG_USEC", 0)) / 1e6 / 4, 0.0

    def send(self, message: str) -> bool:
        """False if systemd's queue was full."""
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
                try:
                    line.sendto(message.encode(), socket.MSG_DONTWAIT, self._address)
                except BlockingIOError:
                    return False
        return True

    def pat_watchdog(self) -> None:
        if self._pat_every_s and time.monotonic() - self._patted_s >= self._pat_every_s:
            self._patted_s = time.monotonic()
            self.send("WATCHDOG=1")
