"""The one pipeline: the command line, the daemon and training all call `analyse`."""

from dataclasses import dataclass
from statistics import median

from appliance.analysis.characters import read_pieces
from appliance.analysis.ink import find_ink
from appliance.analysis.lines import find_lines
from appliance.analysis.measures import samples_px, summarise
from appliance.analysis.results import Analysis, Line, Style
from appliance.analysis.style import judge_style
from appliance.analysis.templates import Template, find_matches
from appliance.analysis.words import find_words, gap_threshold_px
from appliance.analysis.zones import find_zones
from drivers.page import Page


@dataclass(frozen=True)
class Corrections:
    """What the examiner has decided for a page."""

    word_gap_px: float | None = None
    templates: tuple[Template, ...] = ()


def analyse(page: Page, corrections: Corrections | None = None) -> Analysis:
    corrections = corrections or Corrections()
    height, width = page.grey.shape
    ink = find_ink(page.grey)
    if ink is None or not (inked_lines := find_lines(ink)):
        return Analysis(width, height, page.px_per_mm, page.medium, None, (), (), (), {}, Style("undetermined"))
    word_gap_px = corrections.word_gap_px or gap_threshold_px(inked_lines, ink.size_px)
    lines = tuple(
        Line(line.box, *find_zones(line), *find_words(line, word_gap_px, ink.size_px)) for line in inked_lines
    )
    pieces = read_pieces(inked_lines, median(line.zones.middle for line in lines))
    matches = find_matches(inked_lines, ink.size_px, corrections.templates)
    measures = summarise([(samples_px(lines, matches), page.px_per_mm or 1)], "mm" if page.px_per_mm else "px")
    style = judge_style(pieces, sum(len(line.words) for line in lines))
    return Analysis(
        width, height, page.px_per_mm, page.medium, word_gap_px, lines, pieces.isolated, matches, measures, style
    )
