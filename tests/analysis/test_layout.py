import dataclasses

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.analysis.pipeline import Corrections, analyse
from appliance.analysis.results import AnalysisError
from appliance.demo.hands import HANDS, write
from appliance.demo.samples import TEXTS, as_inkml, as_png
from drivers.page import Page
from tests.support import only_page, synthetic_page

WORDS = len(TEXTS[0].split())


def word_count(analysis):
    return sum(len(line.words) for line in analysis.lines)


def means(analysis):
    return {name: measure.mean for name, measure in analysis.measures.items()}


def drawn_page(upper, middle, lower, gap, px_per_mm=10):
    """Three lines of five words. A word is six posts 4 px wide and 6 px apart, one rising and one falling."""
    pitch = 2 * (upper + middle + lower)
    grey = np.full((4 * pitch, 400 + 5 * gap), 255, np.uint8)
    for top in (pitch, 2 * pitch, 3 * pitch):
        for word in range(5):
            for post in range(6):
                left = 20 + word * (54 + gap) + post * 10
                grey[top - upper * (post == 1) : top + middle + lower * (post == 4), left : left + 4] = 0
    return Page(grey, px_per_mm)


@given(st.integers(10, 40), st.integers(20, 40), st.integers(10, 40), st.integers(20, 60))
def test_zones_and_gaps_of_known_geometry_are_right_to_a_pixel(upper, middle, lower, gap):
    analysis = analyse(drawn_page(upper, middle, lower, gap))
    assert [len(line.words) for line in analysis.lines] == [5, 5, 5]
    drawn = {"upper_zone": upper, "middle_zone": middle, "lower_zone": lower, "word_gap": gap}
    assert means(analysis) == pytest.approx({name: px / 10 for name, px in drawn.items()}, abs=0.101)
    assert analysis.lines[0].words[0] == (20, 2 * (upper + middle + lower) - upper, 54, upper + middle + lower)


def test_a_comma_is_not_a_word():
    page = drawn_page(20, 30, 20, 60)
    page.grey[165:180, 102:106] = 0
    assert word_count(analyse(page)) == 15


def test_with_no_scale_the_measures_stay_in_pixels():
    measure = analyse(drawn_page(20, 30, 20, 40, None)).measures["middle_zone"]
    assert (measure.mean, measure.unit) == (pytest.approx(30, abs=1), "px")


@pytest.mark.parametrize("hand", HANDS)
@pytest.mark.parametrize("save", [as_png, as_inkml])
def test_each_hand_on_paper_and_tablet(hand, save):
    analysis = analyse(only_page(save(write(TEXTS[0], HANDS[hand], 0))))
    assert word_count(analysis) == WORDS
    assert analysis.style.label == hand.split("-")[1]
    # Zones run between the ink's outer edges, so the middle one gains about a pen's width.
    assert 0 < means(analysis)["middle_zone"] - HANDS[hand].middle_mm < 0.65
    assert means(analysis)["upper_zone"] == pytest.approx(HANDS[hand].upper * HANDS[hand].middle_mm, rel=0.15)


def test_the_examiner_s_threshold_decides_the_words():
    page = drawn_page(20, 30, 20, 40)
    assert [word_count(analyse(page, Corrections(px))) for px in (5, 6, 39, 40)] == [90, 15, 15, 3]


def turned(grey):
    grey = np.pad(grey, 100, constant_values=255)
    return cv2.warpAffine(grey, cv2.getRotationMatrix2D((1000, 400), 4, 1), grey.shape[::-1], borderValue=255)


def ruled(grey):
    grey = grey.copy()
    for y in range(40, len(grey), 97):
        cv2.line(grey, (0, y), (grey.shape[1], y + 12), 0, 1)
    return grey


def shaded(grey):
    return np.pad((grey * np.linspace(0.4, 0.9, grey.shape[1])).astype(np.uint8), 150, constant_values=8)


@pytest.mark.parametrize("change", [turned, ruled, shaded, lambda grey: 170 + grey // 3, np.invert])
def test_the_paper_does_not_change_the_measures(change):
    page = synthetic_page()
    changed = analyse(dataclasses.replace(page, grey=change(page.grey)))
    assert word_count(changed) == WORDS
    assert means(changed) == pytest.approx(means(analyse(page)), rel=0.08)


@pytest.mark.parametrize("dpi", [200, 600])
def test_resolution_does_not_change_the_measures(dpi):
    assert means(analyse(synthetic_page(dpi=dpi))) == pytest.approx(means(analyse(synthetic_page())), rel=0.06)


@pytest.mark.parametrize(
    "grey",
    [
        np.full((900, 700), 255),
        np.zeros((900, 700)),
        np.zeros((1, 1)),
        np.random.default_rng(0).normal(225, 6, (900, 700)),
        ruled(np.full((900, 1700), 255, np.uint8)),
    ],
)
def test_a_blank_page_has_no_measures_and_no_flag(grey):
    analysis = analyse(Page(grey.astype(np.uint8), 10))
    assert (analysis.lines, analysis.measures, analysis.style.label) == ((), {}, "undetermined")


def test_a_picture_is_refused():
    speckle = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 1, (3000, 2400)), (0, 0), 2) < 0.15
    with pytest.raises(AnalysisError, match="picture or a dithered scan"):
        analyse(Page(speckle.astype(np.uint8) * 255, 10))


def test_a_few_words_get_measures_but_no_flag():
    analysis = analyse(synthetic_page(text="paid in full"))
    assert (word_count(analysis), analysis.style.label, analysis.style.score) == (3, "undetermined", None)


@given(st.lists(st.tuples(*[st.integers(0, 299)] * 4, st.integers(1, 9)), max_size=25))
def test_whatever_is_drawn_every_box_lies_on_the_page(strokes):
    grey = np.full((200, 300), 255, np.uint8)
    for x1, y1, x2, y2, pen in strokes:
        cv2.line(grey, (x1, y1), (x1 + (x2 - x1) // pen, y1 + (y2 - y1) // pen), 0, pen)
    analysis = analyse(Page(grey, None))
    for x, y, w, h in (box for line in analysis.lines for box in (line.box, *line.words)):
        assert 0 <= x < x + w <= 300
        assert 0 <= y < y + h <= 200
    assert all(line.zones.middle > 0 for line in analysis.lines)
