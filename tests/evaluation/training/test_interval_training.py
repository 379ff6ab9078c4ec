import numpy as np
import pytest
from made_evidence import random_evidence
from whole_runs import succeed

from grayling.estimate import estimate
from grayling.estimate.kernel_launcher import CpuLauncher
from grayling.estimate.posterior.inputs import Inputs
from grayling.estimate.posterior.network import judge
from grayling.options import EstimateOptions


@pytest.mark.slow
def test_the_kernel_gives_the_quantiles_that_were_trained():
    """Roots of the truth are normal, with a spread that one input tells; another is the log odds of presence."""
    pytest.importorskip("torch")
    from grayling.evaluation.training.intervals.fit import Example, fit

    random = np.random.default_rng(0)
    spreads, odds = random.uniform(1, 3, 200_000), random.normal(0, 1.5, 200_000)
    own = [np.float32(1000 + spreads), np.float32(odds / 10)]
    inputs = Inputs(own, [], *(np.full(len(odds), each) for each in (400.0, 3.0, 25.0)))
    chances = 1 / (1 + np.exp(-odds))
    example = Example(inputs, random.normal(20, spreads) ** 2, random.random(len(odds)) < chances)
    weights = {f"gene_{name}": array for name, array in fit([example], 1000, random, lambda: None).items()}
    found = judge(inputs, weights, "gene", CpuLauncher(1))
    assert np.abs(np.sqrt([found.low, found.high]) - 20 - np.outer([-1.96, 1.96], spreads)).mean() < 0.12
    assert np.abs(found.presence - chances).mean() < 0.02


@pytest.mark.slow
def test_the_command_writes_the_same_usable_weights_on_any_threads(tmp_path):
    pytest.importorskip("torch")
    for threads in (1, 2):
        succeed("train", "--intervals", "--steps", 7, "--threads", threads, "-o", tmp_path / f"{threads}.json")
    assert (tmp_path / "1.json").read_bytes() == (tmp_path / "2.json").read_bytes()
    own, shipped = (
        estimate(random_evidence(0), EstimateOptions(interval_weights=path)) for path in (tmp_path / "1.json", None)
    )
    assert own.fit.options["interval_weights"] != shipped.fit.options["interval_weights"]
    assert np.isfinite(own.intervals.high).all() and not np.allclose(own.intervals.high, shipped.intervals.high)
