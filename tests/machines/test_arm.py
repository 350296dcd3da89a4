"""The analysis under qemu, on Debian's arm64 Python and the aarch64 wheels, against this machine's.

Emulation says nothing about speed.
"""

import csv
import json
import os
import shutil
import sys

import numpy as np
import pytest

from inkstand.analysis.evidence.calibration import shipped_calibration
from inkstand.doctor.self_test import misses
from tests.machines.box import run
from tests.support import ROOT, copy_checkout, need_program

PAGES_OF_EACH_SET = int(os.environ.get("INKSTAND_ARM_PAGES", 1))
PROCESSOR = os.environ.get("INKSTAND_ARM_PROCESSOR", "cortex-a76")
# A Raspberry Pi 4's, and a Pi 5's, for which the networks take other kernels.
PROCESSORS = {
    "cortex-a72": ("0xd08", "fp asimd crc32 cpuid"),
    "cortex-a76": ("0xd0b", "fp asimd crc32 atomics fphp asimdhp cpuid asimdrdm lrcpc dcpop asimddp"),
}
PLATFORMS = [f"--platform=manylinux_2_{glibc}_aarch64" for glibc in range(17, 37)]
# `analyse` and then `compare` would emulate each page twice.
FLAGS_AND_PAIRS = """
import itertools, json, sys
import inkstand
from inkstand.cli.batch import Batch
files = [pages for _, pages in Batch(True).analysed(sys.argv[1:])]
print(json.dumps([page.style.label for pages in files for page in pages]))
results = [inkstand.compare(a, b) for a, b in itertools.combinations(map(inkstand.pool, files), 2)]
print(json.dumps([(result.score, result.log10_lr) for result in results]))
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root, packages = tmp_path_factory.mktemp("arm64"), "--include=python3,libstdc++6"
    run(need_program("debootstrap"), "--download-only", "--arch=arm64", "--variant=minbase", packages, "bookworm", root)
    for package in root.glob("var/cache/apt/archives/*.deb"):
        if package.name.startswith(("lib", "python", "zlib")):
            run("dpkg-deb", "--extract", package, root)
    # pip reads the markers as for the Python that runs it, so those for 3.11 are made to hold.
    lock = (ROOT / "requirements.lock").read_text()
    (pins := root / "pins").write_text(lock.replace("'3.12'", "'99'"))
    wheels = *PLATFORMS, "--python-version=3.11", "--only-binary=:all:", "--constraint", pins
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        *wheels,
        "--target",
        root / "site",
        copy_checkout(root / "checkout"),
    )
    yield root
    shutil.rmtree(root)


def on_arm(root, processor, code, *words):
    part, features = PROCESSORS[processor]
    about = f"Features\t: {features}\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: {part}\n"
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc/cpuinfo").write_text("".join(f"processor\t: {core}\n{about}\n" for core in range(os.cpu_count())))
    qemu = need_program("qemu-aarch64-static"), "-L", root, "-cpu", processor
    code = f"import platform; assert platform.machine() == 'aarch64'\n{code}"
    environment = {"PYTHONHOME": f"{root}/usr", "PYTHONPATH": f"{root}/site", "OPENBLAS_NUM_THREADS": "1"}
    said = run(*qemu, root / "usr/bin/python3", "-P", "-c", code, *words, env=environment)
    return [json.loads(line) for line in said.splitlines()]


@pytest.mark.parametrize("processor", PROCESSORS)
def test_the_self_test_passes(root, processor):
    code = "import json; from inkstand.doctor.self_test import answers; print(json.dumps(answers()))"
    assert misses(*on_arm(root, processor, code)) == []


def test_real_pages_get_the_same_flags_and_ratios(root, shared):
    with (shared / "corpus/pages.csv").open(encoding="utf-8") as table:
        rows = sorted((row for row in csv.DictReader(table) if row["split"] == "test"), key=lambda row: row["writer"])
    sets = [[row["file"] for row in rows if row["set"] == name] for name in ("iam", "csafe", "copiste", "ondb")]
    files = [shared / "corpus" / file for own in sets for file in own[:PAGES_OF_EACH_SET]]
    here = map(json.loads, run(sys.executable, "-c", FLAGS_AND_PAIRS, *files).splitlines())
    (flags, pairs), (arm_flags, arm_pairs) = here, on_arm(root, PROCESSOR, FLAGS_AND_PAIRS, *files)
    (scores, ratios), (arm_scores, arm_ratios) = (np.array(each, float).T for each in (pairs, arm_pairs))
    apart, scores_apart = np.nanmax(np.abs(ratios - arm_ratios)), np.abs(scores - arm_scores).max()
    print(f"{len(flags)} pages, {len(pairs)} pairs. At most {apart:.2f} apart in log10 LR, {scores_apart:.4f} in score")
    assert flags == arm_flags
    assert np.array_equal(np.isnan(ratios), np.isnan(arm_ratios))
    assert apart <= 0.1
    steepest = max(slope for curve in shipped_calibration().curves.values() for slope in curve.slopes)
    assert steepest * scores_apart <= 0.1, "most ratios lie at a bound, which would hide a difference"
