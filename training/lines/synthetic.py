"""Synthetic lines, for what the transcriptions cannot teach: where letters begin and end, and what print is."""

import dataclasses
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkstand.analysis.geometry import Floats
from inkstand.analysis.layout.normalise import CENTRE_ROW, MARGIN_COLUMNS, MIDDLE_ROWS, ROWS
from inkstand.demo.hands import random_hand, write
from inkstand.demo.samples import as_image
from inkstand.drivers.errors import RefusalError
from inkstand.drivers.page import Page, Pixels
from training.characters.augment import MIDDLE_ZONE_PX, Compositor
from training.lines.examples import ZOOM, Example, as_symbols, page_strips, sideways

# From Debian's packages, which the model card names. The rest of each family is symbols or imitates handwriting.
FONT_FOLDERS = (Path("/usr/share/fonts"), Path("/usr/share/texmf/fonts"))
FONT_FAMILIES = "DejaVuS|Liberation|Carlito|Caladea|OpenSans|Nimbus|URW|C059|P052|lm(roman|sans|mono)10"
LINES_PER_PAGE = 8


def composed(compositor: Compositor, text: str, chance: random.Random) -> Example:
    """Isolated glyphs set on a baseline, apart or joined."""
    text = " ".join(re.sub("[^A-Za-z0-9 ]", "", text.upper() if chance.random() < 0.2 else text).split()) or "a"
    canvas, edges = compositor.line(text)
    all_tall = text == text.upper()
    zoom = ZOOM * MIDDLE_ROWS / MIDDLE_ZONE_PX * (chance.uniform(0.55, 0.8) if all_tall else 0.95)
    centre = (2.1 if all_tall else 2.5) * MIDDLE_ZONE_PX
    stretch, margin = ZOOM * chance.uniform(8.5, 12) * len(text) / edges[-1, 1], ZOOM * MARGIN_COLUMNS
    to_strip = np.array([[stretch, 0, margin], [0, zoom, ZOOM * CENTRE_ROW - zoom * centre]])
    size = (round(stretch * edges[-1, 1]) + 2 * margin, ZOOM * ROWS)
    return Example(np.asarray(cv2.warpAffine(canvas, to_strip, size)), text, stretch * edges + margin)


def figures(chance: random.Random) -> str:
    """Dates, sums and numbers of accounts, which running text seldom has."""
    return " ".join(str(chance.randrange(10 ** chance.randint(1, 7))) for _ in range(chance.randint(1, 4)))


def drawn(texts: Sequence[str], chance: random.Random) -> Iterator[Example]:
    """Evenly drawn strokes, so that evenness alone is not taken for print."""
    hand = random_hand(chance)
    text = " ".join(re.sub("[^a-z ]", "", chance.choice(texts).lower()).split()[:5]) or "a"
    strips = page_strips(Page(np.asarray(as_image(write(text, hand, chance.getrandbits(32)))), None))
    if len(strips) == 1:
        yield Example(strips[0].picture(ZOOM), text)


def installed_fonts(fewest: int, families: str = FONT_FAMILIES) -> list[Path]:
    fonts = sorted(f for folder in FONT_FOLDERS for f in folder.rglob("*.[ot]tf") if re.match(families, f.name))
    if len(fonts) < fewest:
        raise RefusalError("Install the font packages that models/MODEL_CARD.md names.")
    return fonts


def printed(font_file: Path, texts: Sequence[str], chance: random.Random) -> Iterator[Example]:
    """A typeset page, blurred and roughened as by a printer and a scanner."""
    size = round(np.exp(chance.uniform(np.log(18), np.log(64))))
    lines = [as_symbols(chance.choice(texts)) for _ in range(LINES_PER_PAGE)]
    lines = [line.upper() for line in lines] if chance.random() < 0.15 else lines
    page = Image.new("L", (45 * size, 3 * size * LINES_PER_PAGE), 255)
    font, spacing = ImageFont.truetype(font_file, size), size * chance.uniform(0.25, 1)
    ImageDraw.Draw(page).multiline_text((size, size), "\n".join(lines), 0, font, spacing=spacing)
    scan = Page(scanned(np.asarray(page), chance), None)
    if len(strips := page_strips(scan)) == len(lines):
        yield from (Example(s.picture(ZOOM), text, printed=True) for s, text in zip(strips, lines, strict=True))
    if chance.random() < 0.3:
        yield from (dataclasses.replace(example, printed=True) for example in sideways(scan, 90))


def scanned(grey: Pixels, chance: random.Random) -> Pixels:
    turn = cv2.getRotationMatrix2D((0, 0), chance.gauss(0, 0.5), 1)
    noise = np.random.default_rng(chance.getrandbits(32)).normal(0, chance.uniform(0, 0.25), grey.shape)
    ink: Floats = cv2.warpAffine(~grey, turn, grey.shape[::-1]) * (1 + noise)
    ink = cv2.GaussianBlur(ink, (0, 0), chance.uniform(0.3, 1.1)) * chance.uniform(0.8, 1.8)
    return ~np.clip(ink, 0, 255).astype(np.uint8)
