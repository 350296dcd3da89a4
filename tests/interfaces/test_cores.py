import io
import json
import subprocess
import sys

import pytest
from PIL import Image

from tests.support import synthetic_png


@pytest.fixture
def files(tmp_path):
    first, *others = (Image.open(io.BytesIO(synthetic_png(seed=seed, dpi=200))) for seed in range(5))
    first.save(tmp_path / "long.tif", save_all=True, append_images=others)
    first.save(tmp_path / "bad.tif", save_all=True, append_images=[*others[:2], Image.new("F", (9, 9))])
    first.save(tmp_path / "one.png")
    return tmp_path


def on_cores(count, *files):
    code = f"from inkstand.cli import batch, main; batch.usable_cores = lambda: {count}; main()"
    done = subprocess.run([sys.executable, "-c", code, "analyse", "--json", *files], capture_output=True, timeout=120)
    return [json.loads(line) for line in done.stdout.splitlines()], done.returncode, done.stderr


@pytest.mark.parametrize(("names", "cores"), [("bad.tif", 2), ("long.tif bad.tif one.png", 2), ("long.tif bad.tif", 4)])
def test_any_number_of_cores_gives_the_same_results_in_the_same_order(files, names, cores):
    chosen = [files / name for name in names.split()]
    results, status, _ = alone = on_cores(1, *chosen)
    assert on_cores(cores, *chosen) == alone
    assert (status, [each["error"][:6] for each in results if "error" in each]) == (1, ["Page 4"])
