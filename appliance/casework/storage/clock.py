"""Times as the store keeps them."""

from datetime import UTC, datetime, timedelta


def now(later: timedelta = timedelta()) -> str:
    return (datetime.now(UTC) + later).isoformat(timespec="seconds")
