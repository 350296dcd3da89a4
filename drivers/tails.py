"""The end of a file, which shows whether all of it has arrived."""

import os
from typing import BinaryIO


def tail_of(file: BinaryIO, most_bytes: int) -> bytes:
    file.seek(max(file.seek(0, os.SEEK_END) - most_bytes, 0))
    return file.read(most_bytes)
