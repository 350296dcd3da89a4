"""The one pipeline: the command line, the daemon and training all call `analyse`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add
from statistics import median

from inkstand.analysis.corrections import Edits, with_zone_lines, word_breaks_by_line, writing_on
from inkstand.analysis.geometry import Flags
from inkstand.analysis.layout.normalise import Strip
from inkstand.analysis.measures import slant, spacing
from inkstand.analysis.measures.joins import Joins, count_joins
from inkstand.analysis.measures.letter_sizes import commonest_letters, size_samples
from inkstand.analysis.measures.pen import pen_samples
from inkstand.analysis.measures.samples import Taken, traced_measures
from inkstand.analysis.measures.stroke_width import stroke_width_samples
from inkstand.analysis.measures.style import FEWEST_WORDS_IN_A_LINE, judge_style
from inkstand.analysis.measures.template_search import Template, find_matches
from inkstand.analysis.preprocess.background import Paper
from inkstand.analysis.recognition.handwriting import Writing
from inkstand.analysis.recognition.letters import Letters, find_letters
from inkstand.analysis.recognition.words import Words, find_words, gap_threshold_px, ink_runs
from inkstand.analysis.results import Analysis, Character, Line, Match, SetAside, Style
from inkstand.analysis.writer.profile import profile_of
from inkstand.drivers.page import Page


@dataclass(frozen=True)
class Corrections:
    """What the examiner has decided for a page."""

    word_gap_px: float | None = None
    templates: tuple[Template, ...] = ()
    letters: str = ""  # to be found with no template
    px_per_mm: float | None = None  # in place of the file's
    edits: Edits = field(default_factory=Edits)


def analyse(page: Page, corrections: Corrections | None = None) -> Analysis:
    corrections = corrections or Corrections()
    page = replace(page, px_per_mm=corrections.px_per_mm or page.px_per_mm)
    paper, writing = writing_on(page, edits := corrections.edits)
    lines, word_gap_px = words_of(writing, corrections.word_gap_px, edits)
    letters, joins = [words.letters for words in lines], [count_joins(words) for words in lines]
    found = find_matches(letters, writing.size_px, corrections.templates, corrections.letters)
    found = [each for each in found if not edits.rejects(each.box)]
    strips = with_zone_lines([reading.strip for reading in writing.readings], edits) if lines else []
    commonest = [each for each in commonest_letters(letters) if not edits.rejects(each.box)]
    samples = [*_samples(page, paper, writing, strips, lines), *size_samples(commonest, found)] if lines else []
    samples = [(name, value, box) for name, value, box in samples if name != "word_gap" or edits.leaves_whole(box)]
    style = judge_style(reduce(add, joins)) if lines else Style("undetermined")
    return Analysis(
        width_px=page.grey.shape[1],
        height_px=page.grey.shape[0],
        px_per_mm=page.px_per_mm,
        medium=page.medium,
        word_gap_px=word_gap_px,
        lines=tuple(map(_line, strips, lines, joins)),
        characters=tuple(each for line in letters for each in _characters(line, line.isolated, edits)),
        matches=tuple(Match(each.box, each.letter, each.distance) for each in found),
        measures=traced_measures(samples, page.px_per_mm),
        style=replace(style, label=edits.style, overruled=style.label) if edits.style else style,
        letters=tuple(each for line in letters for each in _characters(line, line.sure, edits)),
        content=writing.content,
        turn_degrees=edits.turn_degrees or writing.turn_degrees,
        skew_degrees=round(spacing.direction_degrees(strips) - writing.turn_degrees, 2) if lines else 0,
        set_aside=(*writing.set_aside, *(SetAside(box, "excluded") for box in edits.excluded)),
        profile=profile_of(lines) if lines else (),
        axes=page.axes,
        scale_was_set=bool(corrections.px_per_mm),
        included=tuple(edits.included),
    )


def words_of(
    writing: Writing, word_gap_px: float | None = None, edits: Edits | None = None
) -> tuple[list[Words], float | None]:
    """Each line's words, and the gap threshold. One that the examiner has set decides alone."""
    if not writing.readings:
        return [], None
    runs = [ink_runs(find_letters(reading)) for reading in writing.readings]
    threshold_px = word_gap_px or gap_threshold_px(runs, median(each.strip.band.height for each in writing.readings))
    breaks = word_breaks_by_line([reading.strip for reading in writing.readings], edits or Edits())
    lines = [find_words(line, threshold_px, bool(word_gap_px), own) for line, own in zip(runs, breaks, strict=True)]
    return lines, threshold_px


def _samples(
    page: Page, paper: Paper, writing: Writing, strips: Sequence[Strip], lines: Sequence[Words]
) -> Iterator[Taken]:
    yield from spacing.zone_samples(strips)
    yield from spacing.course_samples(strips)
    for words in lines:
        yield from slant.spacing_samples(words)
        yield from slant.slant_samples(words)
        if paper.scanned:  # the width and margins of drawn strokes are the rasteriser's
            yield from stroke_width_samples(words, paper)
    if paper.scanned:
        yield from spacing.margin_samples(strips, paper.sheet, writing.turn_degrees)
    yield from pen_samples(page.pen, lines, page.grey.shape)


def _line(strip: Strip, words: Words, joins: Joins) -> Line:
    baseline = tuple((x, y) for x, y in spacing.baseline_of(strip).round(1).tolist())
    gaps_px, style = tuple(words.gaps.round(1).tolist()), judge_style(joins, FEWEST_WORDS_IN_A_LINE)
    return Line(strip.line.box, spacing.zones_of(strip), baseline, tuple(words.boxes), gaps_px, style)


def _characters(letters: Letters, chosen: Flags, edits: Edits) -> Iterator[Character]:
    read = zip(letters.boxes, letters.text, chosen, strict=True)
    return (Character(box, text) for box, text, kept in read if kept and not edits.rejects(box))
