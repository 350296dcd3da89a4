import cv2
import numpy as np
import pytest

from inkstand.analysis.corrections import Corrections
from inkstand.analysis.measures.template_search import cut_template
from inkstand.analysis.pipeline import analyse
from inkstand.analysis.results import AnalysisError, Box
from inkstand.drivers.page import Page
from tests.support import even_page, first_ink_box

TEXT = "a cat had a small hat and sat beside the gate"


@pytest.fixture(scope="module")
def template():
    page = even_page(text=TEXT)
    return cut_template(page, Box(*first_ink_box(page)))


def test_the_network_names_the_template(template):
    assert template.letter == "a"


@pytest.mark.parametrize("dpi", [200, 300, 600])
def test_every_occurrence_is_found_and_measured_at_any_resolution(template, dpi):
    analysis = analyse(even_page(text=TEXT, seed=1, dpi=dpi), Corrections(templates=(template,)))
    assert len(analysis.matches) == TEXT.count("a")
    assert analysis.measures["height_of_a"].count == TEXT.count("a"), "ink that is read and matched counts once"
    assert analysis.measures["height_of_a"].mean == pytest.approx(3.0 + 0.3, rel=0.08)
    assert analysis.measures["width_of_a"].mean == pytest.approx(2.7 + 0.3, rel=0.1)
    assert len({match.box[2:] for match in analysis.matches}) > 1, "each is measured, not given the window's size"


def test_a_letter_is_found_inside_joined_words():
    page = even_page("round-cursive", TEXT)
    template = cut_template(page, Box(*first_ink_box(page)), "a")
    assert TEXT.count("a") - 3 <= len(analyse(page, Corrections(templates=(template,))).matches) <= TEXT.count("a")


@pytest.mark.parametrize("quarters", [0, 1])
def test_a_sign_that_the_line_network_cannot_read_is_found_and_joins_the_measures(quarters):
    grey = even_page(text=TEXT).grey.copy()
    x, y, _, _ = first_ink_box(even_page(text=TEXT))
    for left in (x - 90, x + analyse(Page(grey, None)).lines[0].box.w + 70):
        star = [(left + 20 + 22 * np.sin(turn), y + 18 - 22 * np.cos(turn)) for turn in np.arange(5) * 0.8 * np.pi]
        cv2.polylines(grey, [np.int32(star)], True, 0, 2, cv2.LINE_AA)
    sign = cut_template(Page(grey, None), Box(x - 93, y - 6, 46, 45), "*")
    analysis = analyse(Page(np.ascontiguousarray(np.rot90(grey, quarters)), None), Corrections(templates=(sign,)))
    assert [sample.value for sample in analysis.measures["height_of_*"].samples] == pytest.approx([43, 43], abs=2)
    assert "height_of_a" in analysis.measures


def test_text_without_the_letter_has_no_match(template):
    page = even_page(text="we will tell him why the rent is the key")
    assert analyse(page, Corrections(templates=(template,))).matches == ()


@pytest.mark.parametrize(
    ("box", "cause"),
    [(Box(0, 0, 40, 40), "no writing"), (Box(9000, 0, 40, 40), "outside"), (Box(0, 0, 2000, 400), "one character")],
)
def test_a_box_that_is_not_round_a_character_is_refused(box, cause):
    with pytest.raises(AnalysisError, match=cause):
        cut_template(even_page(text=TEXT), box)
