"""The analysis under qemu, on Debian's arm64 Python and the aarch64 wheels, against this machine's.

Emulation says nothing about speed.
"""

import csv
import json
import os
import shutil
import sys

import pytest

from appliance.doctor.self_test import misses
from tests.machines.box import run
from tests.support import ROOT, json_lines, need_program

PAGES_OF_EACH_SET = int(os.environ.get("INKSTAND_ARM_PAGES", 3))
# A Raspberry Pi 4's, and a Pi 5's, for which the networks take other kernels.
PROCESSORS = {
    "cortex-a72": ("0xd08", "fp asimd crc32 cpuid"),
    "cortex-a76": ("0xd0b", "fp asimd crc32 atomics fphp asimdhp cpuid asimdrdm lrcpc dcpop asimddp"),
}
PLATFORMS = [f"--platform=manylinux_2_{glibc}_aarch64" for glibc in range(17, 37)]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root, packages = tmp_path_factory.mktemp("arm64"), "--include=python3,libstdc++6"
    run(need_program("debootstrap"), "--download-only", "--arch=arm64", "--variant=minbase", packages, "bookworm", root)
    for package in root.glob("var/cache/apt/archives/*.deb"):
        if package.name.startswith(("lib", "python", "zlib")):
            run("dpkg-deb", "--extract", package, root)
    wheels = *PLATFORMS, "--python-version=3.11", "--only-binary=:all:", "--constraint", ROOT / "requirements.lock"
    run(sys.executable, "-m", "pip", "install", "--quiet", *wheels, "--target", root / "site", ROOT)
    yield root
    shutil.rmtree(root)


def on_arm(root, processor, code, *words):
    part, features = PROCESSORS[processor]
    about = f"Features\t: {features}\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: {part}\n"
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc/cpuinfo").write_text("".join(f"processor\t: {core}\n{about}\n" for core in range(os.cpu_count())))
    qemu = need_program("qemu-aarch64-static"), "-L", root, "-cpu", processor
    code = f"import platform; assert platform.machine() == 'aarch64'; {code}"
    environment = {"PYTHONHOME": f"{root}/usr", "PYTHONPATH": f"{root}/site", "OPENBLAS_NUM_THREADS": "1"}
    said = run(*qemu, root / "usr/bin/python3", "-P", "-c", code, *words, env=environment)
    return [json.loads(line) for line in said.splitlines()]


@pytest.mark.parametrize("processor", PROCESSORS)
def test_the_self_test_passes(root, processor):
    code = "import json; from appliance.doctor.self_test import answers; print(json.dumps(answers()))"
    assert misses(*on_arm(root, processor, code)) == []


def test_real_pages_get_the_same_flags_and_ratios(root, shared):
    with (shared / "corpus/pages.csv").open(encoding="utf-8") as table:
        rows = sorted((row for row in csv.DictReader(table) if row["split"] == "test"), key=lambda row: row["writer"])
    sets = [[row["file"] for row in rows if row["set"] == name] for name in ("iam", "csafe", "copiste", "ondb")]
    files = [shared / "corpus" / file for own in sets for file in own[:PAGES_OF_EACH_SET]]
    command = "from appliance.cli import main; main()"
    here, there = json_lines("compare", *files), on_arm(root, "cortex-a72", command, "compare", "--json", *files)
    pairs = [(a["log10_lr"], b["log10_lr"]) for a, b in zip(here, there, strict=True)]
    assert [a is None for a, _ in pairs] == [b is None for _, b in pairs]
    apart = [abs(a - b) for a, b in pairs if a is not None]
    unbounded = sum(not pair["evidence"]["bounded"] for pair in here if pair["evidence"])
    scores = max(abs(a["score"] - b["score"]) for a, b in zip(here, there, strict=True))
    print(f"{len(files)} pages; {len(apart)} ratios, {unbounded} within the bounds; at most {max(apart):.2f} apart")
    print(f"The scores of {len(pairs)} pairs are at most {scores:.4f} apart")
    assert unbounded
    assert max(apart) <= 0.1
    here, there = json_lines("analyse", *files), on_arm(root, "cortex-a72", command, "analyse", "--json", *files)
    assert [page["style"]["label"] for page in here] == [page["style"]["label"] for page in there]
