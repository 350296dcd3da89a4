"""A throwaway appliance for the demo."""

import json
from pathlib import Path

from inkstand.casework.storage.store import Store, create_store
from inkstand.cores import load_models
from inkstand.demo.hands import HANDS, write
from inkstand.demo.samples import TEXTS, as_image, as_inkml, as_png
from inkstand.demo.worked_case import work_a_case


def lay_out_demo(folder: Path) -> tuple[Path, str]:
    """Works a case, leaves two files in the inbox, and lays a page on SANE's file-reading scanner.

    Returns the settings file, and the secret of the link that signs a visitor in.
    """
    (inbox := folder / "inbox").mkdir()
    (inbox / "synthetic-paper.png").write_bytes(as_png(write(TEXTS[0], HANDS["round-cursive"], 10)))
    (inbox / "synthetic-tablet.inkml").write_bytes(as_inkml(write(TEXTS[1], HANDS["small-print"], 11)))
    as_image(write(TEXTS[1], HANDS["slanted-cursive"], 12)).save(on_the_glass := folder / "synthetic.pgm")
    (settings := folder / "inkstand.toml").write_text(
        'store.folder = "data"\ninbox.folder = "inbox"\ninbox.settle_s = 0.5\nlab.idle_minutes = 720\n'
        f'scanner.backends = ["pnm"]\nscanner.options.filename = {json.dumps(str(on_the_glass), ensure_ascii=False)}\n',
        encoding="utf-8",
    )
    load_models()
    create_store(folder / "data")
    with Store(folder / "data") as store:
        return settings, work_a_case(store)
