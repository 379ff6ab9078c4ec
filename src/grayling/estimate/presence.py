"""Second thoughts on which transcripts are present, where the sparse prior is known to judge badly.

Every array has a row for each replicate.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.estimate.problem import Problem
from grayling.estimate.solver import Floats, Method, Settings, Solver

ONE_ROUND = Settings(Method.PLAIN_EM, max_passes=2, tolerance=np.inf)  # a lone pass would also sum the likelihood

_PRESENT, _FAINT, _SURE = 0.5, 20, 6  # fragments
_PROBE = 1e-4  # of its count, at which a transcript leaves its fragments to their other sources
_SOFT = Settings(Method.QUASI_NEWTON, max_passes=100, tolerance=1e-5)
ADDED = 0.5  # fragments for each transcript, which move the optimum well into a flat likelihood
_TOO_MANY_TO_DISMISS = 45  # fragments
_CROWD, _CROWD_SHARE, _CROWD_FRAGMENTS = 15, 0.15, 6


def sparsity(problem: Problem, estimates: Floats) -> Floats:
    """The shape `a` of a Gamma prior that fits the sample. Under it, the odds of `j` fragments to none are `a / j`."""
    own = estimates[:, problem.targets < problem.transcripts]
    faint, present = np.sum((own >= _PRESENT) & (own < _FAINT), axis=1), np.sum(own >= _PRESENT, axis=1)
    return np.asarray((faint / np.log(_FAINT / _PRESENT) + 1) / (problem.transcripts - present + 1))


def explained_by_background(solver: Solver, counts: Floats, estimates: Floats, noise: Floats) -> NDArray[np.bool_]:
    """Faint transcripts, far from any sure one, whose fragments are more likely all DNA or unspliced RNA.

    Variational Bayes lets a fragment vouch for itself, and so keeps one that a background of a sixth explains.
    """
    problem = solver.problem
    is_transcript = problem.targets < problem.transcripts
    tested = is_transcript & (estimates > 0) & (_by_component(problem, is_transcript & (estimates >= _SURE)) == 0)
    probed = solver.solve(ONE_ROUND, counts, np.where(tested, _PROBE * estimates, estimates), noise).counts
    # For k fragments on a background of b, the estimate is k - b, and the likelihood's slope at zero is k / b.
    own = estimates[tested]
    background = own / np.maximum(probed[tested] / (_PROBE * own) - 1, 1e-3)
    ways, factor = np.ones(len(own)), np.zeros(len(own))
    for given in range(1, 2 * _SURE + 1):
        ways *= np.maximum(own + background - given + 1, 0) / background
        factor += ways / given
    shapes = np.broadcast_to(sparsity(problem, estimates)[:, None], tested.shape)
    tested[tested] = shapes[tested] * factor < 1
    return np.asarray(tested)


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
    dropped = (added > 0) & (estimates < _PRESENT)
    crowd = dropped & (allowed >= _CROWD_FRAGMENTS)
    crowded = (_by_component(problem, crowd) >= _CROWD) & (
        _by_component(problem, allowed * crowd) >= _CROWD_SHARE * _by_component(problem, estimates)
    )
    upset = problem.lumpy & dropped & (allowed >= _TOO_MANY_TO_DISMISS)
    return np.where(upset | (crowded & (crowd | ~dropped)), allowed, estimates)


def _by_component(problem: Problem, values: NDArray[Any]) -> NDArray[Any]:
    """For each target, the sum over its component."""
    return np.add.reduceat(values, problem.component_targets[:-1], axis=1)[:, problem.target_components]
