"""The one pipeline: the command line, the daemon and training all call `analyse`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from statistics import median

from appliance.analysis import baselines, word_measures
from appliance.analysis.geometry import Flags
from appliance.analysis.joins import Joins, count_joins
from appliance.analysis.letters import Letters, find_letters
from appliance.analysis.measures import Taken, traced_measures
from appliance.analysis.occurrences import Occurrence, commonest_letters, size_samples
from appliance.analysis.paper import Paper, cleaned
from appliance.analysis.pen import pen_samples
from appliance.analysis.profile import profile_of
from appliance.analysis.results import Analysis, Character, Line, Match, Style
from appliance.analysis.stroke_width import stroke_width_samples
from appliance.analysis.style import FEWEST_WORDS_IN_A_LINE, judge_style
from appliance.analysis.templates import Template, find_matches
from appliance.analysis.words import Words, find_words, gap_threshold_px, ink_runs
from appliance.analysis.writing import Writing, find_writing
from drivers.page import Page


@dataclass(frozen=True)
class Corrections:
    """What the examiner has decided for a page."""

    word_gap_px: float | None = None
    templates: tuple[Template, ...] = ()
    letters: str = ""  # to be found with no template
    px_per_mm: float | None = None  # in place of the file's


def analyse(page: Page, corrections: Corrections | None = None) -> Analysis:
    corrections = corrections or Corrections()
    page = replace(page, px_per_mm=corrections.px_per_mm or page.px_per_mm)
    writing = find_writing(paper := cleaned(page))
    lines, word_gap_px = words_of(writing, corrections.word_gap_px)
    letters, joins = [words.letters for words in lines], [count_joins(words) for words in lines]
    found = find_matches(letters, writing.size_px, corrections.templates, corrections.letters)
    strips = [reading.strip for reading in writing.readings]
    return Analysis(
        width_px=page.grey.shape[1],
        height_px=page.grey.shape[0],
        px_per_mm=page.px_per_mm,
        medium=page.medium,
        word_gap_px=word_gap_px,
        lines=tuple(map(_line, lines, joins)),
        characters=tuple(each for line in letters for each in _characters(line, line.isolated)),
        matches=tuple(Match(each.box, each.letter, each.distance) for each in found),
        measures=traced_measures(_samples(page, paper, writing, lines, found) if lines else (), page.px_per_mm),
        style=judge_style(reduce(add, joins)) if lines else Style("undetermined"),
        letters=tuple(each for line in letters for each in _characters(line, line.sure)),
        content=writing.content,
        turn_degrees=writing.turn_degrees,
        skew_degrees=round(baselines.direction_degrees(strips) - writing.turn_degrees, 2) if lines else 0,
        set_aside=writing.set_aside,
        profile=profile_of(lines) if lines else (),
        axes=page.axes,
        scale_was_set=bool(corrections.px_per_mm),
    )


def words_of(writing: Writing, word_gap_px: float | None = None) -> tuple[list[Words], float | None]:
    """Each line's words, and the gap threshold. One that the examiner has set decides alone."""
    if not writing.readings:
        return [], None
    runs = [ink_runs(find_letters(reading)) for reading in writing.readings]
    threshold_px = word_gap_px or gap_threshold_px(runs, median(each.strip.band.height for each in writing.readings))
    return [find_words(line, threshold_px, by_width_alone=bool(word_gap_px)) for line in runs], threshold_px


def _samples(
    page: Page, paper: Paper, writing: Writing, lines: Sequence[Words], found: Sequence[Occurrence]
) -> Iterator[Taken]:
    strips = [reading.strip for reading in writing.readings]
    yield from baselines.zone_samples(strips)
    yield from baselines.course_samples(strips)
    for words in lines:
        yield from word_measures.spacing_samples(words)
        yield from word_measures.slant_samples(words)
        if paper.scanned:  # the width and margins of drawn strokes are the rasteriser's
            yield from stroke_width_samples(words, paper)
    if paper.scanned:
        yield from baselines.margin_samples(strips, paper.sheet, writing.turn_degrees)
    yield from pen_samples(page.pen, lines, page.grey.shape)
    yield from size_samples(commonest_letters([words.letters for words in lines]), found)


def _line(words: Words, joins: Joins) -> Line:
    strip = words.letters.reading.strip
    baseline = tuple((x, y) for x, y in baselines.baseline_of(strip).round(1).tolist())
    gaps_px, style = tuple(words.gaps.round(1).tolist()), judge_style(joins, FEWEST_WORDS_IN_A_LINE)
    return Line(strip.line.box, baselines.zones_of(strip), baseline, tuple(words.boxes), gaps_px, style)


def _characters(letters: Letters, chosen: Flags) -> Iterator[Character]:
    return (Character(box, text) for box, text, kept in zip(letters.boxes, letters.text, chosen, strict=True) if kept)
