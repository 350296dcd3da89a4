"""The classifier. CI runs this folder under both TFLite runtimes."""

import numpy as np

from appliance.analysis.network import Interpreter, shipped_network
from appliance.analysis.pipeline import analyse
from models import CHARACTER_NETWORK, CHARACTERS
from tests.support import synthetic_page
from training import glyph_sets
from training.character_accuracy import accuracy_pct


def test_the_model_is_integer_throughout():
    interpreter = Interpreter(model_path=str(CHARACTER_NETWORK))
    assert {tensor["dtype"] for tensor in interpreter.get_tensor_details()} == {np.int8, np.int32}
    assert sorted(output["shape"][1] for output in interpreter.get_output_details()) == [len(CHARACTERS) + 1, 128]


def test_separate_letters_are_read():
    read = analyse(synthetic_page(text="a b d e h k m n r t")).characters
    assert "".join(character.letter for character in sorted(read, key=lambda c: c.box.x)).lower() == "abdehkmnrt"


def test_joined_words_are_not_characters():
    analysis = analyse(synthetic_page("slanted-cursive", "and the was her not has men one"))
    assert analysis.style.discreteness == 0


def test_accuracy_on_unseen_writers(shared):
    glyphs = glyph_sets.load(shared / "corpus", "sd19", "test")
    accuracy = accuracy_pct(shipped_network().read(glyphs.cells()).logits, glyphs.classes)
    assert accuracy["capitals"] >= 97.5
    assert accuracy["digits"] >= 99.2
