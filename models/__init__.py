"""The shipped weights and fitted constants. MODEL_CARD.md describes them; `training/` rebuilds them."""

import functools
import hashlib
import string
from pathlib import Path

FOLDER = Path(__file__).parent
CHARACTER_NETWORK = FOLDER / "characters.tflite"
STYLE_DISTRIBUTIONS = FOLDER / "style.json"

# The network's outputs, in order, followed by one for "not one character".
CHARACTERS = string.digits + string.ascii_uppercase + string.ascii_lowercase
NOT_ONE_CHARACTER = len(CHARACTERS)


@functools.cache
def model_version() -> str:
    """Changes whenever any shipped model does."""
    return hashlib.sha256(CHARACTER_NETWORK.read_bytes() + STYLE_DISTRIBUTIONS.read_bytes()).hexdigest()[:12]
