"""The estimators, each as calls to a solver. Every array has a row for each replicate."""

from dataclasses import dataclass, replace

import numpy as np

from grayling.data.arrays import Floats
from grayling.estimate.faint import with_genes_judged
from grayling.estimate.presence import ONE_ROUND, REFIT, with_undecided
from grayling.estimate.solver import Method, Settings, Solution, Solver
from grayling.store.weights import LAYERS, Weights, flatten

EM = Settings(Method.QUASI_NEWTON, max_passes=10_000, tolerance=1e-7)
VB = Settings(Method.VARIATIONAL, max_passes=10_000, tolerance=1e-2, prior=0.01)
VB_START = replace(EM, max_passes=100, tolerance=1e-5)
ONE_PASS = Settings(Method.PLAIN_EM, max_passes=1)

_ABSENT_BELOW = 1e-3  # the prior leaves an absent target far less than this, and a present one far more
_NOISE_ROUNDS = 50
_NOISE_TOLERANCE = 0.01  # relative; noise matters only to classes that fit it about as well as their targets


@dataclass(frozen=True)
class Draws:
    """A library's fragments, or resamplings of them."""

    counts: Floats  # laid out as Problem.counts
    unaligned: Floats

    @classmethod
    def observed(cls, solver: Solver) -> "Draws":
        return cls(solver.problem.counts[None], np.array([float(solver.problem.unaligned)]))

    def noise(self, estimates: Floats) -> Floats:
        """The fragments that `estimates` leave to noise; at least one, since EM cannot revive a zero."""
        left: Floats = np.maximum(self.unaligned + self.counts.sum(axis=1) - estimates.sum(axis=1), 1)
        return left

    def first_noise(self) -> Floats:
        return np.maximum(self.unaligned, 1)


def even_start(solver: Solver, draws: Draws) -> Floats:
    return np.tile(solver.problem.even_start(), (len(draws.counts), 1))


def converge(solver: Solver, settings: Settings, draws: Draws, start: Floats) -> Solution:
    """Solve the components with noise held fixed, update the noise, and repeat until it settles."""
    background = draws.first_noise()
    solution = solver.solve(settings, draws.counts, start, background)
    for _ in range(_NOISE_ROUNDS):
        noise = draws.noise(solution.counts)
        # Only the replicates that need it go on, so that none depends on the others in its batch.
        moved = np.abs(noise - background) > _NOISE_TOLERANCE * background
        if not moved.any():
            break
        background[moved] = noise[moved]
        again = solver.solve(settings, draws.counts[moved], solution.counts[moved], background[moved])
        solution.counts[moved], solution.bounds[moved] = again.counts, again.bounds
        solution.converged[moved] = again.converged
        solution.passes[moved] += again.passes
    return solution


def maximum_likelihood(solver: Solver, draws: Draws) -> Solution:
    return converge(solver, EM, draws, even_start(solver, draws))


def neural(solver: Solver, draws: Draws, weights: Weights, passes: int = LAYERS + 1, polish: int = 0) -> Solution:
    """The network's answer; then up to `polish` passes of EM on each component that misses EM's tolerance."""
    settings = Settings(Method.NETWORK, passes, EM.tolerance, weights=flatten(weights))
    rough = solver.solve(settings, draws.counts, even_start(solver, draws), draws.first_noise())
    if not polish:
        return rough
    polished = converge(solver, replace(EM, max_passes=polish), draws, rough.counts)
    return replace(polished, passes=rough.passes + polished.passes)


def variational(solver: Solver, draws: Draws, passes: int = VB.max_passes) -> Solution:
    """The sparse prior chooses which targets are present, and the likelihood then says how much of each.

    The choice starts from the likelihood's maximum. From an even start, the prior removes targets before the evidence
    has had its say, and ends in a worse local optimum.
    """
    start = solver.solve(VB_START, draws.counts, even_start(solver, draws), draws.first_noise())
    chosen = converge(solver, replace(VB, max_passes=passes), draws, start.counts)
    present = np.where(chosen.counts < _ABSENT_BELOW, 0, chosen.counts)
    noise = draws.noise(chosen.counts)
    sized = solver.solve(REFIT, draws.counts, present, noise)
    present = np.where(present > 0, sized.counts, 0)
    kept = with_genes_judged(solver, draws.counts, start.counts, present, noise)
    refit = solver.solve(REFIT, draws.counts, with_undecided(solver, draws.counts, kept, noise), noise)
    passes_in_all = start.passes + chosen.passes + sized.passes + refit.passes
    return replace(refit, passes=passes_in_all, converged=chosen.converged)


def measure(solver: Solver, draws: Draws, estimates: Floats, noise: Floats) -> Solution:
    """A solution whose bounds and objectives are those of `estimates`."""
    return solver.solve(ONE_PASS, draws.counts, estimates, noise)


def rsem_em(solver: Solver, draws: Draws) -> Solution:
    """Plain EM with RSEM's start and stopping rule, which decide the answer wherever the optimum is not unique."""
    replicates = [_rsem_replicate(solver, *draw) for draw in zip(draws.counts, draws.unaligned, strict=True)]
    return Solution(**{name: np.concatenate([vars(one)[name] for one in replicates]) for name in vars(replicates[0])})


def _rsem_replicate(solver: Solver, counts: Floats, unaligned: float) -> Solution:
    """RSEM runs 20 to 10,000 rounds, until no share of at least 1e-7, that of noise included, changes by 0.1%."""
    problem = solver.problem
    fragments = counts.sum() + unaligned
    noise = max(unaligned, 1e-8 * fragments)
    estimates = np.full((1, len(problem.targets)), (fragments - noise) / max(len(problem.fingerprints), 1))
    for rounds in range(1, 10_001):
        before = np.append(estimates, noise)
        solution = solver.solve(ONE_ROUND, counts[None], estimates, np.array([noise]))
        estimates = solution.counts
        noise = max(fragments - estimates.sum(), unaligned)
        moving = (before >= 1e-7 * fragments) & (np.abs(np.append(estimates, noise) - before) > 1e-3 * before)
        if rounds >= 20 and not moving.any():
            break
    solution = solver.solve(ONE_ROUND, counts[None], estimates, np.array([noise]))
    solution.passes[:] = rounds + 1
    solution.converged[:] = not moving.any()
    return solution
