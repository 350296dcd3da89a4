import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkstand.analysis.evidence.breci import BreciVector
from inkstand.analysis.evidence.distance import distance_between, feature_vector, shipped_spreads
from inkstand.analysis.measures.samples import traced_measures
from inkstand.analysis.results import Analysis, Box, Style

SAMPLES = st.fixed_dictionaries(
    {name: st.lists(st.integers(1, 99), min_size=2, max_size=5) for name in ("middle_zone", "word_gap", "slant")}
)


def page(px_per_mm=10, medium="image", **samples):
    taken = [(name, value, Box(0, 0, 1, 1)) for name, values in samples.items() for value in values]
    return Analysis(9, 9, px_per_mm, medium, 1, (), (), (), traced_measures(taken, px_per_mm), Style("print"))


def between(a, b):
    return distance_between(feature_vector([a]), feature_vector([b]))


def counted(comparison):
    return {row.name for row in comparison.differences if row.squared is not None}


def test_a_distance_worked_by_hand():
    a = page(middle_zone=[30], word_gap=[50, 50], slant=[80])
    b = page(20, middle_zone=[60], word_gap=[100, 110], slant=[83])
    # In mm, the middle zones agree, and the gap is 5 ± 0 against 5.25 ± 0.354.
    gap, slant = shipped_spreads()["mm"]["word_gap"], shipped_spreads()["mm"]["slant"]
    squares = [0, 0.8 * (0.25 / gap.mean) ** 2 + 0.2 * (0.3536 / gap.sd) ** 2, (3 / slant.mean) ** 2]
    result = between(a, b)
    assert result.distance == pytest.approx(math.sqrt(sum(squares) / 3), abs=1e-3)
    assert result.unit == "mm"


def test_each_mean_is_set_against_the_range_of_the_known_pages_parts():
    known = feature_vector([page(middle_zone=[30], slant=slants) for slants in ([70, 72] * 2 + [74] * 4, [77])])
    usual = shipped_spreads()["mm"]["slant"].mean
    for slant, finding in ((76, "agrees"), (71 - usual, "close"), (77 + 2 * usual, "differs")):
        row = distance_between(feature_vector([page(middle_zone=[30], slant=[slant])]), known).differences[1]
        assert (row.known_range, row.finding) == ((71, 77), finding)


def test_no_measure_swamps_the_rest():
    plain = page(middle_zone=[30], word_gap=[50])
    assert len({between(plain, page(middle_zone=[30], word_gap=[gap])).distance for gap in (200, 9000)}) == 1


def test_letter_sizes_count_only_where_both_have_enough():
    few, small, large = (page(middle_zone=[30], height_of_Q=[h] * n) for h, n in ((60, 2), (30, 3), (40, 3)))
    assert counted(between(small, large)) == {"middle_zone", "height_of_Q"}
    assert counted(between(small, few)) == counted(between(small, page(middle_zone=[30]))) == {"middle_zone"}


@pytest.mark.parametrize(
    ("other", "cause"), [({"px_per_mm": None}, "scale is unknown"), ({"medium": "strokes"}, "tablet")]
)
def test_with_an_unknown_scale_or_unlike_media_only_proportions_count(other, cause):
    a = page(middle_zone=[30], word_gap=[50], slant=[70], stroke_width=[3], left_margin=[200])
    result = between(a, page(**other, middle_zone=[90], word_gap=[150], slant=[70], stroke_width=[2], left_margin=[9]))
    assert (result.distance, result.unit, counted(result)) == (0, "middle zones", {"word_gap", "slant"})
    assert cause in result.notes[-1]


@pytest.mark.parametrize(("lines", "left_out"), [(3, {"left_margin", "line_spacing"}), (4, set())])
def test_margins_and_line_spacing_need_a_block_of_lines_on_both_sides(lines, left_out):
    measures = {"middle_zone": [30], "left_margin": [200], "line_spacing": [90]}
    short, long = (replace(page(**measures), lines=(None,) * count) for count in (lines, 9))
    assert counted(between(short, long)) == counted(between(long, short)) == measures.keys() - left_out


def test_the_paper_s_own_distance_worked_by_hand():
    a = page(middle_zone=[30], upper_zone=[20, 22], word_gap=[50], height_of_a=[31], width_of_e=[9], slant=[80])
    b = page(None, middle_zone=[33], upper_zone=[21], word_gap=[54], height_of_a=[43], slant=[10])
    # In pixels: 3, a standard deviation of 1.414, 4 and 12. Slant is not the paper's, and only one page has an e.
    distance = BreciVector.of([a]).distance_to(BreciVector.of([b]))
    assert distance == pytest.approx(math.sqrt(9 + 2 + 16 + 144), abs=0.01)
    assert BreciVector.of([a]).distance_to(BreciVector.of([page()])) is None


def test_pages_pool_by_their_own_scales():
    pages = [page(middle_zone=[30], word_gap=[30]), page(20, middle_zone=[100], word_gap=[200]), page(None)]
    vector = feature_vector(pages)
    assert (vector.in_mm["middle_zone"].mean, vector.in_mm["middle_zone"].count) == (4, 2)
    assert vector.in_middle_zones["word_gap"].mean == 1.5


def test_a_blank_page_gives_no_distance():
    assert between(page(middle_zone=[30]), page()).distance is None


@given(SAMPLES, SAMPLES, SAMPLES)
def test_over_the_same_measures_the_distance_is_a_metric(a, b, c):
    a, b, c = page(**a), page(**b), page(**c)
    assert between(a, a).distance == 0
    assert between(a, b).distance == between(b, a).distance <= between(a, c).distance + between(c, b).distance + 1e-3
