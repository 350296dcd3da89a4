import dataclasses
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.analysis.distance import compare, feature_vector
from appliance.analysis.results import Analysis, Box, Line, Match, Style, Zones
from appliance.analysis.style import shipped_distributions

BOX = Box(0, 0, 30, 40)
ZONES = st.lists(st.tuples(*[st.integers(1, 99)] * 3), min_size=2, max_size=5)


def page(zones, gaps=(), px_per_mm=10, matches=(), label="print"):
    lines = tuple(Line(BOX, Zones(*heights), (), (), gaps if not index else ()) for index, heights in enumerate(zones))
    return Analysis(9, 9, px_per_mm, "image", 1, lines, (), matches, {}, Style(label))


def between(a, b):
    return compare(feature_vector([a]), feature_vector([b]))


def test_a_distance_worked_by_hand():
    a = page([(10, 30, 20), (10, 30, 20)], gaps=(50, 50))
    b = page([(20, 60, 40), (60, 60, 40)], gaps=(160, 160), px_per_mm=20)
    # In mm, the upper zone is 1 ± 0 against 2 ± √2, and the gap 5 against 8.
    result = between(a, b)
    assert result.distance == pytest.approx(math.sqrt(1 + 2 + 9), abs=1e-3)
    assert (result.score, result.log10_lr, result.unit) == (-result.distance, None, "mm")


def test_character_sizes_count_only_where_both_have_them():
    plain = page([(10, 30, 20)])
    small, large = (dataclasses.replace(plain, matches=(Match(box, "a", 0),)) for box in (BOX, Box(0, 0, 60, 80)))
    assert between(small, large).distance == 5
    assert between(plain, large).distance == 0


def test_with_an_unknown_scale_only_proportions_count():
    result = between(page([(10, 30, 20)], (50,)), page([(30, 90, 60)], (150,), px_per_mm=None))
    assert (result.distance, result.unit) == (0, "middle zones")


def test_pages_pool_by_their_own_scales():
    vector = feature_vector([page([(10, 30, 20)]), page([(20, 100, 40)], px_per_mm=20), page([], px_per_mm=None)])
    assert (vector.in_mm["middle_zone"].mean, vector.in_mm["middle_zone"].count) == (4, 2)


def test_a_blank_page_gives_no_distance_and_unlike_styles_are_noted():
    written = page([(10, 30, 20)])
    assert between(written, page([])).distance is None
    assert "cursive and the other print" in between(written, page([(10, 30, 20)], label="cursive")).note
    assert "cursive" not in between(written, written).note


@given(ZONES, ZONES, ZONES)
def test_the_distance_is_a_metric(a, b, c):
    a, b, c = page(a), page(b), page(c)
    assert between(a, a).distance == 0
    assert between(a, b).distance == between(b, a).distance <= between(a, c).distance + between(c, b).distance + 1e-3


@given(st.floats(0, 20), st.floats(0, 5), st.floats(0, 10))
def test_more_discrete_writing_is_never_less_like_print(discreteness, more, loopiness):
    p_print = shipped_distributions().p_print
    assert 0 <= p_print(discreteness, loopiness) <= p_print(discreteness + more, loopiness) + 1e-12 <= 1 + 1e-12
