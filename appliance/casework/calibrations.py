"""A lab's calibration files."""

import re
from dataclasses import replace
from pathlib import Path

import msgspec

from inkstand.analysis.evidence.calibration import Calibration
from inkstand.drivers.errors import RefusalError
from inkstand.models import model_version

MOST_BYTES = 1_000_000


class CalibrationError(RefusalError):
    pass


def read_calibration(path: Path) -> Calibration:
    try:
        with path.open("rb") as file:
            calibration = msgspec.json.decode(file.read(MOST_BYTES), type=Calibration)
    except OSError as error:
        raise CalibrationError(f"The calibration {path} cannot be read: {error.strerror}.") from error
    except msgspec.DecodeError as error:
        raise CalibrationError(f"{path} is not a calibration as `inkstand calibrate` writes it: {error}.") from error
    if calibration.model_version != model_version():
        raise CalibrationError(f"The calibration {path} was fitted for other models. Run `inkstand calibrate` again.")
    return calibration


def save_next_version(calibration: Calibration, folder: Path) -> Path:
    """Earlier versions stay, since results name them."""
    pattern = rf"{re.escape(calibration.name)}-v(\d+)\.json"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        versions = [int(found[1]) for path in folder.iterdir() if (found := re.fullmatch(pattern, path.name))]
        calibration = replace(calibration, version=max(versions, default=0) + 1)
        with (path := folder / f"{calibration.name}-v{calibration.version}.json").open("xb") as file:
            file.write(msgspec.json.encode(calibration))
    except OSError as error:
        raise CalibrationError(f"The calibration cannot be written to {folder}: {error.strerror}.") from error
    return path
