"""Accuracy of the character network, choosing within each group of classes."""

import string

import numpy as np
from numpy.typing import NDArray

from inkstand.models import CHARACTERS

GROUPS = {
    "digits": string.digits,
    "capitals": string.ascii_uppercase,
    "lower case": string.ascii_lowercase,
    "36-way": string.digits + string.ascii_uppercase,
    "62-way": CHARACTERS,
}


def accuracy_pct(logits: NDArray[np.float32], classes: NDArray[np.int64]) -> dict[str, float]:
    figures = {}
    for name, characters in GROUPS.items():
        group = np.array([CHARACTERS.index(character) for character in characters])
        asked = np.isin(classes, group)
        figures[name] = round(100 * float(np.mean(group[logits[asked][:, group].argmax(1)] == classes[asked])), 2)
    return figures
