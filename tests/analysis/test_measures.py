"""The measures are true. The drawn text is synthetic, with a geometry that is known exactly."""

import dataclasses
import functools
import math

import cv2
import numpy as np
import pytest

from inkstand.analysis.pipeline import analyse
from inkstand.demo.hands import MARGIN_MM, Hand, write
from inkstand.demo.samples import TEXTS
from inkstand.drivers.page import Page, Strokes
from inkstand.drivers.rasteriser import rasterise
from inkstand.pages import read_file
from tests.analysis.drawing import PX_PER_MM, analysed, drawn, means, moved, ruled, squared, turned, word_count
from tests.support import EVEN_HANDS

# Each letter is one stroke, and the line has ascenders and descenders.
LINE = "a good dog can always drag her bone home"
LINES = 5


def geometry(hand, pen_mm, lean_degrees, sag_mm):
    """The page's strokes, and what each measure should be."""
    level = write(LINE, hand, 0)
    middle, pitch = hand.middle_mm, hand.middle_mm * (2 + hand.upper + hand.lower)
    baseline, (first, last) = MARGIN_MM + pitch / 2, (level[0][:, 0].min(), level[-1][:, 0].max())
    shear = math.tan(math.radians(lean_degrees))
    line = [
        np.column_stack([x, y + 4 * sag_mm * (x - first) * (last - x) / (last - first) ** 2])
        for x, y in ((x + shear * (baseline - y), y) for x, y in (path.T for path in level))
    ]
    centres = np.array([(path[:, 0].min() + path[:, 0].max()) / 2 for path in level])
    in_word = np.diff(np.repeat(np.arange(len(LINE.split())), [len(word) for word in LINE.split()])) == 0
    an_o, ink = line[LINE.replace(" ", "").index("o")], np.concatenate(line)
    upper, lower = baseline - middle - np.concatenate(level)[:, 1].min(), np.concatenate(level)[:, 1].max() - baseline
    return [path + np.array([0, row * pitch]) for row in range(LINES) for path in line], {
        "middle_zone": middle + pen_mm,
        "upper_zone": upper,
        "lower_zone": lower,
        "upper_ratio": upper / (middle + pen_mm),
        "lower_ratio": lower / (middle + pen_mm),
        "line_spacing": pitch,
        "baseline_drift": sag_mm,
        "word_gap": hand.word_gap * middle - pen_mm,
        "letter_spacing": np.diff(centres)[in_word].mean(),
        "slant": 90 - lean_degrees,
        "stroke_width": pen_mm,
        "height_of_o": np.ptp(an_o[:, 1]) + pen_mm,
        "width_of_o": np.ptp(an_o[:, 0]) + pen_mm,
        "left_margin": ink[:, 0].min() - pen_mm / 2,
        "right_margin": 190 - ink[:, 0].max() - pen_mm / 2,
        "top_margin": ink[:, 1].min() - pen_mm / 2,
    }


@pytest.mark.parametrize(
    ("hand", "pen_mm", "lean_degrees", "sag_mm"),
    [
        (Hand(3.0, 0.8, 0.7, 1.0, 0, 0.32, 1.7, 0, 0), 0.36, 0, 3.0),
        (Hand(2.4, 1.2, 1.1, 1.15, 0, 0.4, 2.3, 0, 0), 0.275, 20, 4.0),
        (Hand(3.4, 0.6, 0.9, 0.9, 0, 0.36, 1.3, 0, 0), 0.53, -12, 2.5),
    ],
)
def test_text_of_known_geometry_is_measured_within_5_percent(hand, pen_mm, lean_degrees, sag_mm):
    paths, truth = geometry(hand, pen_mm, lean_degrees, sag_mm)
    analysis = analyse(drawn(paths, pen_mm))
    assert word_count(analysis) == LINES * len(LINE.split())
    assert {name: means(analysis)[name] for name in truth} == pytest.approx(truth, rel=0.05)


@functools.cache
def wandering_page(hand, dpi=300):
    paths = write(" ".join(TEXTS), EVEN_HANDS[hand], 0)
    return drawn([path + [0, 1.5] * np.sin(path[:, :1] / 45) for path in paths], dpi=dpi, size_mm=(180, 185))


CHANGES = {
    "turned": turned,
    "ruled in black": ruled,
    "ruled and turned": lambda grey: turned(ruled(grey, 120)),
    "dashed": lambda grey: ruled(grey, inked=(14, 26)),
    "squared": squared,
}


@pytest.mark.parametrize("hand", ["upright-print", "slanted-cursive"])
@pytest.mark.parametrize("change", [200, 600, *CHANGES])
def test_resolution_turning_and_ruling_leave_the_measures_alone(hand, change):
    page = wandering_page(hand)
    plain = analyse(page)
    changed = analysed(CHANGES[change](page.grey)) if change in CHANGES else analyse(wandering_page(hand, change))
    # Turning the writing on its sheet does change its margins.
    assert moved(plain, changed, hand, but="margin" if "turned" in str(change) else ()) == {}
    assert changed.style.label == plain.style.label
    assert changed.skew_degrees == pytest.approx(plain.skew_degrees - 5 * ("turned" in str(change)), abs=0.1)


@pytest.mark.parametrize("change", [2 / 3, 2, "turned", "ruled in black"])
def test_the_same_holds_for_the_usual_real_page(shared, change):
    shares = []
    for file in ("a01-000u", "a01-053", "b05-045", "c06-087", "e04-030"):
        grey = np.pad(next(read_file(next((shared / "corpus/iam").glob(f"{file}*")))).grey, 120, constant_values=255)
        if change in CHANGES:
            changed = analysed(CHANGES[change](grey))
        else:
            resized = cv2.resize(grey, None, fx=change, fy=change, interpolation=cv2.INTER_AREA)
            changed = analyse(Page(resized, change * PX_PER_MM))
        plain = {name: mean for name, mean in means(analysed(grey)).items() if "margin" not in name}
        shares.append({name: abs(means(changed).get(name, 0) / mean - 1) for name, mean in plain.items()})
    usual = {name: np.median([page[name] for page in shares if name in page]) for name in shares[0]}
    assert {name: share for name, share in usual.items() if share > (0.08 if "_of_" in name else 0.03)} == {}


def test_each_number_is_the_summary_of_samples_that_lie_on_ink():
    page = wandering_page("upright-print")
    for measure in analyse(page).measures.values():
        values = [sample.value for sample in measure.samples]
        assert (measure.count, measure.mean) == (len(values), pytest.approx(np.mean(values), abs=1e-4))
        assert measure.sd == (pytest.approx(np.std(values, ddof=1), abs=1e-4) if len(values) > 1 else None)
        for x, y, w, h in (sample.box for sample in measure.samples):
            ink = page.grey[y : y + h, x : x + w] < 200
            assert all(side.any() for side in (ink[0], ink[-1], ink[:, 0], ink[:, -1]))


def test_with_no_scale_lengths_stay_in_pixels():
    page = wandering_page("upright-print")
    unscaled, scaled = analyse(dataclasses.replace(page, px_per_mm=None)).measures, analyse(page).measures
    assert (unscaled["word_gap"].unit, unscaled["slant"]) == ("px", scaled["slant"])
    assert unscaled["word_gap"].mean == pytest.approx(scaled["word_gap"].mean * PX_PER_MM, rel=1e-3)


def test_a_pen_gives_speed_lifts_and_pressure_but_no_width_or_margins():
    paths = write(LINE, EVEN_HANDS["upright-print"], 0)
    seconds = [np.append(0, np.hypot(*np.diff(path, axis=0).T).cumsum()) / 40 for path in paths]
    dynamics = [np.column_stack([own, np.full(len(own), (400, 800)[i % 2])]) for i, own in enumerate(seconds)]
    measures = analyse(rasterise(Strokes(tuple(paths), 1, tuple(dynamics)))).measures
    assert (measures["pen_speed"].mean, measures["pen_speed"].unit) == (pytest.approx(40, rel=1e-3), "mm/s")
    assert [sample.value for sample in measures["pen_lifts"].samples] == [len(word) - 1 for word in LINE.split()]
    assert {sample.value for sample in measures["relative_pressure"].samples} == {0.5, 1}
    assert not {"stroke_width", "left_margin"} & measures.keys()
    bare = analyse(rasterise(Strokes(tuple(paths), 1))).measures
    assert measures.keys() - bare.keys() == {"pen_speed", "relative_pressure"}
