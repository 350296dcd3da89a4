"""Ink that was used twice, and writing that no hand made."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from inkstand.analysis.pipeline import analyse
from inkstand.demo.hands import HANDS, write
from inkstand.demo.samples import TEXTS, as_inkml, as_png
from tests.analysis.comparing import analysed_file, between, files_by_writer, kinds, known, real
from tests.analysis.drawing import analysed, turned
from tests.support import only_page


@pytest.fixture(scope="module")
def source(shared):
    scan = real(shared, "w0036_s01_pWOZ")
    return scan.grey, analyse(scan)


def marked(result, side):
    return [place.box for place in result.declined[0].places if place.side == side]


@pytest.mark.parametrize(
    "change",
    [
        lambda grey: grey,
        lambda grey: cv2.erode(turned(grey, -4), np.ones((3, 3), np.uint8)),
        lambda grey: cv2.resize(grey, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA),
        lambda grey: np.rot90(grey),
    ],
)
def test_a_copy_with_a_third_cut_off_is_the_same_ink_and_only_that_part_is_marked(source, change):
    grey, whole = source
    cut = grey.shape[1] * 2 // 3
    result = between(analysed(change(grey[:, :cut])), whole)
    assert kinds(result) == ["same ink"]
    assert len(marked(result, "b")) >= 10
    assert max(box.x + box.w / 2 for box in marked(result, "b")) < cut


def test_the_words_that_were_pasted_into_a_new_letter_are_marked_where_they_came_from(source):
    grey, whole = source
    taken = sorted((word for line in whole.lines for word in line.words), key=lambda word: -word.w)[:12]
    letter = np.full((900, 2600), 255, np.uint8)
    for number, (x, y, w, h) in enumerate(taken):
        word = cv2.resize(grey[y : y + h, x : x + w], None, fx=1.15, fy=1.15)
        top, left = 100 + number // 4 * 250, 60 + number % 4 * 620
        letter[top : top + len(word), left : left + word.shape[1]] = word
    result = between(analysed(letter), whole)
    assert kinds(result)[-1] == "same ink"
    assert set(found := [place.box for place in result.declined[-1].places if place.side == "b"]) <= set(taken)
    assert len(found) >= 8


@pytest.mark.parametrize("name", ["greek-en", "greek"])
def test_dictated_text_that_one_person_wrote_twice_is_neither_copied_nor_machine_made(shared, name):
    for first, second, *_ in [files for files in files_by_writer(shared, name) if files[1:]][:3]:
        declined = between(analysed_file(first), analysed_file(second)).declined
        assert {decline.kind for decline in declined}.isdisjoint({"same ink", "machine-made"})


@pytest.mark.parametrize("as_file", [as_png, as_inkml])
def test_letters_that_repeat_exactly_are_machine_made(as_file):
    plotter = replace(HANDS["slanted-cursive"], tremor=0)
    first, second = (analyse(only_page(as_file(write(text, plotter, 0)))) for text in TEXTS)
    assert (first.machine_made, known().machine_made) == (True, False)
    assert kinds(result := between(first, second))[:2] == ["machine-made"] * 2
    assert marked(result, "a") == [line.box for line in first.lines]
