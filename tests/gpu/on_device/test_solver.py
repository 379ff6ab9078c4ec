import numpy as np
import pytest
from made_evidence import evidence_from, log_likelihood, random_evidence
from made_studies import sequenced, usual_levels

from grayling.estimate.estimators import EM
from grayling.estimate.joint import Sample
from grayling.estimate.problem import arrange
from grayling.estimate.solver import CpuSolver, Method, Settings
from grayling.gpu import solver as gpu_solver
from grayling.gpu.selftest import convergence_difference
from grayling.gpu.solver import GpuSolver
from grayling.options import EstimateOptions
from grayling.pipeline import Run, estimate
from grayling.store.weights import SHIPPED, flatten, read_weights

WEIGHTS = flatten(read_weights(SHIPPED))
FAMILIES = random_evidence(1, targets=60, classes=400, noise=True, unaligned=50)
# Several chunks, and more than one item in every tier of sums.
TANGLE = random_evidence(2, targets=1100, classes=6000, family=1100, noise=True, unaligned=50)
CROWD = random_evidence(3, targets=6, classes=6000, family=6)


def given(problem, replicates):
    """Each replicate has other counts and other noise."""
    random = np.random.default_rng(0)
    counts = random.poisson(problem.counts, (replicates, len(problem.counts))).astype(float)
    return counts, np.tile(problem.even_start(), (replicates, 1)), np.arange(1.0, replicates + 1) * 20


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("evidence", [FAMILIES, TANGLE, CROWD], ids=["families", "tangle", "crowd"])
def test_the_first_passes_of_each_method_are_the_cpus(method, evidence):
    problem = arrange(evidence, 1)
    arguments = Settings(method, max_passes=7, tolerance=1e-7, prior=0.01, weights=WEIGHTS), *given(problem, 2)
    margin = 1e-3 if method is Method.NETWORK else 1e-7  # it computes in single precision
    expected, found = CpuSolver(problem, 1).solve(*arguments), GpuSolver(problem).solve(*arguments)
    for name, array in vars(expected).items():
        assert vars(found)[name].dtype == array.dtype
        np.testing.assert_allclose(vars(found)[name], array, rtol=margin, atol=margin, err_msg=name)


@pytest.mark.parametrize("evidence", [FAMILIES, CROWD], ids=["families", "crowd"])
def test_em_ends_within_its_tolerance_of_the_cpus_likelihood(evidence):
    assert convergence_difference(evidence, threads=1) is None
    cpu, gpu = (estimate(evidence, EstimateOptions(estimator="em"), Run(1, name)) for name in ("cpu", "gpu"))
    assert (gpu.fit.device, gpu.fit.unconverged) == ("gpu", 0)
    assert log_likelihood(evidence, gpu.counts) >= log_likelihood(evidence, cpu.counts) - gpu.fit.bound - 1e-6


def test_a_samples_joint_counts_are_the_cpus():
    evidence, found = sequenced(usual_levels()[:20], 0)[0], []
    for opened in GpuSolver, lambda problem: CpuSolver(problem, 1):
        sample = Sample(evidence, opened, 1)
        found.append(sample.together(sample.alone(), usual_levels(1)[:20].ravel(), 16))
    for name, values in vars(found[0]).items():
        np.testing.assert_allclose(values, vars(found[1])[name], rtol=1e-2, atol=1e-2, err_msg=name)


def test_known_answers():
    evidence = evidence_from({(0,): 100, (1,): 10, (0, 1): 90, (2, 3): 7, (2, 3, 4): 11, (4,): 3, (5,): 4}, targets=7)
    counts = estimate(evidence, EstimateOptions(estimator="em"), Run(1, "gpu")).counts
    assert counts[:2] == pytest.approx([2000 / 11, 200 / 11], rel=1e-5)
    assert counts[2] == counts[3]
    assert counts[5:].tolist() == [4, 0]


@pytest.mark.parametrize("classes", [{}, {(0,): 5, (1,): 2}], ids=["no classes", "no tiles"])
def test_problems_with_nothing_to_solve(classes):
    abundance = estimate(evidence_from(classes, targets=2), EstimateOptions(bootstraps=2), Run(1, "gpu"))
    assert abundance.counts.tolist() == [classes.get((0,), 0), classes.get((1,), 0)]


@pytest.mark.parametrize(("estimator", "level"), [("vb", "full"), ("em", "full"), ("neural", "full"), ("em", "rsem")])
def test_estimates_and_bootstraps_are_the_cpus(estimator, level):
    evidence = random_evidence(4, targets=10, classes=200, noise=True, unaligned=20, level=level)
    cpu, gpu = (
        estimate(evidence, EstimateOptions(estimator=estimator, bootstraps=3), Run(1, name)) for name in ("cpu", "gpu")
    )
    np.testing.assert_allclose(gpu.counts, cpu.counts, rtol=1e-4, atol=1e-3)
    np.testing.assert_allclose(gpu.bootstraps, cpu.bootstraps, rtol=1e-4, atol=1e-3)


def test_an_answer_has_the_same_bytes_in_any_batch_and_for_any_burst(monkeypatch):
    problem = arrange(FAMILIES, 1)
    solver, arguments = GpuSolver(problem), given(problem, 3)
    together = solver.solve(EM, *arguments)
    monkeypatch.setattr(gpu_solver, "_LONGEST_BURST", 3)
    alone = solver.solve(EM, *(array[2:] for array in arguments))
    assert all(np.array_equal(vars(together)[name][2:], array) for name, array in vars(alone).items())
