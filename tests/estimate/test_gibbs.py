"""The sampler, against posteriors that are known exactly or by plain integration."""

import gzip
import json

import numpy as np
import pytest
from made_evidence import dense, evidence_from, random_evidence
from whole_runs import succeed

from grayling.errors import GraylingError
from grayling.estimate import estimate
from grayling.estimate.estimators import Draws, variational
from grayling.estimate.posterior.gibbs import draw_posterior
from grayling.estimate.posterior.laplace import approximate
from grayling.estimate.problem import arrange
from grayling.estimate.solver import CpuSolver
from grayling.options import EstimateOptions
from grayling.store.evidence import write_evidence

DRAWS = 1500
FAR = 0.06  # between two distribution functions; independent draws would pass 0.05 once in a thousand times


def shares(evidence, shape, draws=DRAWS):
    solver = CpuSolver(arrange(evidence, 1), 1)
    estimates = variational(solver, Draws.observed(solver)).counts[0]
    laplace = approximate(solver, estimates, np.zeros(len(evidence.targets), np.int32), 1, directions=True)
    counts = solver.problem.for_all_targets(np.array(list(draw_posterior(solver, laplace, shape, draws, seed=1))))
    return counts / counts.sum(axis=1, keepdims=True)


def distance(drawn, points, weights):
    """The greatest between the distribution functions, short of the ends, where doubles cannot tell points apart."""
    order = np.argsort(points)
    points, exact = points[order], np.cumsum(weights[order]) / weights.sum()
    inside = (points > 1e-12) & (points < 1 - 1e-12)
    return np.abs(np.searchsorted(np.sort(drawn), points, "right") / len(drawn) - exact)[inside].max()


def by_weighing_the_prior(evidence, shape):
    points = np.random.default_rng(0).dirichlet(np.full(len(evidence.targets), shape), 400_000)
    matrix, counts = dense(evidence)
    logs = np.log(points @ matrix[:-1, :-1].T + 1e-300) @ counts[:-1]
    return points, np.exp(logs - logs.max())


def memory(drawn):
    return np.corrcoef(drawn[1:], drawn[:-1])[0, 1]


SMALL = {
    "unique": evidence_from({(0,): 3, (1,): 12}),
    "nested": evidence_from({(0,): 4, (0, 1): 30}, lengths=[1000, 700]),
    "nearly twins": evidence_from({(0,): 2, (1,): 1, (0, 1): 20_000}),
    "twins": evidence_from({(0, 1): 5000}),
    "three": evidence_from(
        [({0: 1, 1: 0.4}, 60), ({0: 0.2, 1: 1, 2: 1}, 90), ((2,), 2), ((0, 1, 2), 300)], lengths=[900, 1000, 950]
    ),
}


@pytest.mark.parametrize("shape", [0.15, 1])
@pytest.mark.parametrize("name", SMALL)
def test_small_posteriors_are_met_and_successive_replicates_are_nearly_independent(name, shape):
    drawn, (points, weights) = shares(SMALL[name], shape), by_weighing_the_prior(SMALL[name], shape)
    for own, exact in zip(drawn.T, points.T, strict=True):
        assert distance(own, exact, weights) < FAR
        assert memory(own) < 0.5


def test_two_distant_cassette_exons_leave_the_four_isoforms_free_along_a_line():
    """No fragment spans both, so only the sum for each exon is known, and no two isoforms can trade alone."""
    first = shares(evidence_from({(0, 1): 5000, (2, 3): 5000, (0, 2): 5000, (1, 3): 5000}), 1)[:, 0]
    assert distance(first, np.linspace(0, 0.5, 1000), np.ones(1000)) < FAR
    assert memory(first) < 0.5


def test_fragments_pass_between_families():
    """70 twins do not fit into one. With an even prior, the sum of any ten has a Beta distribution."""
    drawn = shares(evidence_from({tuple(range(70)): 40}), 1)[:, -10:].sum(axis=1)
    assert distance(drawn, np.random.default_rng(0).beta(10, 60, 100_000), np.ones(100_000)) < FAR


def test_a_replicate_depends_only_on_the_seed_and_its_number_and_has_every_fragment():
    evidence = random_evidence(2, targets=200, classes=3000)
    first = estimate(evidence, EstimateOptions(gibbs=6)).bootstraps
    assert first[:4].tobytes() == estimate(evidence, EstimateOptions(gibbs=4), threads=3).bootstraps.tobytes()
    assert not np.allclose(first, estimate(evidence, EstimateOptions(gibbs=6, seed=1)).bootstraps)
    assert first.sum(axis=1) == pytest.approx(evidence.library.assigned)


def test_replicates_are_written_as_salmon_writes_its_own(tmp_path):
    write_evidence(tmp_path / "evidence.parquet", evidence_from({(0,): 300, (2,): 700, (3,): 50}, kinds=[0, 0, 0, 1]))
    succeed("estimate", tmp_path / "evidence.parquet", "--gibbs", 200, "--device", "cpu", "-o", tmp_path)
    meta = json.loads((tmp_path / "aux_info/meta_info.json").read_text())
    assert (meta["samp_type"], meta["num_bootstraps"]) == ("gibbs", 200)
    drawn = np.frombuffer(gzip.decompress((tmp_path / "aux_info/bootstrap/bootstraps.gz").read_bytes())).reshape(200, 3)
    assert drawn.mean(axis=0) == pytest.approx([300, 0, 700], abs=4)
    assert drawn[:, 0].std() == pytest.approx(np.sqrt(1000 * 0.3 * 0.7), rel=0.2)


def test_a_sample_without_fragments_has_replicates_of_zero():
    assert estimate(evidence_from({}, 2), EstimateOptions(gibbs=2)).bootstraps.tolist() == [[0, 0], [0, 0]]


def test_there_is_one_kind_of_replicates_at_a_time():
    with pytest.raises(GraylingError, match="Choose one"):
        EstimateOptions(gibbs=2, bootstraps=2)
