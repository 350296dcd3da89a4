"""Files that come through the page or the API."""

import os
from functools import partial

from flask import abort, request

from appliance.casework import intake, jobs, placing
from appliance.casework.cases import Exhibit
from appliance.casework.documents import Document
from appliance.casework.files import require_room
from appliance.casework.store import as_text
from appliance.casework.texts import LONGEST_NAME
from appliance.web.context import document_or_404, store, user
from drivers.folder import CHUNK_BYTES

MOST_UPLOAD_BYTES = 1_000_000_000


def take_uploads(exhibit: Exhibit | None) -> list[Document]:
    jobs.expect(store())
    if not (files := [file for file in request.files.getlist("file") if file.filename]):
        abort(400, "Choose one or more files.")
    require_room(store(), sum(file.stream.seek(0, os.SEEK_END) for file in files))
    taken, who = [], user().name
    case, exhibit_id = (exhibit.case, exhibit.id) if exhibit else (None, None)
    for file in files:
        file.stream.seek(0)
        chunks = iter(partial(file.stream.read, CHUNK_BYTES), b"")
        arrival = intake.Arrival("upload", as_text(file.filename or "")[-LONGEST_NAME:], who=who)
        taken.append(placing.receive(store(), chunks, arrival, case, exhibit_id, who))
    return [document_or_404(document_id) for document_id in taken]
