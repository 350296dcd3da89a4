"""What every view needs."""

from flask import abort, current_app, g

from appliance.casework import documents
from appliance.casework.store import Store

WHO = "a user at this box"


def store() -> Store:
    """This request's own connection."""
    if "store" not in g:
        g.store = Store(current_app.config["DATA_FOLDER"])
    opened: Store = g.store
    return opened


def close_store(_: BaseException | None) -> None:
    if opened := g.pop("store", None):
        opened.close()


def document_or_404(document_id: int) -> documents.Document:
    return documents.get(store(), document_id) or abort(404, "There is no such document.")
