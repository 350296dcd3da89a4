"""Chooses the SANE backends. The system's own list includes several that search the network."""

import os
from collections.abc import Sequence
from pathlib import Path

USB_BACKENDS = (
    *("avision", "canon_dr", "canon_lide70", "epjitsu", "epson2", "epsonds", "fujitsu", "genesys", "gt68xx"),
    *("hp3900", "hp5590", "kodak", "kvs1025", "kvs20xx", "kvs40xx", "pixma", "plustek", "snapscan"),
)
# These drive USB scanners but, as the system configures them, broadcast for network ones too.
WITHOUT_NETWORK = {"epson2": "usb\n", "epsonds": "usb\n", "pixma": "networking=no\n"}


def use_backends(backends: Sequence[str], folder: Path) -> None:
    """Points this process's SANE at a list of its own, unless SANE_CONFIG_DIR already names one."""
    if os.environ.get("SANE_CONFIG_DIR"):
        return
    # SANE reads the first `dll.d` on its path; an empty one hides the system's.
    (folder / "dll.d").mkdir(parents=True, exist_ok=True)
    (folder / "dll.conf").write_text("".join(f"{backend}\n" for backend in backends))
    for backend, text in WITHOUT_NETWORK.items():
        (folder / f"{backend}.conf").write_text(text)
    # The closing colon lets each backend find its table of USB ids in the system's folder.
    os.environ["SANE_CONFIG_DIR"] = f"{folder}:"
