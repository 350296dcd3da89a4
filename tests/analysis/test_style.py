import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkstand.analysis.measures.style import shipped_style_model
from inkstand.analysis.pipeline import analyse
from inkstand.demo.hands import HANDS, write
from inkstand.demo.samples import TEXTS, as_png
from inkstand.pages import read_file
from tests.analysis.drawing import analysed, word_count
from tests.support import only_page, synthetic_page


def test_more_joins_lead_from_print_through_mixed_to_cursive():
    hands = [dataclasses.replace(HANDS["round-cursive"], joined_share=share) for share in (0, 0.5, 1)]
    styles = [analyse(only_page(as_png(write(" ".join(TEXTS), hand, 0)))).style for hand in hands]
    assert [style.label for style in styles] == ["print", "mixed", "cursive"]
    assert styles[0].discreteness > styles[1].discreteness > styles[2].discreteness
    assert styles[0].loopiness < styles[1].loopiness < styles[2].loopiness


def test_each_line_has_its_own_flag():
    text = "please bring the key and a copy of the lease"
    texts = (("upright-print", text), ("slanted-cursive", text), ("upright-print", "yours"))
    analysis = analysed(np.vstack([synthetic_page(*each).grey[150:360] for each in texts]))
    assert [line.style.label for line in analysis.lines] == ["print", "cursive", "undetermined"]


def test_a_few_words_get_measures_but_no_flag():
    analysis = analyse(synthetic_page(text="paid in full"))
    assert (word_count(analysis), analysis.style.label, analysis.style.p_print) == (3, "undetermined", None)
    assert "middle_zone" in analysis.measures


@pytest.mark.parametrize(("file", "capitals"), [("w0004_s01_pLND_r01", True), ("w0495_s01_pLND_r01", False)])
def test_block_capitals_are_noted_and_squat_lower_case_is_not(shared, file, capitals):
    assert analyse(next(read_file(shared / f"corpus/csafe/{file}.jpg"))).style.block_capitals == capitals


@given(st.floats(-1, 3), st.floats(0, 1), st.integers(1, 5000))
def test_the_probabilities_add_up_and_follow_the_joins(estimate, more, pairs):
    chances, joined = (shipped_style_model().probabilities(each, pairs) for each in (estimate, estimate + more))
    assert sum(chances) == pytest.approx(1, abs=1e-3)
    assert 0 < min(chances) <= max(chances) < 1
    assert joined[0] <= chances[0]
    assert joined[2] >= chances[2]


def test_less_writing_is_less_sure():
    assert shipped_style_model().probabilities(0.3, 10)[0] < shipped_style_model().probabilities(0.3, 300)[0]
