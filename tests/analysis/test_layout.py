"""Lines and words, on synthetic pages."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkstand.analysis.corrections import Corrections
from inkstand.analysis.geometry import Axes
from inkstand.analysis.pipeline import analyse
from inkstand.analysis.results import Line, Zones
from inkstand.demo.hands import write
from inkstand.demo.samples import TEXTS, as_inkml, as_png
from inkstand.drivers.page import Page, Strokes
from inkstand.drivers.rasteriser import rasterise
from tests.analysis.drawing import drawn, means, word_count
from tests.support import EVEN_HANDS, even_page, only_page

LINE = "bring the parcel along by the big yard gate"


@pytest.mark.parametrize("hand", EVEN_HANDS)
@pytest.mark.parametrize("save", [as_png, as_inkml])
def test_each_hand_on_paper_and_tablet(hand, save):
    analysis = analyse(only_page(save(write(TEXTS[0], EVEN_HANDS[hand], 0))))
    assert word_count(analysis) == len(TEXTS[0].split())
    assert analysis.style.label == hand.split("-")[1]
    # Zones run between the ink's outer edges, so the middle one gains about a pen's width.
    assert 0 < means(analysis)["middle_zone"] - EVEN_HANDS[hand].middle_mm < 0.65
    assert means(analysis)["upper_zone"] == pytest.approx(EVEN_HANDS[hand].upper * EVEN_HANDS[hand].middle_mm, rel=0.15)


COURSES = {
    "sloping": lambda x, row: 13 * row + 0.3 * x,
    "fanning": lambda x, row: 11 * row + 0.025 * row * x,
    "curved": lambda x, row: 11 * row + 5 * np.sin(x / 40),
    "touching": lambda x, row: 7.2 * row,
}


@pytest.mark.parametrize("course", COURSES)
def test_crooked_and_touching_lines_are_followed(course):
    hand, drop = EVEN_HANDS["slanted-cursive"], COURSES[course]
    paths = [p + np.multiply([0, 1], drop(p[:, :1], row)) for row in range(5) for p in write(LINE, hand, row)]
    analysis = analyse(drawn(paths))
    assert [len(line.words) for line in analysis.lines] == [len(LINE.split())] * 5
    assert means(analysis)["middle_zone"] == pytest.approx(hand.middle_mm + 0.36, rel=0.12)
    level = np.concatenate(write("o", hand, 0))[:, 1].max()
    for row, line in enumerate(analysis.lines):
        x, y = np.array(line.baseline[1:-1]).T / analysis.px_per_mm
        assert y == pytest.approx(level + drop(x, row), abs=0.7)


def test_a_comma_is_not_a_word():
    paths = write("paid in full", EVEN_HANDS["upright-print"], 0)
    x, y = np.concatenate(paths)[:, 0].max() + 3, paths[-1][:, 1].max()
    assert word_count(analyse(drawn([*paths, np.array([(x, y - 0.2), (x, y + 0.5), (x - 0.5, y + 1.3)])]))) == 3


def test_the_examiner_s_threshold_decides_the_words():
    page = even_page(text=LINE)
    gaps = sorted(analyse(page).lines[0].gaps_px)
    counts = [
        word_count(analyse(page, Corrections(word_gap_px=px))) for px in (gaps[0] - 1, gaps[0] + 0.1, gaps[-1] + 1)
    ]
    assert counts == [len(gaps) + 1, len(gaps), 1]


def test_stray_points_and_taps_do_not_reach_the_measures():
    paths = write(TEXTS[0], EVEN_HANDS["round-cursive"], 0)
    strayed = [np.insert(path, len(path) // 2, (90, 5), 0) if i % 9 == 0 else path for i, path in enumerate(paths)]
    plain, noisy = (analyse(rasterise(Strokes(tuple(p), 1))) for p in (paths, [*strayed, np.array([(230.0, 140)])]))
    assert [len(line.words) for line in noisy.lines] == [len(line.words) for line in plain.lines]
    for name in ("upper_zone", "middle_zone", "lower_zone", "word_gap", "slant"):
        assert means(noisy)[name] == pytest.approx(means(plain)[name], rel=0.02), name


@given(st.floats(-360, 360), st.integers(-9999, 9999), st.integers(-9999, 9999))
def test_the_axes_lead_back_to_the_page(degrees, x, y):
    axes = Axes(degrees)
    assert np.ravel(axes.to_page(*axes.from_page(np.array([x]), np.array([y])))) == pytest.approx([x, y], abs=1e-6)


def test_a_zone_is_drawn_across_its_baseline_whichever_way_the_line_runs():
    line = Line((0, 0, 1, 1), Zones(5, 10, 7), ((50, 0), (50, 100)), (), ())
    assert np.array(line.band("middle")) == pytest.approx(np.array([(60, 0), (60, 100), (50, 100), (50, 0)]))


@given(st.lists(st.tuples(*[st.integers(0, 299)] * 4, st.integers(1, 9)), max_size=25))
def test_whatever_is_drawn_every_box_lies_on_the_page(strokes):
    grey = np.full((200, 300), 255, np.uint8)
    for x1, y1, x2, y2, pen in strokes:
        cv2.line(grey, (x1, y1), (x1 + (x2 - x1) // pen, y1 + (y2 - y1) // pen), 0, pen)
    analysis = analyse(Page(grey, None))
    samples = [sample for measure in analysis.measures.values() for sample in measure.samples]
    boxes = [each.box for each in (*analysis.lines, *analysis.letters, *analysis.set_aside, *samples)]
    for x, y, w, h in boxes + [word for line in analysis.lines for word in line.words]:
        assert 0 <= x < x + w <= 300
        assert 0 <= y < y + h <= 200
    assert all(line.zones.middle > 0 for line in analysis.lines)
    assert np.isfinite([sample.value for sample in samples]).all()
