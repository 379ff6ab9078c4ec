"""Bootstrap replicates: the fragments are drawn again with replacement, and estimated from the usual start."""

from collections.abc import Callable, Iterator

import numpy as np

from grayling.data.arrays import Floats
from grayling.estimate.estimators import Draws
from grayling.estimate.solver import Solution, Solver
from grayling.threads import map_threads


def bootstrap(
    solver: Solver, estimator: Callable[[Solver, Draws], Solution], replicates: int, seed: int, threads: int
) -> Iterator[Floats]:
    """The counts of each replicate. Each has its own random stream, so it depends on no other, nor on threads."""
    problem = solver.problem
    observed = np.rint(problem.counts - problem.priors)
    filled = np.flatnonzero(observed)
    fragments = int(observed.sum())
    if not fragments:
        yield from np.zeros((replicates, len(problem.targets)))
        return
    shares = observed[filled] / fragments

    def resample(replicate: int) -> Floats:
        counts = problem.priors.copy()
        counts[filled] += np.random.default_rng([seed, replicate]).multinomial(fragments, shares)
        return counts

    for first in range(0, replicates, solver.batch_size):
        batch = range(first, min(first + solver.batch_size, replicates))
        counts = np.stack(map_threads(resample, batch, threads))
        draws = Draws(counts, np.full(len(batch), float(problem.unaligned)))
        yield from estimator(solver, draws).counts
