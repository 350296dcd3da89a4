"""A throwaway appliance with synthetic samples. They come in as any file does, and get no special treatment."""

import json
from pathlib import Path

from appliance.demo.hands import HANDS, write
from appliance.demo.samples import TEXTS, as_image, as_inkml, as_png


def lay_out_demo(folder: Path) -> Path:
    """Fills an inbox, lays a page on SANE's file-reading scanner, and returns the settings file."""
    (inbox := folder / "inbox").mkdir()
    for seed, (name, hand) in enumerate(HANDS.items()):
        (inbox / f"synthetic-{name}-paper.png").write_bytes(as_png(write(TEXTS[0], hand, seed)))
        (inbox / f"synthetic-{name}-tablet.inkml").write_bytes(as_inkml(write(TEXTS[1], hand, seed)))
    as_image(write(TEXTS[1], HANDS["slanted-cursive"], len(HANDS))).save(on_the_glass := folder / "synthetic.pgm")
    (settings := folder / "inkstand.toml").write_text(
        'store.folder = "data"\ninbox.folder = "inbox"\ninbox.settle_s = 0.5\nscanner.backends = ["pnm"]\n'
        f"scanner.options.filename = {json.dumps(str(on_the_glass), ensure_ascii=False)}\n",
        encoding="utf-8",
    )
    return settings
