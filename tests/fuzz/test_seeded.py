"""A short run of each harness. tests/fuzz/run makes the long ones."""

import random
import subprocess
from pathlib import Path

import pytest
from fuzz.commands import changed, outcomes
from read_files import written

HERE = Path(__file__).parent


def test_the_read_scanner_under_sanitizers(tmp_path):
    flags = ["-std=c++17", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", f"-I{HERE}/../../src/grayling"]
    subprocess.run(["g++", *flags, HERE / "reads.cpp", HERE / "replay.cpp", "-o", tmp_path / "reads"], check=True)
    generator = random.Random(0)
    texts = [path.read_bytes()[3:] for path in sorted((HERE / "corpus").iterdir())]
    names = [str(number) for number in range(2000)]
    for name in names:
        text = changed(generator.choice(texts) * generator.randint(1, 4), generator)
        written(tmp_path / name, generator.randbytes(3) + text)
    options = {"cwd": tmp_path, "env": {"ASAN_OPTIONS": "detect_leaks=0"}, "capture_output": True, "text": True}
    finished = subprocess.run([tmp_path / "reads", *names], **options)
    assert (finished.returncode, finished.stderr, finished.stdout.split()) == (0, "", names)


@pytest.mark.parametrize("target", ["index", "bam"])
def test_a_changed_file_gives_a_result_or_an_error(tmp_path, target):
    assert set(outcomes(target, tmp_path, range(80))) == {0, 1}
