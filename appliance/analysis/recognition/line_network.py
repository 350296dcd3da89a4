"""What the line network makes of each line, frame by frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from inkstand.analysis.geometry import Flags, Floats, Numbers
from inkstand.analysis.layout.normalise import Strip
from inkstand.analysis.recognition.runtime import line_network
from inkstand.analysis.recognition.script_network import script_network, side_by_side
from inkstand.analysis.recognition.tiling import Tiling
from inkstand.analysis.results import PictureError
from inkstand.models import CHARACTERS, COLUMNS_PER_FRAME, FAINT, NO_SCRIPT, POSES, PRINTED, SCRIPTS

CONTEXT_COLUMNS = 40
# About five letters. Fewer frames say little of what the ink is, or which way up.
FEWEST_FRAMES = 16
MOST_LOOKS = 2
INKED_SHADE = 40
FEWEST_DIFFERENT_LETTERS = 4
PLAIN_SCRIPT_SHARE = 0.7
SURE_ODDS = 6.0
# About 70,000 letters; a dense A3 page of print has 20,000.
MOST_COLUMNS = 800_000


@dataclass(frozen=True, eq=False)
class Reading:
    """Each array has one row for each frame.

    `reach` is the distance, in frames, to both ends of the frame's letter. `features` are the network's inner layers,
    still in int8 to spare memory. `tiling` is what the network was shown, and `in_tiling` this line's frames there.
    """

    strip: Strip
    inked: Flags
    symbols: Floats
    pose_odds: Floats
    print_odds: Floats
    script_odds: Floats
    reach: Floats
    features: dict[str, NDArray[np.int8]]
    tiling: Tiling
    in_tiling: slice

    @cached_property
    def frames(self) -> int:
        """Those with ink."""
        return int(self.inked.sum())

    def chance(self, *poses: str) -> float:
        return sum(float(self._pose_chances[POSES.index(pose)]) for pose in poses)

    @cached_property
    def _pose_chances(self) -> Floats:
        """Neighbouring frames see the same ink, so a line counts as only a few independent looks."""
        looks = min(self.frames / FEWEST_FRAMES, MOST_LOOKS)
        return _softmax(self.pose_odds[self.inked].sum(axis=0, keepdims=True) * looks / max(self.frames, 1)).ravel()

    @cached_property
    def script_frames(self) -> Floats:
        """How many of the inked frames each script has, and then how many are in none."""
        return np.asarray(self.frames * _softmax(self._mean_script_odds[None, : NO_SCRIPT + 1])[0])

    @cached_property
    def _mean_script_odds(self) -> Floats:
        """The script network judges by the mean of many frames. Those of a short line are taken as less sure."""
        return np.asarray(self.script_odds[self.inked].sum(axis=0, dtype=float) / max(self.frames, 2 * FEWEST_FRAMES))

    @cached_property
    def is_plainly_not_latin(self) -> bool:
        """Whether it is upright writing in another script."""
        frames = self.script_frames[SCRIPTS.index("Latin") + 1 : NO_SCRIPT].sum()
        return bool(frames > PLAIN_SCRIPT_SHARE * max(self.frames, FEWEST_FRAMES))

    @property
    def faintness(self) -> float:
        """The chance that the pen was faint, or skipped."""
        return float(1 + np.tanh(self.script_odds[self.inked, FAINT].sum(dtype=float) / max(self.frames, 1) / 2)) / 2

    @property
    def holds_a_letter(self) -> bool:
        return self.is_plainly_not_latin or bool(self.symbols[:, : len(CHARACTERS)].sum(axis=1).max() > 0.5)

    def is_legible(self, among_inked: slice = slice(None)) -> bool:
        """An even row of strokes, loops or noughts is not."""
        chances = self.symbols[self.inked][among_inked, : len(CHARACTERS)].max(axis=0, initial=0)
        return self.is_plainly_not_latin or bool(np.sum(chances > 0.85) >= FEWEST_DIFFERENT_LETTERS)

    def pooled_features(self, weights: Floats) -> Floats:
        """For each row of `weights`, the features' weighted sum over the frames."""
        return np.hstack([weights @ line_network().real(name, layer) for name, layer in self.features.items()])

    def to_px(self, frames: Numbers) -> Floats:
        """From frames to `Strip.upright`."""
        return self.strip.to_px(frames * float(COLUMNS_PER_FRAME))


def read_lines(strips: Sequence[Strip]) -> list[Reading]:
    if sum(strip.columns for strip in strips) > MOST_COLUMNS:
        raise PictureError("The page holds far more strokes than writing does, so it is a picture or a pattern.")
    network = line_network()
    tiling = Tiling([strip.picture() for strip in strips], network.columns, COLUMNS_PER_FRAME, CONTEXT_COLUMNS)
    raw = tiling.through(network)
    symbol_odds, kinds, reach = (network.real(name, raw.pop(name)) for name in ("symbols", "kinds", "reach"))
    script_odds = script_network().logits(side_by_side(raw))
    symbols = _softmax(symbol_odds)
    inked = tiling.end_to_end.max(axis=0).reshape(-1, COLUMNS_PER_FRAME).max(axis=1) > INKED_SHADE
    readings = (
        Reading(
            strip=strip,
            inked=inked[own],
            symbols=symbols[own],
            pose_odds=kinds[own, :-1],
            print_odds=kinds[own, -1],
            script_odds=script_odds[own],
            reach=reach[own],
            features={name: layer[own] for name, layer in raw.items()},
            tiling=tiling,
            in_tiling=own,
        )
        for strip, own in zip(strips, tiling.frames, strict=True)
    )
    return [_in_another_script(each) if each.is_plainly_not_latin else each for each in readings]


def _in_another_script(reading: Reading) -> Reading:
    """The line network knows Latin letters alone, and would often take the line for mirrored, or for no line."""
    upright = np.broadcast_to(SURE_ODDS * (np.array(POSES) == "upright"), reading.pose_odds.shape)
    printed = np.full(len(reading.inked), reading.script_odds[reading.inked, PRINTED].mean())
    return replace(reading, pose_odds=upright, print_odds=printed)


def _softmax(logits: Floats) -> Floats:
    """In double precision: processors differ in the last bit, and in single that is enough to move a pixel."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=float)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
