"""Times as the store keeps them, and as people are shown them."""

from datetime import UTC, datetime, timedelta


def now(later: timedelta = timedelta()) -> str:
    return (datetime.now(UTC) + later).isoformat(timespec="seconds")


def time_text(stored: str) -> str:
    return f"{stored[:10]} {stored[11:19]} UTC"
