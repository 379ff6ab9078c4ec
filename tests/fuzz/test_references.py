"""A short, seeded run of references.py."""

import random

import pytest
from fuzz.references import SEEDS, changed, one_input, prepare


@pytest.mark.parametrize("target", SEEDS)
def test_a_changed_file_gives_a_sound_result_or_an_error(tmp_path, target):
    prepare(tmp_path)
    generator = random.Random(0)
    inputs = (changed(generator.choice(SEEDS[target]).encode(), generator) for _ in range(300))
    assert {one_input(target, tmp_path, data) for data in inputs} == {True, False}
