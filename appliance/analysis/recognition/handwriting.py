"""Which of a page's marks are handwriting. The rest are set aside, with the reason."""

from dataclasses import replace

import numpy as np

from inkstand.analysis.corrections import UNCORRECTED, Corrections
from inkstand.analysis.preprocess.background import FAINTEST_INK, Paper, cleaned, within_regions
from inkstand.analysis.preprocess.binarise import find_ink, together
from inkstand.analysis.recognition.faint_writing import find_faint_writing
from inkstand.analysis.recognition.line_network import FEWEST_FRAMES
from inkstand.analysis.recognition.machine_print import without_print
from inkstand.analysis.recognition.orientation import read_upright
from inkstand.analysis.recognition.writing import CLEARLY, Writing, read_ink, reason_to_set_aside
from inkstand.analysis.results import SetAside
from inkstand.drivers.page import Page


def find_handwriting(page: Page, corrections: Corrections = UNCORRECTED) -> tuple[Paper, Writing]:
    paper = within_regions(cleaned(page), corrections)
    given_degrees, vouched_for = corrections.turn_degrees, bool(corrections.included)
    writing = read_upright(find_ink(paper), given_degrees)
    if paper.may_hold_print and not vouched_for:
        writing = without_print(writing, given_degrees)
    if paper.scanned:
        faint, show_through = find_faint_writing(paper, writing, given_degrees)
        set_aside = (*writing.set_aside, *show_through)
        if faint:
            inks = [writing.ink, faint] if writing.ink else [faint]
            del writing  # its readings would double the memory
            writing = read_ink(together(inks, paper), faint.turn_degrees)
        writing = replace(writing, set_aside=set_aside)
    return paper, writing if vouched_for else _without_other_marks(writing, paper)


def _without_other_marks(writing: Writing, paper: Paper) -> Writing:
    reasons = {reading: reason_to_set_aside(reading) for reading in writing.readings}
    upright = [reading for reading, reason in reasons.items() if not reason]
    if 2 * sum(reading.frames for reading in upright) < writing.frames:
        if _may_be_another_script(writing, paper):
            return writing
        # Among marks that are mostly not writing, the odd line reads as upright by chance.
        for reading in upright:
            if not reading.is_legible():
                reasons[reading] = "unreadable"
    kept = [reading for reading, reason in reasons.items() if not reason]
    others = [SetAside(reading.strip.line.box, reason) for reading, reason in reasons.items() if reason]
    return Writing(writing.ink, kept, (*writing.set_aside, *others))


def _may_be_another_script(writing: Writing, paper: Paper) -> bool:
    """Many dark marks that cannot be read are measured if they are all there is, and not called a blank page."""
    ink = writing.ink
    if not ink or writing.set_aside or writing.frames < FEWEST_FRAMES:
        return False
    dark = np.median(paper.grey[ink.ys, ink.xs]) < paper.white - 2 * FAINTEST_INK
    return bool(dark) and writing.share("mirrored", "flipped") < CLEARLY
