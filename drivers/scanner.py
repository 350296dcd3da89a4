"""A scanner, through python-sane. A lost device can hang or crash libsane, so call this in a child process."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

from drivers.errors import ScannerError

OptionValue: TypeAlias = str | bool | int | float

FEEDER = re.compile("adf|feeder|duplex", re.IGNORECASE)
# python-sane's errors carry only these strings, from sane_strstatus().
FEEDER_EMPTY = "Document feeder out of documents"
REMEDIES = {
    FEEDER_EMPTY: "Put the pages in the feeder and scan again.",
    "Document feeder jammed": "Clear the jam and scan the remaining pages.",
    "Scanner cover is open": "Close the cover and scan again.",
    "Device busy": "Wait for the scanner to finish and scan again.",
    "Access to resource has been denied": "Add the appliance's user to the `scanner` group.",
}


@dataclass(frozen=True)
class Device:
    name: str
    description: str

    def __str__(self) -> str:
        return f"{self.description} ({self.name})"


@dataclass(frozen=True)
class Scan:
    png: bytes
    device: Device
    settings: dict[str, OptionValue]


@contextmanager
def _sane() -> Iterator[Any]:
    """Started afresh for each use, because SANE finds a replugged device only at start-up."""
    try:
        import _sane
        import sane
    except ImportError as error:
        raise ScannerError("Scanner support is not installed: it needs libsane and the `scanner` extra.") from error
    try:
        sane.init()
        yield sane
    except (_sane.error, RuntimeError) as error:
        remedy = REMEDIES.get(str(error), "Check the scanner, its cable and its settings, and scan again.")
        raise ScannerError(f"{error}. {remedy}") from error
    finally:
        sane.exit()


def find_device(wanted: str) -> Device:
    """The first scanner whose SANE name starts with `wanted`."""
    with _sane() as sane:
        return _find(sane, wanted)


def _find(sane: Any, wanted: str) -> Device:
    for name, vendor, model, _ in sane.get_devices(localOnly=not wanted):
        if name.startswith(wanted):
            return Device(name, f"{vendor} {model}")
    raise ScannerError(f"No scanner named {wanted!r} was found." if wanted else "No scanner was found.")


def scan_pages(wanted: str, resolution_dpi: int, options: Mapping[str, OptionValue]) -> Iterator[Scan]:
    """One page from a flatbed, or each page in a feeder."""
    with _sane() as sane:
        device = _find(sane, wanted)
        with sane.open(device.name) as handle:
            _configure(handle, resolution_dpi, options)
            settings = _settings_in_use(handle)
            try:
                handle.start()
                yield Scan(_read_png(handle, settings), device, settings)
                while FEEDER.search(str(settings.get("source"))) and _feed(handle):
                    yield Scan(_read_png(handle, settings), device, settings)
            finally:
                handle.cancel()


def _feed(handle: Any) -> bool:
    import _sane

    try:
        handle.start()
    except _sane.error as error:
        if str(error) == FEEDER_EMPTY:
            return False
        raise
    return True


def _configure(handle: Any, resolution_dpi: int, options: Mapping[str, OptionValue]) -> None:
    chosen = {name.replace("-", "_"): value for name, value in options.items()}

    def open_choice(name: str) -> bool:
        return name not in chosen and name in handle.opt and handle[name].is_active() and handle[name].is_settable()

    if open_choice("mode") and (modes := [mode for mode in handle["mode"].constraint if "color" in mode.lower()]):
        handle.mode = "Color" if "Color" in modes else modes[-1]
    for name, value in chosen.items():
        if name not in handle.opt:  # python-sane would accept it silently
            raise ScannerError(f"The scanner has no option {name!r}. Correct [scanner.options] in the settings.")
        try:
            setattr(handle, name, value)
        except (AttributeError, TypeError, ValueError) as error:
            raise ScannerError(f"The scanner's option {name!r} cannot be {value!r} ({error}).") from error
    if open_choice("resolution"):
        handle.resolution = resolution_dpi
    for edge in ("br_x", "br_y"):  # a default area can be smaller than the page
        if open_choice(edge) and isinstance(handle[edge].constraint, tuple):
            setattr(handle, edge, handle[edge].constraint[1])


def _settings_in_use(handle: Any) -> dict[str, OptionValue]:
    """Read back, because a backend rounds or clamps what it was given."""
    import _sane

    plain = (_sane.TYPE_BOOL, _sane.TYPE_INT, _sane.TYPE_FIXED)
    return {
        option.name: handle.dev.get_option(option.index)
        for option in handle.opt.values()
        if option.name
        and option.is_active()
        and option.is_settable()
        and option.cap & _sane.CAP_SOFT_DETECT
        and (option.type == _sane.TYPE_STRING or (option.type in plain and option.size == _sane.SANE_WORD_SIZE))
    }


def _read_png(handle: Any, settings: Mapping[str, OptionValue]) -> bytes:
    frame, _, (width, height), depth, line_bytes = handle.get_parameters()
    samples = {"gray": 1, "grey": 1, "color": 3}.get(frame, 0)
    # python-sane returns a scrambled image for either of these, with no error.
    if not samples or line_bytes != samples * ((width * depth + 7) // 8):
        raise ScannerError("The scanner sends three-pass colour or padded lines. Choose another mode or width.")
    image = handle.snap(no_cancel=True)
    if image.height < height:
        raise ScannerError(f"The scan stopped after {image.height} of {height} rows. Scan the page again.")
    resolution = settings.get("resolution")
    dpi = settings.get("x-resolution", resolution), settings.get("y-resolution", resolution)
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=1, dpi=dpi if all(dpi) else None)
    return png.getvalue()
