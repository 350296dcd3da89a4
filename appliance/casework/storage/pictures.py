"""The pictures of a page that the browser shows. They are made from the original and can be made again."""

import cv2
import msgspec
import numpy as np

from inkstand.analysis.results import Analysis
from inkstand.casework.storage.files import pen_path, picture_path, write_whole
from inkstand.casework.storage.store import Store, StoreError
from inkstand.drivers.page import Page

THUMBNAIL_PX = 480


def save_pictures(store: Store, sha256: str, number: int, page: Page) -> None:
    """`full` is lossless: exactly the pixels that were measured."""
    height, width = page.grey.shape
    zoom = min(1, THUMBNAIL_PX / width, 4 * THUMBNAIL_PX / height)
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    for kind, pixels in (("full", page.grey), ("thumbnail", cv2.resize(page.grey, size, interpolation=cv2.INTER_AREA))):
        write_whole(store, picture_path(store, sha256, number, kind), cv2.imencode(".png", pixels)[1].tobytes())
    if page.pen:  # for replay; what is not recorded becomes null
        write_whole(
            store, pen_path(store, sha256, number), msgspec.json.encode([p.round(3).tolist() for p in page.pen])
        )


def load_page(store: Store, sha256: str, number: int, analysis: Analysis) -> Page:
    grey = cv2.imread(str(picture_path(store, sha256, number, "full")), cv2.IMREAD_GRAYSCALE)
    if grey is None:
        raise StoreError("The picture of this page is missing. Make any correction to have it made again.")
    return Page(np.asarray(grey), analysis.px_per_mm, analysis.medium)
