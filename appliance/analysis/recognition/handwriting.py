"""Which of a page's marks are handwriting, and which way up it lies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from inkstand.analysis.geometry import Flags
from inkstand.analysis.layout.lines import find_lines
from inkstand.analysis.layout.normalise import strips_of
from inkstand.analysis.preprocess.background import FAINTEST_INK, Paper
from inkstand.analysis.preprocess.binarise import Ink, find_faint_ink, find_ink, together
from inkstand.analysis.recognition.line_network import FEWEST_FRAMES, Reading, read_lines
from inkstand.analysis.recognition.machine_print import may_be_print, printed_pixels
from inkstand.analysis.results import Content, PictureError, SetAside, SetAsideKind

CLEARLY = 0.6
FEWEST_FRAMES_TO_TURN = 30
# Less print than this has not misled the line finder.
MISLEADING_SHARE = 0.25
# With some print gone, print of another size may be found.
PRINT_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Writing:
    ink: Ink | None = None
    readings: Sequence[Reading] = ()
    set_aside: tuple[SetAside, ...] = ()

    @property
    def size_px(self) -> float:
        return self.ink.size_px if self.ink else 0

    @property
    def turn_degrees(self) -> int:
        return self.ink.turn_degrees if self.ink and self.readings else 0

    @property
    def content(self) -> Content:
        if self.readings:
            return "handwriting"
        kinds = {each.kind for each in self.set_aside}
        if "print" in kinds:
            return "printed"
        return "mirrored" if "mirrored" in kinds else "unreadable" if kinds else "blank"

    @property
    def frames(self) -> int:
        return sum(reading.frames for reading in self.readings)

    def share(self, *poses: str) -> float:
        return sum(reading.chance(*poses) * reading.frames for reading in self.readings) / max(self.frames, 1)


def find_writing(paper: Paper, turn_degrees: int | None = None, vouched_for: bool = False) -> Writing:
    """An examiner can give the turn, or vouch that all the ink is handwriting."""
    writing = _upright(find_ink(paper), turn_degrees)
    if paper.may_hold_print and not vouched_for:
        writing = _without_print(writing, turn_degrees)
    if paper.scanned:
        faint, mirrored = _faint_writing(writing, paper, turn_degrees)
        set_aside = (*writing.set_aside, *mirrored)
        if faint:
            writing = Writing(writing.ink)  # its readings would double the memory
            writing = read_ink(together([writing.ink, faint] if writing.ink else [faint], paper), faint.turn_degrees)
        writing = replace(writing, set_aside=set_aside)
    if vouched_for:
        return writing
    judged = [(reading, _doubt(reading)) for reading in writing.readings]
    kept = [reading for reading, doubt in judged if not doubt]
    if 2 * sum(reading.frames for reading in kept) < writing.frames:
        if _may_be_another_script(writing, paper):
            return writing
        # Among marks that are mostly not writing, the odd line reads as upright by chance.
        judged = [(reading, doubt or (None if reading.is_legible() else "unreadable")) for reading, doubt in judged]
        kept = [reading for reading, doubt in judged if not doubt]
    doubted = [SetAside(reading.strip.line.box, doubt) for reading, doubt in judged if doubt]
    return Writing(writing.ink, kept, (*writing.set_aside, *doubted))


def read_ink(ink: Ink | None, turn_degrees: int = 0) -> Writing:
    if ink is None:
        return Writing()
    lines = find_lines(ink := replace(ink, turn_degrees=turn_degrees))
    return Writing(ink, read_lines(strips_of(lines)) if lines else ())


def _upright(ink: Ink | None, given_degrees: int | None) -> Writing:
    """The page stays as it lies unless another turn clearly reads better."""
    lying = read_ink(ink, given_degrees or 0)
    if given_degrees is not None or max(lying.share("upright"), lying.share("mirrored")) > CLEARLY:
        return lying
    for turn in (180, 90, 270) if lying.share("upside down") > lying.share("not a line") else (90, 270, 180):
        turned = read_ink(ink, turn)
        legible = sum(reading.frames for reading in turned.readings if reading.is_legible())
        if max(turned.share("upright"), turned.share("mirrored")) > CLEARLY and legible >= FEWEST_FRAMES_TO_TURN:
            return turned
        del turned
    return lying


def _without_print(writing: Writing, given_degrees: int | None, rounds: int = PRINT_ROUNDS) -> Writing:
    suspects: Sequence[Reading] = [reading for reading in writing.readings if may_be_print(reading)]
    if not (ink := writing.ink) or not suspects or not rounds:
        return writing
    # Beside large handwriting, several rows of small print are found as one line, so they are read again alone.
    if len(suspects) < len(writing.readings):
        suspects = read_ink(ink.only(_components_of(suspects, ink)), writing.turn_degrees).readings
    printed, set_aside = np.zeros(len(ink.component_sides), bool), writing.set_aside
    for reading, pixels in zip(suspects, printed_pixels(suspects), strict=True):
        if pixels.any():
            printed[reading.strip.line.component[pixels]] = True
            set_aside += (SetAside(reading.strip.line.box_of(pixels), "print"),)
    if not printed.any():
        return writing
    shares = [printed[reading.strip.line.component].mean() for reading in writing.readings]
    if printed[ink.component].mean() > MISLEADING_SHARE or any(0 < share < 0.97 for share in shares):
        rest = _upright(ink.only(~printed), given_degrees)
        return _without_print(replace(rest, set_aside=set_aside), given_degrees, rounds - 1)
    readings = [reading for reading, share in zip(writing.readings, shares, strict=True) if not share]
    return Writing(ink.only(~printed), readings, set_aside)


def _faint_writing(writing: Writing, paper: Paper, given_degrees: int | None) -> tuple[Ink | None, list[SetAside]]:
    """Faint ink counts only where it plainly reads as handwriting; what shows through from the back is mirrored."""
    try:
        faint = _upright(
            find_faint_ink(paper), writing.turn_degrees if writing.share("upright") > CLEARLY else given_degrees
        )
    except PictureError:  # the grain of the paper, or a tint
        return None, []
    lines = [each for each in faint.readings if each.holds_a_letter and not printed_pixels([each])[0].any()]
    mirrored = [SetAside(each.strip.line.box, "mirrored") for each in lines if _doubt(each) == "mirrored"]
    # Among show-through, the odd line reads as upright.
    plain = [each for each in lines if each.chance("upright") > CLEARLY > 2 * faint.share("mirrored")]
    is_written = any(each.is_legible() for each in plain)
    return faint.ink.only(_components_of(plain, faint.ink)) if faint.ink and is_written else None, mirrored


def _components_of(readings: Sequence[Reading], ink: Ink) -> Flags:
    components = np.zeros(len(ink.component_sides), bool)
    for reading in readings:
        components[reading.strip.line.component] = True
    return components


def _doubt(reading: Reading) -> SetAsideKind | None:
    if reading.frames < FEWEST_FRAMES_TO_TURN and reading.holds_a_letter:
        return None
    if reading.frames < FEWEST_FRAMES:
        return "unreadable"
    if reading.chance("upright") > 0.1:
        return None
    return "mirrored" if reading.chance("mirrored", "flipped") > CLEARLY else "unreadable"


def _may_be_another_script(writing: Writing, paper: Paper) -> bool:
    """Many dark marks that cannot be read are measured if they are all there is, and not called a blank page."""
    if not (ink := writing.ink) or writing.set_aside or writing.frames < FEWEST_FRAMES:
        return False
    dark = np.median(paper.grey[ink.ys, ink.xs]) < paper.white - 2 * FAINTEST_INK
    return bool(dark) and writing.share("mirrored", "flipped") < CLEARLY
