"""One reader per file format. A file's content decides which, never its name."""

from collections.abc import Iterator
from pathlib import Path

from drivers.errors import UnreadableFileError
from drivers.formats.images import IMAGE_SIGNATURES, read_image
from drivers.formats.inkml import looks_like_xml, read_inkml
from drivers.limits import MAX_FILE_BYTES, require_within
from drivers.page import Page
from drivers.rasteriser import rasterise


def read_pages(data: bytes) -> Iterator[Page]:
    """Yield a file's pages one at a time, or raise `UnreadableFileError`."""
    if data.startswith(IMAGE_SIGNATURES):
        yield from read_image(data)
    elif looks_like_xml(data):
        yield rasterise(read_inkml(data))
    elif not data:
        raise UnreadableFileError("The file is empty. Export or copy it again.")
    else:
        raise UnreadableFileError("This is not a PNG, JPEG, TIFF or InkML file. Export it as one of those.")


def read_file(path: Path) -> Iterator[Page]:
    try:
        require_within(path.stat().st_size, MAX_FILE_BYTES, "bytes in a file")
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableFileError(f"The file cannot be opened: {error.strerror}.") from error
    return read_pages(data)
