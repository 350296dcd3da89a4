"""Files that come through the page or the API."""

import os
from collections.abc import Iterator
from functools import partial

from flask import abort, request

from inkstand.casework.cases import Exhibit
from inkstand.casework.documents import Document
from inkstand.casework.intake import arrivals, filing
from inkstand.casework.queue import jobs
from inkstand.casework.storage.files import require_room
from inkstand.casework.storage.store import as_text
from inkstand.casework.storage.typed_text import LONGEST_NAME
from inkstand.drivers.folder import CHUNK_BYTES
from inkstand.web.context import document_or_404, store, user

MOST_UPLOAD_BYTES = 1_000_000_000


def uploads() -> Iterator[tuple[Iterator[bytes], arrivals.Arrival]]:
    jobs.expect(store())
    if not (files := [file for file in request.files.getlist("file") if file.filename]):
        abort(400, "Choose one or more files.")
    require_room(store(), sum(file.stream.seek(0, os.SEEK_END) for file in files))
    for file in files:
        file.stream.seek(0)
        chunks = iter(partial(file.stream.read, CHUNK_BYTES), b"")
        yield chunks, arrivals.Arrival("upload", as_text(file.filename or "")[-LONGEST_NAME:], who=user().name)


def take_uploads(exhibit: Exhibit | None) -> list[Document]:
    case, exhibit_id = (exhibit.case, exhibit.id) if exhibit else (None, None)
    taken = [filing.receive(store(), chunks, arrival, case, exhibit_id, user().name) for chunks, arrival in uploads()]
    return [document_or_404(document_id) for document_id in taken]
