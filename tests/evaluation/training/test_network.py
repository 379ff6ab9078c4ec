import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from made_evidence import dense, evidence_from, log_likelihood, random_evidence

from grayling.cli import cli
from grayling.errors import GraylingError
from grayling.estimate import estimate
from grayling.estimate.estimators import Draws, neural
from grayling.estimate.problem import arrange
from grayling.estimate.solver import CpuSolver
from grayling.options import EstimateOptions
from grayling.store.evidence import write_evidence
from grayling.store.weights import SHAPES, SHIPPED, read_weights, write_weights

NEURAL, POLISHED, EM = (
    EstimateOptions(estimator="neural"),
    EstimateOptions(estimator="neural", polish=True),
    EstimateOptions(estimator="em"),
)
SEEDS = st.integers(0, 2**32)


def numpy_network(evidence, weights, layers):
    """The oracle: the network on a single component, in float64 and with a dense matrix."""
    matrix, counts = dense(evidence)
    matrix, counts, size, tiny = matrix[:-1, :-1], counts[:-1], len(evidence.targets), 1e-7
    x, motion, earlier, memory = np.full(size, counts.sum() / size), np.zeros(size), np.zeros(size), np.zeros((size, 5))
    for layer in range(layers):
        shares = matrix * x / (matrix @ x)[:, None]
        step, responsibility = counts @ shares / x - 1, counts @ shares**2 / x
        fall, scale = earlier - step, abs(step) + abs(earlier) + tiny
        bend = abs(x @ (motion * fall)) + tiny**2
        newton, ahead, across = step / (responsibility + tiny), x @ (step * motion) / bend, x @ (step * fall) / bend
        features = np.broadcast_arrays(
            *(np.log(abs(value) + tiny) / 4 + 1 for value in (x, responsibility, step, motion)),
            *(step / scale, earlier / scale, motion / (abs(motion) + 10 * scale), 4 * newton / (3 + abs(newton))),
            *(np.log((x @ value**2 + tiny**2) / bend) / 4 for value in (motion, fall)),
            *(4 * value / (3 + abs(value)) for value in (ahead, across)),
            np.log(evidence.targets.effective_lengths / 1000) / 2,
            np.log(size) / 4,
        )
        hidden = np.maximum(np.column_stack([*features, memory]) @ weights["input"] + weights["input_bias"][layer], 0)
        hidden = np.maximum(hidden @ weights["hidden"] + weights["hidden_bias"], 0)
        output = hidden @ weights["output"] + weights["output_bias"]
        aim = 1 + np.exp(output[:, 0].clip(-4, 12)) * (step - output[:, 2] * fall) + output[:, 1] * motion
        moved = np.maximum(x * np.where(aim > 0.2, np.minimum(aim, 20), 0.04 / (0.4 - np.minimum(aim, 0.2))), 1e-8)
        x, motion, earlier, memory = moved, np.maximum(1 - x / moved, -10), step, output[:, 3:].clip(-2, 2)
    return x * (counts / (matrix @ x) @ matrix)


def one_component(seed):
    return random_evidence(seed, targets=12, classes=90, family=12)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("layers", [1, 2, 5, 24])
def test_the_kernel_equals_numpy(seed, layers):
    evidence, weights = one_component(seed), read_weights()
    solver = CpuSolver(arrange(evidence, 1), 1)
    counts = neural(solver, Draws.observed(solver), weights, layers + 1).counts[0]
    assert counts == pytest.approx(numpy_network(evidence, weights, layers), rel=1e-4, abs=1e-3)


@pytest.mark.slow
def test_the_model_that_is_trained_equals_numpy():
    torch = pytest.importorskip("torch")
    from grayling.evaluation.training.examples import example_from
    from grayling.evaluation.training.network import Graph, run

    evidence, weights = one_component(0), read_weights()
    answers = run({name: torch.tensor(array) for name, array in weights.items()}, Graph(example_from(evidence)))
    for layers, counts in zip([6, 12, 18, 24], answers, strict=True):
        assert counts.numpy() == pytest.approx(numpy_network(evidence, weights, layers), rel=1e-4, abs=1e-3)


@given(seed=SEEDS, scale=st.sampled_from([0.1, 1, 1000]))
def test_the_answer_is_valid_whatever_the_weights(seed, scale):
    random = np.random.default_rng(seed)
    weights = {name: random.normal(0, scale, shape).astype(np.float32) for name, shape in SHAPES.items()}
    solver = CpuSolver(arrange(random_evidence(seed), 1), 1)
    counts = neural(solver, Draws.observed(solver), weights).counts[0]
    assert counts.min() >= 0
    assert np.bincount(solver.problem.target_components, counts) == pytest.approx(solver.problem.component_fragments())


@given(seed=SEEDS)
def test_the_bound_holds_and_polish_meets_the_tolerance(seed):
    evidence = random_evidence(seed)
    best = log_likelihood(evidence, estimate(evidence, EM).counts)
    rough, polished = estimate(evidence, NEURAL), estimate(evidence, POLISHED)
    assert rough.fit.passes <= 25
    assert best - log_likelihood(evidence, rough.counts) <= min(rough.fit.bound + 1e-4, 0.5)
    assert polished.fit.unconverged == 0
    assert best - log_likelihood(evidence, polished.counts) < 1e-3


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_transcripts_does_not_matter(seed):
    evidence = random_evidence(seed)
    order = np.random.default_rng(seed).permutation(40)
    matrix, counts = dense(evidence)
    weights = (matrix[:-1, :-1] * evidence.targets.effective_lengths)[:, order]
    classes = [({at: row[at] for at in np.flatnonzero(row)}, n) for row, n in zip(weights, counts, strict=False)]
    shuffled = evidence_from(classes, 40, lengths=evidence.targets.effective_lengths[order])
    assert estimate(shuffled, NEURAL).counts == pytest.approx(estimate(evidence, NEURAL).counts[order], abs=1e-3)


def test_only_shared_evidence_is_split_equally():
    assert estimate(evidence_from({(0, 1, 2): 900}, 4), NEURAL).counts == pytest.approx([300, 300, 300, 0])


def test_one_unique_fragment_among_999_shared():
    evidence = evidence_from({(0,): 1, (0, 1): 999})
    rough = estimate(evidence, NEURAL)
    assert rough.counts[0] > 550  # plain EM has 512 after as many passes
    assert rough.fit.bound >= np.log(1000 / rough.counts[0]) - 1e-9  # what it misses, it owns up to
    assert estimate(evidence, POLISHED).counts == pytest.approx([1000, 0], abs=0.2)


def test_one_huge_component():
    evidence = random_evidence(0, targets=3000, classes=8000, family=3000)
    rough, optimum = estimate(evidence, NEURAL, threads=2), estimate(evidence, EM, threads=2)
    assert np.abs(rough.counts - optimum.counts).sum() < 0.01 * evidence.library.assigned


def test_weights_read_back_exactly_and_are_recorded_by_hash(tmp_path):
    write_weights(path := tmp_path / "mine.json", read_weights(), {})
    np.testing.assert_equal(read_weights(path), read_weights())
    recorded = [estimate(one_component(0), options).fit.options for options in (NEURAL, replace(NEURAL, weights=path))]
    assert len({options["weights"] for options in recorded}) == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer Grayling"),
        ({"hidden": [1.0]}, "not a file of weights"),
        ({"output_bias": [np.nan] * 8}, "range"),
    ],
)
def test_bad_weights_are_refused(tmp_path, change, message):
    (path := tmp_path / "bad.json").write_text(json.dumps(json.loads(SHIPPED.read_text()) | change))
    with pytest.raises(GraylingError, match=message):
        estimate(one_component(0), replace(NEURAL, weights=path))


def test_using_the_network_does_not_import_pytorch():
    code = "import sys, grayling.cli.estimate, grayling.cli.compare; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_training_on_evidence_raises_the_likelihood_and_repeats_exactly(tmp_path):
    pytest.importorskip("torch")
    write_evidence(tmp_path / "evidence.parquet", evidence := random_evidence(0, targets=200, classes=300, family=10))
    for name, steps in ("first", 1), ("again", 1), ("longer", 80):
        arguments = ["train", str(tmp_path / "evidence.parquet"), "-o", str(tmp_path / name), "--steps", str(steps)]
        assert CliRunner().invoke(cli, arguments).exit_code == 0
    assert (tmp_path / "first").read_bytes() == (tmp_path / "again").read_bytes()
    first, longer = (estimate(evidence, replace(NEURAL, weights=tmp_path / name)) for name in ("first", "longer"))
    assert log_likelihood(evidence, longer.counts) > log_likelihood(evidence, first.counts)
