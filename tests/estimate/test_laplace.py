import numpy as np
import pytest
from made_evidence import dense, evidence_from, random_evidence

from grayling.estimate.estimators import Draws, variational
from grayling.estimate.posterior.closed_form import closed_form
from grayling.estimate.posterior.figures import figures_of
from grayling.estimate.posterior.laplace import approximate
from grayling.estimate.problem import arrange
from grayling.estimate.solver import CpuSolver


def figures(evidence, genes=None):
    solver = CpuSolver(arrange(evidence, 1), 1)
    genes = np.array(genes or range(len(evidence.targets)), np.int32)
    laplace = approximate(solver, variational(solver, Draws.observed(solver)).counts[0], genes, 1)
    return figures_of(evidence, solver.problem, laplace, genes)


@pytest.mark.parametrize("seed", range(4))
def test_variances_are_those_of_the_inverted_hessian(seed):
    evidence, genes = random_evidence(seed, targets=8, classes=80, family=8), [0, 0, 0, 1, 1, 2, 2, 2]
    found, (matrix, counts) = figures(evidence, genes), dense(evidence)
    assert len(set(found.families)) == 1
    slopes = matrix[:-1, :-1] / (matrix[:-1, :-1] @ found.centers)[:, None]
    hessian = slopes.T @ (slopes * counts[:-1, None]) + np.diag(0.501 / found.centers**2)
    covariances, present = np.linalg.inv(hessian), found.counts >= 0.5
    assert found.spreads["variance"] == pytest.approx(np.diag(covariances), rel=1e-6)
    assert found.spreads["gene_covariance"] == pytest.approx((covariances * np.equal.outer(genes, genes)).sum(axis=1))
    held = np.diag(np.linalg.inv(hessian[np.ix_(present, present)]))
    assert found.spreads["held_variance"][present] == pytest.approx(held, rel=1e-6)


def test_a_component_is_cut_at_its_weak_links_and_no_family_passes_the_limit():
    pairs = {(2 * pair, 2 * pair + 1): 1000 for pair in range(50)} | {(target,): 200 for target in range(100)}
    families = figures(evidence_from(pairs | {(target, target + 1): 1 for target in range(1, 99, 2)})).families
    assert (families[::2] == families[1::2]).all() and len(set(families)) == 50
    assert np.bincount(figures(random_evidence(1, targets=300, classes=600, family=300)).families).max() == 64


def test_the_closed_form_is_exact_for_unique_fragments():
    counts = [1, 10, 1000]
    found = closed_form(figures(evidence_from({(target,): count for target, count in enumerate(counts)})), 0.5)
    exact = np.quantile(np.random.default_rng(0).gamma(np.add(counts, 0.5), size=(400_000, 3)), [0.025, 0.975], axis=0)
    assert np.sqrt(found) == pytest.approx(np.sqrt(exact), abs=0.03)
