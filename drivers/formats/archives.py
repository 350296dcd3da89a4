"""gzip and ZIP, within a limit on what they unpack to."""

import gzip
import struct
import zipfile
import zlib
from typing import BinaryIO

from inkstand.drivers.errors import UnreadableFileError, damaged_if
from inkstand.drivers.limits import MAX_ARCHIVE_ENTRIES, MAX_INK_BYTES, require_within
from inkstand.drivers.tails import tail_of

UNPACKED = "bytes in a pen file, once it is decompressed"
# zipfile raises RuntimeError for a password, and NotImplementedError for an unknown feature.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)
END_RECORD, LONGEST_END = b"PK\5\6", 22 + 0xFFFF
BYTES_PER_ENTRY = 500


def gunzipped(file: BinaryIO) -> bytes:
    with damaged_if("compressed file", OSError, EOFError, zlib.error), gzip.open(file) as unpacked:
        data = unpacked.read(MAX_INK_BYTES + 1)
    require_within(len(data), MAX_INK_BYTES, UNPACKED)
    return data


class Archive:
    def __init__(self, file: BinaryIO) -> None:
        with damaged_if("ZIP archive", *ZIP_ERRORS):
            # zipfile would read the whole directory first, however long.
            entries, directory_bytes = struct.unpack_from("<6xHI", tail_of(file, LONGEST_END).rpartition(END_RECORD)[2])
            require_within(max(entries, directory_bytes / BYTES_PER_ENTRY), MAX_ARCHIVE_ENTRIES, "files in an archive")
            self._zip = zipfile.ZipFile(file)
        self.names, self._unpacked = frozenset(self._zip.namelist()), 0

    def read(self, name: str) -> bytes:
        if name not in self.names:
            raise UnreadableFileError(f"The archive lacks its part {name[:80]!r}. Export it again.")
        entry = self._zip.getinfo(name)
        self._unpacked += entry.file_size
        require_within(self._unpacked, MAX_INK_BYTES, UNPACKED)
        # Only with these does zipfile stop at the size that it is asked for.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableFileError("The archive has an unusual compression. Use the file as its app exported it.")
        with damaged_if("ZIP archive", *ZIP_ERRORS), self._zip.open(entry) as part:
            return part.read(entry.file_size + 1)
