"""Results in words, the same on the command line and on the page."""

from inkstand.analysis.results import Analysis, Content

NO_HANDWRITING: dict[Content, str] = {
    "blank": "No handwriting was found: the page is blank.",
    "printed": "No handwriting was found: the page holds machine print alone.",
    "mirrored": "No handwriting was found: the writing is mirrored, as when it shows through from the back.",
    "unreadable": "No handwriting was found: the few marks on the page do not read as writing.",
}
RATIO_MEANS = (
    "The ratio says how many times more probable the score is if one writer wrote both than if two did. "
    "It is not the probability of either."
)
TURNS = {90: "lies on its right side", 180: "is upside down", 270: "lies on its left side"}
SET_ASIDE = {
    "print": "machine print",
    "mirrored": "mirrored writing",
    "unreadable": "marks that do not read as upright writing",
    "excluded": "regions that the examiner excluded",
}


def measure_title(name: str) -> str:
    """`height_of_A` as "Height of A"."""
    return name[0].upper() + name[1:].replace("_", " ", 2)


def remarks(analysis: Analysis) -> list[str]:
    """What a reader should know before the numbers."""
    if not analysis.lines:
        return [NO_HANDWRITING.get(analysis.content, "No handwriting was found.")]
    said = ["The writing is in block capitals."] if analysis.style.block_capitals else []
    if analysis.style.overruled:
        said.append(f"The examiner set the flag; the machine's was {analysis.style.overruled}.")
    if analysis.included:
        said.append("Only the regions that the examiner included were measured.")
    if analysis.axes:
        said.append(f"The device's axes ran {analysis.axes}, so the ink was set upright.")
    if analysis.turn_degrees:
        said.append(f"The page {TURNS[analysis.turn_degrees]}, and was measured upright.")
    if abs(skew := analysis.skew_degrees) >= 1:
        said.append(f"The lines {'fall' if skew > 0 else 'rise'} by {abs(skew):.1f} degrees, and were measured level.")
    if kinds := [words for kind, words in SET_ASIDE.items() if any(each.kind == kind for each in analysis.set_aside)]:
        said.append(f"Set aside and not measured: {', '.join(kinds)}.")
    return said


def ratio_text(log10_lr: float) -> str:
    """To two figures, which is more than the calibration can tell apart."""
    size = float(f"{10 ** abs(log10_lr):.2g}")
    return f"{'1/' if log10_lr < 0 and size > 1 else ''}{size:,.{int(size < 10)}f}"
