"""Replicates from the posterior. kernels/posterior/gibbs.h has the moves."""

from collections.abc import Iterator

import numpy as np

from grayling.data.arrays import Floats
from grayling.estimate.posterior.laplace import Laplace
from grayling.estimate.presence import FAINT, PRESENT, sparsity
from grayling.estimate.problem import TILE_WIDTH, Problem
from grayling.estimate.solver import Solver

_SHAPES = (0.03, 1.0)
_FULLER = 3  # than the sample's estimate, which lacks what the reads cannot show; the best on the training libraries
_BURN_IN = 10  # replicates
_SWEEPS = 3  # for each replicate; the last has the slides
_SLOW = 2  # a variance of so many times the count, which plain sweeps need about as many turns to cross


def prior_shape(problem: Problem, estimates: Floats) -> float:
    present = estimates[(problem.targets < problem.transcripts) & (estimates >= PRESENT)]
    shape = sparsity(np.sum(present < FAINT), problem.transcripts - len(present))
    return float(np.clip(_FULLER * shape, *_SHAPES))


def draw_posterior(
    solver: Solver, laplace: Laplace, shape: float, replicates: int, seed: int, burn_in: int = _BURN_IN
) -> Iterator[Floats]:
    """Expected counts of the problem's targets, under a Dirichlet prior of `shape`. `laplace` has the directions.

    In each replicate, the transcripts add up to the fragments that they were dealt.
    """
    problem, kernels, families = solver.problem, solver.kernels, laplace.families
    targets, tiles = families.targets, len(problem.tile_rows) - 1
    is_transcript = problem.targets[targets] < problem.transcripts
    is_slow = laplace.spreads["variance"] > _SLOW * laplace.centers
    given = {
        "shapes": np.where(problem.priors[len(problem.class_noise) :][targets] > 0, 0.0, shape),
        "rivals": np.where(is_slow & is_transcript, laplace.spreads["rival"], -1).astype(np.int32),
        "rates": (laplace.centers + laplace.estimates) / 2 * problem.inverse_lengths[targets],
    }
    work = families.fields | kernels.hold(given)
    work |= {
        "directions": laplace.directions,
        "counts": kernels.empty(len(targets), np.float64),
        "fragments": kernels.empty(len(targets), np.float64),
        "dealt": kernels.empty(len(problem.row_weights), np.uint32),
        "visits": kernels.empty(3 * 8 * TILE_WIDTH * families.visits, np.uint8),
    }
    random = np.random.default_rng(seed)
    for number in range(-burn_in, replicates):
        for sweep in range(1, _SWEEPS + 1):
            for kernel, count in ("deal_tiles", tiles), ("draw_families", len(families)):
                kernels.launch(kernel, count, work | {"key": int(random.integers(2**63)), "slides": sweep // _SWEEPS})
        if number >= 0:
            counts, fragments = kernels.fetch(work["counts"]), kernels.fetch(work["fragments"])
            scale = fragments[is_transcript].sum() / (counts[is_transcript].sum() or 1)
            replicate = np.empty(len(targets))
            replicate[targets] = counts * np.where(is_transcript, scale, 1)
            yield replicate
