"""What is handwriting and what is not, on synthetic pages."""

import textwrap

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from inkstand.analysis.pipeline import analyse
from inkstand.analysis.preprocess.background import cleaned
from inkstand.analysis.preprocess.binarise import find_ink
from inkstand.analysis.results import AnalysisError
from inkstand.demo.samples import TEXTS
from inkstand.drivers.page import Page
from tests.analysis.drawing import analysed, lightened, means, moved, ruled, squared, turned, word_count
from tests.support import even_page, only_page

WORDS = len(TEXTS[0].split())


def typeset(text, width, height, size=38):
    """In Pillow's own font, which the network was not trained on."""
    page = Image.new("L", (width, height), 255)
    ImageDraw.Draw(page).multiline_text((150, 60), textwrap.fill(text, 90), 0, ImageFont.load_default(size), spacing=14)
    return np.asarray(page)


def from_the_back(grey):
    return lightened(cv2.GaussianBlur(np.roll(grey[:, ::-1], 60, axis=0), (0, 0), 1.5), 0.35)


def shaded(grey):
    return np.pad((grey * np.linspace(0.4, 0.9, grey.shape[1])).astype(np.uint8), 150, constant_values=8)


def punched(grey):
    grey = grey.copy()
    for y, thickness in ((230, cv2.FILLED), (490, 3), (750, cv2.FILLED)):
        cv2.circle(grey, (100, y), 35, 30, thickness)
    return cv2.circle(grey, (105, 753), 34, 255, cv2.FILLED)


def with_scanner_edges(grey):
    grey = cv2.fillPoly(grey.copy(), [np.array([(0, 0), (grey.shape[1], 0), (0, 50)])], 15)
    grey[:, -22:] = grey[-4:] = 10
    return grey


def with_margin_line(grey):
    return cv2.line(grey.copy(), (215, 0), (222, len(grey)), 90, 2)


def under_print(grey):
    return np.vstack([typeset(TEXTS[1].capitalize() * 2, grey.shape[1], 400), grey])


PAPERS = {
    "shaded": shaded,
    "pencil": lambda grey: lightened(grey, 0.33),
    "dark theme": np.invert,
    "punched": punched,
    "pencil beside black holes": lambda grey: with_scanner_edges(punched(lightened(grey, 0.3))),
    "scanner edges": with_scanner_edges,
    "margin line": with_margin_line,
    "dotted": lambda grey: ruled(grey, inked=(4, 12)),
    "pencil on black rules": lambda grey: ruled(lightened(grey, 0.4), thickness=1),
    "show-through": lambda grey: np.minimum(grey, from_the_back(grey)),
    "under print": under_print,
    "pencil under print": lambda grey: under_print(lightened(grey, 0.33)),
}


@pytest.mark.parametrize("paper", PAPERS)
def test_the_paper_does_not_change_the_measures(paper):
    page = even_page()
    plain, changed = analyse(page), analysed(PAPERS[paper](page.grey))
    assert (len(changed.lines), word_count(changed), changed.style.label) == (len(plain.lines), WORDS, "print")
    for name in ("upper_zone", "middle_zone", "word_gap", "letter_spacing", "slant", "left_margin", "height_of_a"):
        assert means(changed)[name] == pytest.approx(means(plain)[name], rel=0.04), name


@pytest.mark.parametrize("ink", [(25, 25, 30), (40, 70, 200), (225, 45, 50), (150, 150, 155)])
def test_black_blue_red_and_pencil_on_tinted_ruled_paper(ink, tmp_path):
    grey = even_page().grey
    paper = np.where(ruled(np.full_like(grey, 255))[..., None], (250, 246, 225), (165, 195, 230))
    cover = 1 - grey[..., None] / 255
    Image.fromarray((paper * (1 - cover) + cover * ink).astype(np.uint8)).save(tmp_path / "page.jpg", quality=85)
    analysis = analyse(only_page((tmp_path / "page.jpg").read_bytes()))
    assert (word_count(analysis), analysis.style.label) == (WORDS, "print")


@pytest.mark.parametrize("rule", [ruled, squared, lambda grey: ruled(grey, tilt=190)])
def test_a_stroke_that_crosses_a_rule_stays_whole(rule):
    grey = np.full((900, 2000), 255, np.uint8)
    for index, lean in enumerate(range(-150, 151, 20)):
        cv2.line(grey, (200 + 100 * index, 300), (200 + 100 * index + lean, 560), 0, 3)
    ink = find_ink(cleaned(Page(np.ascontiguousarray(rule(grey)), None)))
    assert len(ink.component_heights) == 16
    assert len(ink.xs) == pytest.approx(np.sum(grey == 0), rel=0.04)


@pytest.mark.parametrize("hand", ["upright-print", "slanted-cursive"])
@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_page_is_turned_upright_and_its_boxes_stay_on_the_page_as_displayed(hand, quarters):
    page = even_page(hand)
    upright, lying = analyse(page), analysed(grey := np.rot90(page.grey, -quarters))
    assert (upright.turn_degrees, lying.turn_degrees, lying.style.label) == (0, 90 * quarters, upright.style.label)
    assert moved(upright, lying, hand, but="drift") == {}  # which is next to nothing on this page
    (x, y, w, h), (left, top, width, height) = lying.lines[0].words[0], upright.lines[0].words[0]
    first_word = page.grey[top : top + height, left : left + width]
    assert np.array_equal(np.rot90(grey[y : y + h, x : x + w], quarters), first_word)


def test_print_is_set_aside_where_it_is():
    analysis = analysed(under_print(even_page().grey))
    assert {(each.kind, each.box.y + each.box.h < 400) for each in analysis.set_aside} == {("print", True)}


def test_a_printed_label_is_parted_from_the_writing_beside_it():
    grey = np.pad(even_page(text="the parcel was left at the gate").grey, ((0, 0), (700, 0)), constant_values=255)
    label = np.roll(typeset("Statement of the witness:", *grey.shape[::-1], size=56), 150, axis=0)
    analysis = analysed(np.minimum(grey, label))
    assert (word_count(analysis), [each.kind for each in analysis.set_aside]) == (7, ["print"])


BLANK = np.full((1100, 1800), 255, np.uint8)
UNWRITTEN = {
    "white": (lambda: BLANK, "blank"),
    "black": (lambda: ~BLANK, "blank"),
    "a pixel": (lambda: np.zeros((1, 1)), "blank"),
    "noise": (lambda: np.random.default_rng(0).normal(225, 6, (900, 700)), "blank"),
    "a pad's sheet": (lambda: with_scanner_edges(punched(with_margin_line(ruled(BLANK, 100)))), "blank"),
    "squared and askew": (lambda: turned(squared(BLANK)), "blank"),
    "print": (lambda: typeset(" ".join(TEXTS) * 3, 2000, 1100), "printed"),
    "print on its side": (lambda: np.rot90(typeset(" ".join(TEXTS) * 3, 2000, 1100)), "printed"),
    "the back of a page": (lambda: from_the_back(even_page().grey), "mirrored"),
}


@pytest.mark.parametrize("name", UNWRITTEN)
def test_a_page_with_no_handwriting_says_why_and_has_no_measures_or_flag(name):
    draw, content = UNWRITTEN[name]
    analysis = analysed(draw())
    assert (analysis.content, analysis.lines, analysis.measures) == (content, (), {})
    assert (analysis.style.label, analysis.style.p_print) == ("undetermined", None)


@pytest.mark.parametrize(("level", "cause"), [(0.15, "separate marks"), (0, "too dark")])
def test_a_picture_is_refused(level, cause):
    speckle = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 1, (3000, 2400)), (0, 0), 2) < level
    with pytest.raises(AnalysisError, match=f"{cause}.*picture or a dithered scan"):
        analysed(speckle * 255)


def test_writing_wider_than_the_limit_is_refused():
    with pytest.raises(AnalysisError, match="32,000 pixels across"):
        analysed(np.tile(even_page().grey[170:300], (1, 16)))
