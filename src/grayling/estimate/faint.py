"""Whether a faint gene on a background is there at all.

The sparse prior is made for isoforms, of which most are absent, and would hand many a gene's few fragments to the
background. So each such gene is judged as a whole, against how often genes of its kind are faint in this sample.
"""

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats
from grayling.estimate.presence import FAINT, ONE_ROUND, PRESENT, REFIT, by_component, sparsity
from grayling.estimate.solver import Solver

_SURE = 6  # fragments
_PROBE = 1e-4  # of its count, at which a gene leaves its fragments to their other sources
_LEAST_CHANCE = 0.35  # under a half, since losing a gene is worse than keeping a fragment too many
_DOUBT = 20  # genes' worth, which draw a rare kind toward the whole sample
_ROUNDS = 8


def with_genes_judged(solver: Solver, counts: Floats, likeliest: Floats, estimates: Floats, noise: Floats) -> Floats:
    """`likeliest` is the likelihood's maximum. Every array has a row for each replicate."""
    problem, kinds = solver.problem, solver.problem.gene_kinds
    if not len(kinds):
        return estimates
    is_transcript = problem.targets < problem.transcripts
    genes = np.where(is_transcript, problem.genes.take(problem.targets, mode="clip"), len(kinds))
    contested = is_transcript & (by_component(problem, problem.priors[None, -len(genes) :]) > 0)

    def totals(values: Floats) -> Floats:
        return np.array([np.bincount(genes, row, len(kinds) + 1) for row in values])

    # A gene that was dropped gets back its leading isoform.
    highest, allowed = np.zeros((len(counts), len(kinds) + 1)), totals(likeliest)[:, genes]
    for row, values in zip(highest, likeliest, strict=True):
        np.maximum.at(row, genes, values)
    dropped = contested & (totals(estimates)[:, genes] < PRESENT) & (allowed >= PRESENT)
    offered = np.where(dropped, allowed * (likeliest == highest[:, genes]), estimates)
    estimates = solver.solve(REFIT, counts, offered, noise).counts

    tested = contested & (totals(estimates)[:, genes] < _SURE)
    probed = solver.solve(ONE_ROUND, counts, np.where(tested, _PROBE * estimates, estimates), noise).counts
    rows = zip(*(totals(each)[:, :-1] for each in (estimates, estimates * tested, probed * tested)), strict=True)
    chances = np.array([np.r_[_chances(kinds, *row), 1] for row in rows])
    return np.where(tested & (chances[:, genes] < _LEAST_CHANCE), 0, estimates)


def _chances(kinds: NDArray[np.int64], counts: Floats, tested: Floats, probed: Floats) -> Floats:
    """That each gene gave a fragment. The prior of each kind is learned in turns with them."""
    doubtful = np.flatnonzero(tested > 0)
    evidence, chances = _evidence(tested[doubtful], probed[doubtful]), (counts >= PRESENT).astype(np.float64)
    for _ in range(_ROUNDS):
        faint, absent = np.bincount(kinds, chances * (counts < FAINT)), np.bincount(kinds, 1 - chances)
        usual = sparsity(faint.sum(), absent.sum())
        odds = sparsity(faint, absent, usual, _DOUBT)[kinds[doubtful]] * evidence
        chances[doubtful] = odds / (1 + odds)
    return chances


def _evidence(own: Floats, probed: Floats) -> Floats:
    """The odds that some of a gene's fragments are its own, over the shape of the prior."""
    # For k fragments on a background of b, the estimate is k - b, and the likelihood's slope at zero is k / b.
    background = own / np.maximum(probed / (_PROBE * own) - 1, 1e-3)
    ways, odds = np.ones(len(own)), np.zeros(len(own))
    for given in range(1, 2 * _SURE + 1):
        ways *= np.maximum(own + background - given + 1, 0) / (background + 1e-12)
        odds += ways / given
    return odds
