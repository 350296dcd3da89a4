"""Sets an open SANE device up for a scan. Each backend has its own names for the same things."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias

from inkstand.drivers.errors import ScannerError

OptionValue: TypeAlias = str | bool | int | float
Source: TypeAlias = Literal["auto", "flatbed", "feeder", "duplex"]

FEEDER = re.compile("adf|feeder|duplex", re.IGNORECASE)
SOURCES: dict[Source, str] = {"flatbed": "flatbed", "feeder": "^(?!.*(back|duplex)).*(adf|feeder)", "duplex": "duplex"}
NAMES: dict[Source, str] = {"flatbed": "flatbed", "feeder": "feeder", "duplex": "two-sided feeder"}
# US Legal. A feeder's own limit can be metres.
LONGEST_SHEET_MM = 356
BUTTONS, PAPER_SENSORS = ("scan", "start", "button_1"), ("page_loaded", "adf_loaded", "doc_in_adf")


def sensor(handle: Any, names: Iterable[str]) -> bool | None:
    """None if the device has none of these. Read by index, since the `scan` method hides the `scan` option."""
    import _sane

    for option in (handle.opt[name] for name in names if name in handle.opt):
        if (
            option.is_active()
            and option.cap & _sane.CAP_SOFT_DETECT
            and option.type in (_sane.TYPE_BOOL, _sane.TYPE_INT)
        ):
            return bool(handle.dev.get_option(option.index))
    return None


def configure(handle: Any, source: Source, resolution_dpi: int, options: Mapping[str, OptionValue]) -> None:
    """The source comes first, since the other options' ranges depend on it."""
    chosen = {name.replace("-", "_"): value for name, value in options.items()}
    if source != "auto":
        chosen = {name: value for name, value in chosen.items() if name not in ("source", "duplex", "adf_mode")}
        if not _use_source(handle, source):
            raise ScannerError(f"This scanner has no {NAMES[source]}. Choose another source.")
    elif "source" not in chosen:
        _use_likeliest_source(handle)
    if "mode" not in chosen and not _choose(handle, "mode", "^color$"):
        _choose(handle, "mode", "color(?!.*(lineart|halftone))")
    if "compression" not in chosen:
        _choose(handle, "compression", "none")
    for name, value in chosen.items():
        if name not in handle.opt:  # python-sane would accept it silently
            raise ScannerError(f"The scanner has no option {name!r}. Correct [scanner.options] in the settings.")
        try:
            setattr(handle, name, value)
        except (AttributeError, TypeError, ValueError) as error:
            raise ScannerError(f"The scanner's option {name!r} cannot be {value!r} ({error}).") from error
    if "resolution" not in chosen and _settable(handle, "resolution"):
        handle.resolution = resolution_dpi
    # A default area, or a feeder's default paper of US Letter, would cut off the foot of an A4 page.
    for edge in ("page_width", "page_height", "br_x", "br_y"):
        if edge not in chosen and _settable(handle, edge) and isinstance(limits := handle[edge].constraint, tuple):
            setattr(handle, edge, min(limits[1], LONGEST_SHEET_MM) if edge == "page_height" else limits[1])


def _use_likeliest_source(handle: Any) -> None:
    """From a feeder both sides are taken, so that writing on the back is not lost."""
    loaded = sensor(handle, PAPER_SENSORS)
    if loaded is False and _use_source(handle, "flatbed"):
        return
    if (loaded or _feeds(handle)) and not _use_source(handle, "duplex"):
        _use_source(handle, "feeder")


def _use_source(handle: Any, source: Source) -> bool:
    if _choose(handle, "source", SOURCES[source]) and source != "feeder":
        return True
    if source == "flatbed":
        return not _feeds(handle)
    if not (_choose(handle, "source", SOURCES["feeder"]) or _feeds(handle)):
        return False
    if _settable(handle, "duplex"):
        handle.duplex = source == "duplex"
        return True
    return _choose(handle, "adf_mode", "duplex" if source == "duplex" else "simplex") or source == "feeder"


def _feeds(handle: Any) -> bool:
    return is_fed(settings_in_use(handle))


def is_fed(settings: Mapping[str, OptionValue]) -> bool:
    return bool(FEEDER.search(str(settings["source"]))) if "source" in settings else "duplex" in settings


def is_two_sided(settings: Mapping[str, OptionValue]) -> bool:
    said = f"{settings.get('source')} {settings.get('adf-mode')}".lower()
    return is_fed(settings) and ("duplex" in said or bool(settings.get("duplex")))


def _settable(handle: Any, name: str) -> bool:
    return name in handle.opt and handle[name].is_active() and handle[name].is_settable()


def _choose(handle: Any, name: str, pattern: str) -> bool:
    choices = handle[name].constraint if _settable(handle, name) else None
    for choice in choices if isinstance(choices, list) else ():
        if re.search(pattern, str(choice), re.IGNORECASE):
            setattr(handle, name, choice)
            return True
    return False


def settings_in_use(handle: Any) -> dict[str, OptionValue]:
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
