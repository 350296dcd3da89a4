"""The pictures of a page that are shown and printed. One that fails its check is made again from the original."""

import threading
from itertools import islice
from typing import Literal, TypeAlias

import cv2
import msgspec
import numpy as np

from inkstand.analysis.results import Analysis
from inkstand.casework.storage.errors import StoreError
from inkstand.casework.storage.files import open_original, picture_path, read_picture, write_picture
from inkstand.casework.storage.store import Store
from inkstand.drivers.page import Page
from inkstand.pages import read_pages

Kind: TypeAlias = Literal["full", "thumbnail", "pen"]

THUMBNAIL_PX = 480
# A view can ask for dozens at once, and each may take much memory.
_one_at_a_time = threading.Lock()


def save_pictures(store: Store, sha256: str, number: int, page: Page) -> None:
    """`full` is lossless: exactly the pixels that were measured. `pen` is for replay."""
    height, width = page.grey.shape
    zoom = min(1, THUMBNAIL_PX / width, 4 * THUMBNAIL_PX / height)
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    for kind, pixels in (("full", page.grey), ("thumbnail", cv2.resize(page.grey, size, interpolation=cv2.INTER_AREA))):
        write_picture(store, picture_path(store, sha256, number, kind), cv2.imencode(".png", pixels)[1].tobytes())
    if page.pen:  # what is not recorded becomes null
        strokes = msgspec.json.encode([path.round(3).tolist() for path in page.pen])
        write_picture(store, picture_path(store, sha256, number, "pen"), strokes)


def picture(store: Store, sha256: str, number: int, kind: Kind) -> bytes:
    if data := read_picture(path := picture_path(store, sha256, number, kind)):
        return data
    with _one_at_a_time, open_original(store, sha256) as original:
        for page in islice(read_pages(original), number - 1, number):
            save_pictures(store, sha256, number, page)
    if not (data := read_picture(path)):
        raise StoreError("The original has no such page, or no pen strokes.")
    return data


def load_page(store: Store, sha256: str, number: int, analysis: Analysis) -> Page:
    grey = cv2.imdecode(np.frombuffer(picture(store, sha256, number, "full"), np.uint8), cv2.IMREAD_GRAYSCALE)
    return Page(np.asarray(grey), analysis.px_per_mm, analysis.medium)
