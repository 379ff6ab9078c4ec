import math
import os
import signal
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_evidence import dense, em_step, evidence_from, log_likelihood, plain_em, random_evidence

from grayling.errors import GraylingError
from grayling.estimate import estimate
from grayling.estimate.estimators import EM, VB, Draws, converge, even_start, measure
from grayling.estimate.problem import arrange
from grayling.estimate.solver import CpuSolver, Method, Settings
from grayling.options import EstimateOptions
from grayling.store.evidence import write_evidence

ESTIMATORS = ["em", "vb", "neural"]
SEEDS = st.integers(0, 2**32)


def counts_of(evidence, estimator="em", threads=1):
    return estimate(evidence, EstimateOptions(estimator=estimator), threads).counts


def run(evidence, settings):
    solver = CpuSolver(arrange(evidence, 1), 1)
    samples = Draws.observed(solver)
    solution = converge(solver, settings, samples, even_start(solver, samples))
    return solver.problem.for_all_targets(solution.counts[0]), solution


@pytest.fixture(scope="module")
def giant():
    """One component of several chunks and several blocks of targets."""
    return random_evidence(0, targets=1500, classes=15_000, family=1500, noise=True, unaligned=500)


@pytest.mark.parametrize(("passes", "share"), [(1, 0.725), (2, 0.82625), (100, 0.90909)])
def test_plain_em_takes_the_textbook_steps(passes, share):
    counts, _ = run(evidence_from({(0,): 100, (1,): 10, (0, 1): 90}), Settings(Method.PLAIN_EM, passes))
    assert counts / 200 == pytest.approx([share, 1 - share], abs=1e-6)


def test_shared_fragments_follow_the_unique_evidence():
    assert counts_of(evidence_from({(0,): 100, (1,): 10, (0, 1): 90})) == pytest.approx([2000 / 11, 200 / 11], abs=1e-3)


@pytest.mark.parametrize("estimator", ["em", "vb"])
def test_one_unique_fragment_decides_999_shared(estimator):
    assert counts_of(evidence_from({(0,): 1, (0, 1): 999}), estimator) == pytest.approx([1000, 0], abs=0.2)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_one_fragment_and_none(estimator):
    assert counts_of(evidence_from({(1,): 1}, 3), estimator).tolist() == [0, 1, 0]
    empty = estimate(evidence_from({}, 3), EstimateOptions(estimator=estimator, bootstraps=2))
    assert empty.counts.tolist() == empty.tpm.tolist() == [0, 0, 0]
    assert empty.bootstraps.tolist() == [[0, 0, 0]] * 2


@pytest.mark.parametrize("estimator", ESTIMATORS)
@given(seed=SEEDS)
def test_identical_transcripts_get_exactly_equal_counts(estimator, seed):
    rng = np.random.default_rng(seed)
    classes = []
    for _ in range(30):
        weights = {target: rng.choice([1, 0.3]) for target in range(1, 5) if rng.random() < 0.5}
        classes.append((weights | ({0: 1, 5: 1} if rng.random() < 0.5 else {1: 1}), int(rng.integers(1, 99))))
    abundance = estimate(
        evidence_from(classes, lengths=[700, 300, 900, 500, 800, 700]), EstimateOptions(estimator=estimator)
    )
    assert abundance.counts[0] == abundance.counts[5]
    assert abundance.groups.tolist() == [0, 1, 2, 3, 4, 0]


@given(seed=SEEDS, passes=st.integers(1, 12))
def test_plain_passes_equal_numpy(seed, passes):
    evidence = random_evidence(seed)
    assert run(evidence, Settings(Method.PLAIN_EM, passes))[0] == pytest.approx(plain_em(evidence, passes), abs=1e-8)


@given(
    seed=SEEDS,
    passes=st.integers(1, 30),
    method=st.sampled_from([Method.PLAIN_EM, Method.QUASI_NEWTON, Method.SQUAREM]),
)
def test_the_bound_holds_wherever_the_solver_stops(seed, passes, method):
    evidence = random_evidence(seed, targets=10, classes=25)
    counts, solution = run(evidence, Settings(method, passes))
    gap = log_likelihood(evidence, plain_em(evidence, 500)) - log_likelihood(evidence, counts)
    assert gap <= solution.bounds.sum() + 1e-6


def test_the_bound_is_n_log_max_gradient():
    solver = CpuSolver(arrange(evidence_from({(0,): 100, (1,): 10, (0, 1): 90}), 1), 1)
    measured = measure(solver, Draws.observed(solver), np.array([[100.0, 100.0]]), np.zeros(1))
    assert measured.bounds.item() == pytest.approx(200 * math.log(1.45))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("unaligned", [0, 400])
def test_em_with_noise_reaches_the_optimum_of_the_joint_model(seed, unaligned):
    evidence = random_evidence(seed, noise=True, unaligned=unaligned)
    abundance, optimum = estimate(evidence, EstimateOptions(estimator="em")), plain_em(evidence, 5000)
    assert log_likelihood(evidence, abundance.counts) > log_likelihood(evidence, optimum) - 0.01
    assert abundance.counts.sum() + abundance.fit.noise == pytest.approx(evidence.library.assigned)
    assert (abundance.fit.unconverged, abundance.fit.warnings) == (0, [])


def test_a_fragment_that_fits_noise_better_goes_to_noise():
    abundance = estimate(evidence_from([((0,), 50), ((1,), 1, 0.1)], unaligned=1000), EstimateOptions(estimator="em"))
    assert abundance.counts == pytest.approx([50, 0], abs=1e-3)
    assert abundance.fit.noise == pytest.approx(1, abs=1e-3)


def test_acceleration_saves_passes(giant):
    fast = run(giant, EM)[1]
    assert fast.converged.all()
    assert not run(giant, replace(EM, method=Method.PLAIN_EM, max_passes=int(fast.passes.max())))[1].converged.all()


@given(seed=SEEDS)
def test_vb_ends_at_a_fixed_point_of_its_update(seed):
    evidence = random_evidence(seed)
    counts = run(evidence, replace(VB, tolerance=1e-8))[0]
    digamma = [(math.lgamma(z * (1 + 1e-6)) - math.lgamma(z * (1 - 1e-6))) / (2e-6 * z) for z in counts + VB.prior]
    assert em_step(*dense(evidence), np.append(np.exp(digamma), 0))[:-1] == pytest.approx(counts, abs=1e-4)


def test_the_rsem_level_keeps_rsems_start_and_stopping_rule():
    evidence = random_evidence(1, noise=True, unaligned=300, level="rsem")
    matrix, counts = dense(evidence)
    shares = np.append(np.full(40, (1 - 300 / counts.sum()) / 40), 300 / counts.sum())
    rounds, moving = 0, True
    while rounds < 20 or moving:
        before, shares = shares, em_step(matrix, counts, shares) / counts.sum()
        rounds, moving = rounds + 1, ((before >= 1e-7) & (abs(shares - before) >= 1e-3 * before)).any()
    abundance = estimate(evidence, EstimateOptions(estimator="em"))
    assert abundance.fit.passes == rounds + 1
    assert abundance.counts == pytest.approx(em_step(matrix, counts, shares)[:-1], abs=1e-6)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_threads_do_not_change_a_bit(giant, estimator):
    results = {counts_of(giant, estimator, threads).tobytes() for threads in (1, 2, 7)}
    assert len(results) == 1


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_portable_path_gives_the_same_bytes(giant, estimator, tmp_path):
    write_evidence(tmp_path / "evidence.parquet", giant)
    command = [sys.executable, "-m", "grayling", "estimate", "evidence.parquet", "--estimator", estimator, "-o"]
    for folder, variables in ("vector", {}), ("portable", {"GRAYLING_PORTABLE": "1"}):
        subprocess.run([*command, folder, "--device", "cpu"], cwd=tmp_path, env=os.environ | variables, check=True)
    assert (tmp_path / "vector/abundance.parquet").read_bytes() == (
        tmp_path / "portable/abundance.parquet"
    ).read_bytes()


def test_ctrl_c_stops_a_solver_that_would_run_for_days(giant):
    solver = CpuSolver(arrange(giant, 2), 2)
    samples = Draws.observed(solver)
    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        converge(solver, Settings(Method.PLAIN_EM, 2**31 - 1, tolerance=-1), samples, even_start(solver, samples))


def test_missing_the_tolerance_is_a_warning(monkeypatch):
    monkeypatch.setattr(sys.modules["grayling.estimate.estimators"], "EM", replace(EM, max_passes=3))
    fit = estimate(evidence_from({(0,): 1, (0, 1): 999, (2,): 5}), EstimateOptions(estimator="em")).fit
    assert fit.warnings[0].startswith("1 of 2 groups of linked transcripts had not converged after 3 passes")


def test_polish_needs_the_network():
    with pytest.raises(GraylingError, match="--estimator neural"):
        EstimateOptions(estimator="em", polish=True)
