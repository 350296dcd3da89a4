import functools
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkstand.analysis.corrections import Corrections
from inkstand.analysis.pipeline import analyse
from inkstand.analysis.presentation.scan_quality import quality_problems
from inkstand.analysis.results import Box, ZoneEdge
from inkstand.drivers.page import Page
from tests.support import synthetic_page

PAGE = synthetic_page("slanted-cursive", "synthetic sample the parcel was left at the back gate on the wet evening")


def corrected(page=PAGE, **corrections):
    return analyse(page, Corrections(**corrections))


plain = functools.cache(corrected)


def middle(box):
    return box.x + box.w / 2, box.y + box.h / 2


def test_regions():
    first, second = (line.box for line in plain().lines)
    without, only = corrected(excluded=[first]), corrected(included=[second])
    assert [line.box for line in without.lines] == [line.box for line in only.lines] == [second]
    assert without.profile == only.profile
    assert [each.kind for each in without.set_aside] == ["excluded"]
    assert corrected(excluded=[Box(0, 0, 9999, 9999)]).lines == ()


def test_the_hole_that_an_excluded_word_leaves_is_no_word_gap():
    gaps = corrected(excluded=[plain().lines[0].words[3]]).measures["word_gap"]
    assert gaps.count == plain().measures["word_gap"].count - 2


def test_an_included_region_is_measured_though_it_was_set_aside():
    mirrored = Page(np.ascontiguousarray(PAGE.grey[:, ::-1]), PAGE.px_per_mm)
    assert (corrected(mirrored).content, len(corrected(mirrored, included=[Box(0, 0, 9999, 9999)]).lines)) == (
        "mirrored",
        2,
    )


def test_a_given_turn_is_kept():
    assert corrected(turn_degrees=0) == plain()
    assert corrected(turn_degrees=180).turn_degrees == 180


def test_a_zone_line_moves_to_where_it_is_put_and_leaves_the_evidence_alone():
    line = plain().lines[0]
    x, y = line.edge("foot")[6]
    moved = corrected(zone_moves=[("foot", middle(line.box), (x, y + 10))])
    assert moved.lines[0].edge("foot")[6] == pytest.approx((x, y + 10), abs=0.5)
    assert moved.measures["middle_zone"].mean - plain().measures["middle_zone"].mean == pytest.approx(
        5 / 11.81, abs=0.02
    )
    assert (moved.lines[1], moved.profile) == (plain().lines[1], plain().profile)


def test_words_are_split_even_where_they_touch_and_joined():
    first, second, *rest = plain().lines[0].words
    joined = corrected(word_breaks=[((first.x + first.w + 9, middle(first)[1]), False)]).lines[0].words
    assert joined == (first.union(second), *rest)
    left, right, *others = corrected(word_breaks=[(middle(first), True)]).lines[0].words
    assert (left.union(right), others) == (first, [second, *rest])
    assert abs(left.w - right.w) < first.w / 4


def test_a_rejected_letter_leaves_the_measures_and_the_chart():
    box = plain().measures["height_of_e"].samples[0].box
    rejected = corrected(rejected=[box])
    assert rejected.measures["height_of_e"].count == plain().measures["height_of_e"].count - 1
    assert {each.box for each in plain().letters} - {each.box for each in rejected.letters} == {box}


def test_an_overruled_flag_keeps_the_machine_s():
    assert (corrected(style="print").style.label, corrected(style="print").style.overruled) == ("print", "cursive")


PLACES = st.tuples(st.floats(100, 1900), st.floats(150, 480))


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.sampled_from(get_args(ZoneEdge)), PLACES, PLACES)), st.lists(st.tuples(PLACES, st.booleans()))
)
def test_any_corrections_leave_sound_lines(zone_moves, word_breaks):
    for line in corrected(zone_moves=zone_moves, word_breaks=word_breaks).lines:
        assert min(line.zones.upper, line.zones.middle - 0.99, line.zones.lower, *line.gaps_px) >= 0
        assert len(line.gaps_px) == len(line.words) - 1


@pytest.mark.parametrize(
    ("page", "problem"),
    [
        (PAGE, None),
        (Page(PAGE.grey[:, 200:], PAGE.px_per_mm), "touches the edge"),
        (Page(PAGE.grey, None), "scale is unknown"),
        (Page(PAGE.grey, 5), "resolution is low"),
        (Page(PAGE.grey[::-1, ::-1], PAGE.px_per_mm), "not straight"),
        (Page(PAGE.grey[:99], PAGE.px_per_mm), "blank"),
    ],
)
def test_quality_problems(page, problem):
    assert [problem in said for said in quality_problems(analyse(page))] == [True] * bool(problem)
