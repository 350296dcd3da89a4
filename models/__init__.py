"""The shipped weights and fitted constants. MODEL_CARD.md describes them; `training/` rebuilds them."""

import functools
import hashlib
import string
from pathlib import Path

FOLDER = Path(__file__).parent
CHARACTER_NETWORK = FOLDER / "characters.tflite"
LINE_NETWORK = FOLDER / "lines.tflite"
STYLE_NETWORK = FOLDER / "style.tflite"
STYLE_MODEL = FOLDER / "style.json"
MEASURE_SPREADS = FOLDER / "spreads.json"
WRITER_NETWORK = FOLDER / "writers.tflite"
WRITER_PROJECTION = FOLDER / "writers.npz"
CALIBRATION = FOLDER / "calibration.json"

# The character network's outputs, in order, followed by one for "not one character".
CHARACTERS = string.digits + string.ascii_uppercase + string.ascii_lowercase
NOT_ONE_CHARACTER = len(CHARACTERS)

# The line network's `symbols`, followed by one for "nothing new here". `?` stands for every other sign.
SYMBOLS = CHARACTERS + " .,-'?"
BLANK = len(SYMBOLS)
# Its `kinds` are these poses, followed by one for machine print.
POSES = ("upright", "upside down", "mirrored", "flipped", "not a line")
COLUMNS_PER_FRAME = 4

# The writer network is this many small ones side by side, each kept from a different share of the writers.
WRITER_MEMBERS = 3
WRITER_CELL = 8


@functools.cache
def model_version() -> str:
    """Changes whenever any shipped model does. A calibration has a version of its own, and names this one."""
    files = (
        CHARACTER_NETWORK,
        LINE_NETWORK,
        STYLE_NETWORK,
        STYLE_MODEL,
        MEASURE_SPREADS,
        WRITER_NETWORK,
        WRITER_PROJECTION,
    )
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
