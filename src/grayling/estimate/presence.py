"""Second thoughts on which transcripts are present, where the sparse prior is known to judge badly.

Every array has a row for each replicate.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grayling.data.arrays import Floats
from grayling.estimate.problem import Problem
from grayling.estimate.solver import Method, Settings, Solver

ONE_ROUND = Settings(Method.PLAIN_EM, max_passes=2, tolerance=np.inf)  # a lone pass would also sum the likelihood
REFIT = Settings(Method.PLAIN_EM, max_passes=15, tolerance=1e-7)

PRESENT, FAINT = 0.5, 20  # fragments
_SOFT = Settings(Method.QUASI_NEWTON, max_passes=100, tolerance=1e-5)
ADDED = 0.5  # fragments for each transcript, which move the optimum well into a flat likelihood
_TOO_MANY_TO_DISMISS = 45  # fragments
_CROWD, _CROWD_SHARE, _CROWD_FRAGMENTS = 15, 0.15, 6


def sparsity(faint: ArrayLike, absent: ArrayLike, usual: ArrayLike = 1, doubt: float = 1) -> Floats:
    """The shape `a` of the Gamma prior under which so many are faint and absent. The odds of `j` fragments to none are
    then `a / j`. The `usual` shape has the weight of `doubt` absent ones."""
    return np.asarray((np.divide(faint, np.log(FAINT / PRESENT)) + np.multiply(usual, doubt)) / np.add(absent, doubt))


def softened(solver: Solver, counts: Floats, estimates: Floats, noise: Floats) -> Floats:
    """The likelihood's maximum with ADDED fragments for each transcript, which it includes."""
    added = ADDED * (solver.problem.targets < solver.problem.transcripts)
    padded = counts + np.concatenate([np.zeros(counts.shape[1] - len(added)), added])
    return solver.solve(_SOFT, padded, estimates + added, noise).counts


def with_undecided(solver: Solver, counts: Floats, estimates: Floats, noise: Floats) -> Floats:
    """`estimates`, with the dropped transcripts back that the reads allow so much that zero is a poor guess.

    Such a one has hardly a base of its own, so only the level of coverage spoke against it, which lumps can upset.
    And where a crowd of them could take a good share of a gene, choosing a few isoforms is arbitrary, lumps or not.
    """
    problem = solver.problem
    added = ADDED * (problem.targets < problem.transcripts)
    allowed = np.maximum(softened(solver, counts, estimates, noise) - added, 0)
    dropped = (added > 0) & (estimates < PRESENT)
    crowd = dropped & (allowed >= _CROWD_FRAGMENTS)
    crowded = (by_component(problem, crowd) >= _CROWD) & (
        by_component(problem, allowed * crowd) >= _CROWD_SHARE * by_component(problem, estimates)
    )
    upset = problem.lumpy & dropped & (allowed >= _TOO_MANY_TO_DISMISS)
    return np.where(upset | (crowded & (crowd | ~dropped)), allowed, estimates)


def by_component(problem: Problem, values: NDArray[Any]) -> NDArray[Any]:
    """For each target, the sum over its component."""
    return np.add.reduceat(values, problem.component_targets[:-1], axis=1)[:, problem.target_components]
