"""Writes the models' checksums, and the self-test's synthetic samples with the models' answers for them."""

import json

from inkstand.demo.hands import HANDS, write
from inkstand.demo.samples import LABEL, TEXTS, as_image, as_inkml, as_png
from inkstand.doctor.self_test import KNOWN_ANSWERS, SAMPLES, answers
from inkstand.doctor.slow_checks import slow_checks
from inkstand.drivers.errors import RefusalError
from inkstand.models import CHECKSUMS, SELF_TEST, checksums
from inkstand.settings import Settings
from training.staging import Figures, Staging

DPI, CHARACTERS = 200, 130


def rebuild(staging: Staging) -> Figures:
    """It ends with the checks that the appliance makes before it analyses anything."""
    CHECKSUMS.write_text("".join(f"{line}\n" for line in checksums()))
    SELF_TEST.mkdir(exist_ok=True)
    png, jpeg, inkml = (SELF_TEST / name for name in SAMPLES)
    first, second = (text[:CHARACTERS] for text in TEXTS)
    png.write_bytes(as_png(write(first, HANDS["upright-print"], 0), DPI))
    as_image(write(second, HANDS["upright-print"], 1), DPI).save(jpeg, dpi=(DPI, DPI), comment=LABEL)
    inkml.write_bytes(as_inkml([path[::2] for path in write(second, HANDS["slanted-cursive"], 2)]))
    KNOWN_ANSWERS.write_text(json.dumps(answers(), indent=1) + "\n")
    if faults := [finding.detail for finding in slow_checks(Settings()) if finding.state != "ok"]:
        raise RefusalError(" ".join(faults))
    return {}
