"""The networks. CI runs this folder under both TFLite runtimes."""

import dataclasses

import numpy as np
import pytest

from inkstand.analysis.pipeline import analyse
from inkstand.analysis.recognition.runtime import Interpreter, character_network
from inkstand.analysis.results import Box
from inkstand.demo.hands import HANDS, write
from inkstand.models import CHARACTER_NETWORK, LINE_NETWORK, STYLE_NETWORK
from tests.analysis.drawing import PX_PER_MM, drawn
from tests.support import synthetic_page
from training.characters import glyph_sets
from training.characters.accuracy import accuracy_pct


@pytest.mark.parametrize("model", [CHARACTER_NETWORK, LINE_NETWORK, STYLE_NETWORK])
def test_the_model_is_integer_throughout(model):
    interpreter = Interpreter(model_path=str(model))
    assert {tensor["dtype"] for tensor in interpreter.get_tensor_details()} == {np.int8, np.int32}


def test_separate_letters_are_read():
    read = analyse(synthetic_page(text="bake the old worm")).characters
    assert "".join(character.letter for character in sorted(read, key=lambda c: c.box.x)).lower() == "baketheoldworm"


@pytest.mark.parametrize("hand", ["upright-print", "slanted-cursive"])
def test_each_letter_s_box_is_round_that_letter_in_joined_words_too(hand):
    """With no tremor, the same words drawn unjoined show where each letter is."""
    text, steady = "a good dog can always drag her bone home", dataclasses.replace(HANDS[hand], tremor=0)
    apart = [path * PX_PER_MM for path in write(text, dataclasses.replace(steady, joined_share=0), 0)]
    boxes = [Box(*path.min(axis=0) - 2, *np.ptp(path, axis=0) + 4) for path in apart]
    letters = analyse(drawn(write(text, steady, 0))).letters
    truth = list(zip(text.replace(" ", ""), boxes, strict=True))
    overlaps = [
        max((each.box.overlap(box) for letter, box in truth if letter == each.letter), default=0) for each in letters
    ]
    assert np.sum(np.array(overlaps) > 0.5) >= len(truth) - 2
    assert np.mean(overlaps) > 0.7


def test_joined_words_are_not_characters():
    analysis = analyse(synthetic_page("slanted-cursive", "and the was her not has men one"))
    assert analysis.style.discreteness == 0


def test_accuracy_on_unseen_writers(shared):
    glyphs = glyph_sets.load(shared / "corpus", "sd19", "test")
    accuracy = accuracy_pct(character_network().run(glyphs.cells())["logits"], glyphs.classes)
    assert accuracy["capitals"] >= 97.5
    assert accuracy["digits"] >= 99.2
