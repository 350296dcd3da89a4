"""Prints the model card's accuracy table, on writers that training never saw.

python -m training.report_characters CORPUS
"""

import argparse
from pathlib import Path

import keras

from inkstand.analysis.recognition.runtime import character_network
from training import glyph_sets
from training.character_accuracy import GROUPS, accuracy_pct
from training.characters import BATCH, FLOAT_NETWORK, as_input


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    float_network = keras.saving.load_model(FLOAT_NETWORK)
    print("| set | weights |", " | ".join(GROUPS), "|")
    for name in ("sd19", "unipen"):
        glyphs = glyph_sets.load(corpus, name, "test")
        cells = glyphs.cells()
        for weights, logits in (
            ("float", float_network.predict(as_input(cells), BATCH, verbose=0)),
            ("int8", character_network().run(cells)["logits"]),
        ):
            figures = accuracy_pct(logits, glyphs.classes).values()
            print(f"| {name.upper()} | {weights} |", " | ".join(f"{figure:.2f}" for figure in figures), "|")


if __name__ == "__main__":
    main()
