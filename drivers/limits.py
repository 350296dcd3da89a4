"""Input limits, set above real use: A3 at 600 dpi is 70 million pixels."""

from drivers.errors import UnreadableFileError

MAX_FILE_BYTES = 1000 * 1000 * 1000
MAX_PAGE_PIXELS = 85_000_000
MAX_PAGES = 500
MAX_INK_BYTES = 50 * 1000 * 1000
MAX_INK_POINTS = 2_000_000
MAX_INK_NESTING = 64


def require_within(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UnreadableFileError(f"The limit is {limit:,} {what}, and this has more. Split or reduce it.")
