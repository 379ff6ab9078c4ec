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
_TOLERATED = 500  # the variance, in fragments, that a zero may hide
_BY_RIVAL = 0.2  # the relative variance that each rival adds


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
    """`estimates`, with each dropped transcript back by as much as its zero is in doubt.

    The reads allow it more, the fewer bases it has of its own. Then only the level of coverage spoke against it, which
    lumps can upset; or only the choice of other isoforms, which is arbitrary where a crowd could take their place.
    """
    problem = solver.problem
    added = ADDED * (problem.targets < problem.transcripts)
    allowed = np.maximum(softened(solver, counts, estimates, noise) - added, 0)
    room = allowed * ((added > 0) & (estimates < PRESENT))
    rooms, squares, totals = (by_component(problem, each) + 1e-9 for each in (room, room**2, estimates))
    rivals = np.maximum(rooms**2 / squares - 1, 0) * rooms / np.maximum(totals, rooms)
    doubt = room**2 * (problem.lumpiness**2 + _BY_RIVAL * rivals)
    revived = room * (1 - _TOLERATED / np.maximum(doubt, _TOLERATED))
    # The others make way as far as the dropped ones came back.
    given_way = (allowed - estimates) * (room == 0) * by_component(problem, revived) / rooms
    return np.asarray(estimates + revived + given_way * (estimates > 0))


def by_component(problem: Problem, values: NDArray[Any]) -> NDArray[Any]:
    """For each target, the sum over its component."""
    return np.add.reduceat(values, problem.component_targets[:-1], axis=1)[:, problem.target_components]
