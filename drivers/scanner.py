"""A scanner, through python-sane. A lost device can hang or crash libsane, so call this in a child process."""

import io
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any

from inkstand.drivers.errors import ScannerError
from inkstand.drivers.scanner_options import (
    BUTTONS,
    PAPER_SENSORS,
    OptionValue,
    Source,
    configure,
    is_fed,
    is_two_sided,
    sensor,
    settings_in_use,
)

# python-sane's errors carry only these strings, from sane_strstatus().
FEEDER_EMPTY, BUSY = "Document feeder out of documents", "Device busy"
REMEDIES = {
    FEEDER_EMPTY: "Put the pages in the feeder and scan again.",
    BUSY: "Wait for the scanner to finish and scan again.",
    "Document feeder jammed": "Clear the jam and scan the remaining pages.",
    "Scanner cover is open": "Close the cover and scan again.",
    "Error during device I/O": "Check that the scanner is on and plugged in, and scan again.",
    "Access to resource has been denied": "Add the appliance's user to the `scanner` group.",
}
NOT_FOUND = "was found. Check that it is on and plugged in."
BUSY_TRIES, BUSY_PAUSE_S = 4, 0.5
# It changes each time that the scanner is switched on or plugged in.
USB_ADDRESS = re.compile(r"(?<=libusb):\d+:\d+$")


@dataclass(frozen=True)
class Device:
    name: str
    description: str

    def __str__(self) -> str:
        return f"{self.description} ({self.name})"


@dataclass(frozen=True)
class Scan:
    """`place` is the sheet's number, and its side if both are scanned."""

    png: bytes
    place: str
    settings: dict[str, OptionValue]

    @property
    def more_sheets_may_follow(self) -> bool:
        """Whether this ends a sheet from a feeder."""
        return is_fed(self.settings) and not self.place.endswith("front")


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
    """The first scanner whose SANE name starts with `wanted`, at that USB address or else at any."""
    with _sane() as sane:
        return _find(sane, wanted)


def _find(sane: Any, wanted: str) -> Device:
    devices = [Device(name, f"{vendor} {model}") for name, vendor, model, _ in sane.get_devices(localOnly=not wanted)]
    for start in (wanted, USB_ADDRESS.sub("", wanted)):
        if found := next((device for device in devices if device.name.startswith(start)), None):
            return found
    raise ScannerError(f"No scanner named {wanted!r} {NOT_FOUND}" if wanted else f"No scanner {NOT_FOUND}")


@contextmanager
def open_scanner(wanted: str) -> Iterator["Scanner"]:
    with _sane() as sane:
        device = _find(sane, wanted)
        with _patiently(lambda: sane.open(device.name)) as handle:
            try:
                yield Scanner(device, handle)
            finally:
                handle.cancel()


def _patiently(action: Callable[[], Any]) -> Any:
    """A scanner is busy for a moment while its lamp warms or its head returns."""
    import _sane

    for _ in range(BUSY_TRIES):
        try:
            return action()
        except _sane.error as error:
            if str(error) != BUSY:
                raise
        time.sleep(BUSY_PAUSE_S)
    return action()


@dataclass(frozen=True)
class Scanner:
    device: Device
    _handle: Any

    def button_pressed(self) -> bool | None:
        return sensor(self._handle, BUTTONS)

    def paper_loaded(self) -> bool | None:
        return sensor(self._handle, PAPER_SENSORS)

    def pages(self, source: Source, resolution_dpi: int, options: Mapping[str, OptionValue]) -> Iterator[Scan]:
        """One page from a flatbed, or each page in a feeder."""
        import _sane

        configure(self._handle, source, resolution_dpi, options)
        settings = settings_in_use(self._handle)
        for index in count() if is_fed(settings) else range(1):
            try:
                _patiently(self._handle.start)
                png = _read_png(self._handle, settings)
            except _sane.error as error:
                if index and str(error) == FEEDER_EMPTY:
                    break
                raise
            two_sided = f"{index // 2 + 1}-{('front', 'back')[index % 2]}"
            yield Scan(png, two_sided if is_two_sided(settings) else str(index + 1), settings)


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
