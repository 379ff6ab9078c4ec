"""A small change in a library makes a small change in its counts."""

from dataclasses import replace

import numpy as np
import pytest
from sweeps import sweep

from grayling.simulate import Protocol


@pytest.mark.parametrize(
    ("knob", "values"),
    [("three_prime_bias", [0.1, 0.22, 0.34, 0.36, 0.5, 0.7]), ("fragments", [10_000, 14_000, 19_000, 26_000])],
)
def test_tpm_neither_jumps_nor_drifts_with_length(knob, values):
    protocols = (replace(Protocol(40_000), **{knob: value}) for value in values)
    ratios, steps = zip(*sweep(protocols, genes=300, seed=3, threads=1), strict=True)
    assert max(steps) < 0.05
    if knob == "three_prime_bias":
        drifts = np.array(ratios)[:, -1] / np.array(ratios)[:, 0]
        assert drifts.max() / drifts.min() < 1.2
