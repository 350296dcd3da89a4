"""Refusals. Each message names the cause and, where there is one, the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager


class RefusalError(Exception):
    """An expected failure whose message is fit to show to a technician or examiner."""


class UnreadableFileError(RefusalError):
    pass


class OptionError(RefusalError):
    """An option's value cannot be used, whatever the file."""


class ScannerError(RefusalError):
    pass


@contextmanager
def damaged_if(what: str, *errors: type[Exception]) -> Iterator[None]:
    """Turns a parser's errors into a refusal."""
    try:
        yield
    except errors as error:
        cause = f" ({str(error)[:120]})" if str(error) else ""
        raise UnreadableFileError(f"The {what} is damaged or incomplete{cause}. Export or copy it again.") from error
