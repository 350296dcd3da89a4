"""Finds the quarter turn at which a page's ink reads."""

from inkstand.analysis.preprocess.binarise import Ink
from inkstand.analysis.recognition.writing import CLEARLY, FEWEST_FRAMES_TO_TURN, Writing, read_ink


def read_upright(ink: Ink | None, given_degrees: int | None) -> Writing:
    """The page stays as it lies unless another turn clearly reads better."""
    lying = read_ink(ink, given_degrees or 0)
    if given_degrees is not None or _is_right_way_up(lying):
        return lying
    seems_upside_down = lying.share("upside down") > lying.share("not a line")
    for turn in (180, 90, 270) if seems_upside_down else (90, 270, 180):
        turned = read_ink(ink, turn)
        legible_frames = sum(reading.frames for reading in turned.readings if reading.is_legible())
        if _is_right_way_up(turned) and legible_frames >= FEWEST_FRAMES_TO_TURN:
            return turned
        del turned  # before the next reading is made, to spare memory
    return lying


def _is_right_way_up(writing: Writing) -> bool:
    return max(writing.share("upright"), writing.share("mirrored")) > CLEARLY
