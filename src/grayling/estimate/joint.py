"""A sample's isoforms, estimated with the help of its study: a Dirichlet prior draws each gene's toward the study's.

The prior is a few added fragments for each gene, which no count includes. It knows nothing of the samples' labels.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from grayling import _solve
from grayling.data.arrays import Floats
from grayling.data.evidence import Evidence
from grayling.estimate import reported_counts
from grayling.estimate.estimators import Draws, measure, variational
from grayling.estimate.posterior.figures import figures_of
from grayling.estimate.posterior.laplace import approximate
from grayling.estimate.problem import Problem, arrange
from grayling.estimate.solver import Method, Settings, Solver

STRENGTHS = 4.0 ** np.arange(6)  # the added fragments for a gene that are tried
_OF_THE_GAIN = 0.6  # what predicts best serves the many genes that do not change, and flattens the few that do
_HELD_OUT = 0.2
_FULL_SAY = 100  # fragments of a gene, past which samples differ more by their biology than by chance
_ROUNDS = 3
_SETTINGS = Settings(Method.QUASI_NEWTON, max_passes=100, tolerance=1e-6)
_TRACE = 1e-3  # of a share or a count, which keeps it from being impossible


@dataclass(frozen=True)
class Estimated:
    """For each transcript."""

    counts: Floats  # their sum for a gene is the sample's own
    centers: Floats
    variances: Floats  # of the centers, by the curvature


@dataclass(frozen=True)
class _Fit:
    """For each target that has evidence."""

    solver: Solver  # with the prior
    added: Floats
    assigned: Floats  # the sample's own fragments
    rates: Floats  # those that it is expected to give


class Sample:
    def __init__(self, evidence: Evidence, open_solver: Callable[[Problem], Solver], threads: int) -> None:
        self._evidence, self._open, self._threads = evidence, open_solver, threads
        self._problem = problem = arrange(evidence, threads)
        self._solver = open_solver(problem)
        self.genes = evidence.targets.gene_numbers[1][: problem.transcripts]
        self.lengths = evidence.targets.effective_lengths[: problem.transcripts]

    def alone(self) -> Floats:
        """By `vb`, for the targets that have evidence. The other methods take this as `own`."""
        return np.asarray(variational(self._solver, Draws.observed(self._solver)).counts[0])

    def counts(self, estimates: Floats) -> Floats:
        return reported_counts(self._evidence, self._problem, estimates)[: len(self.genes)]

    def unspliced_share(self, own: Floats) -> float | None:
        counts = reported_counts(self._evidence, self._problem, own)
        return float(counts[len(self.genes) :].sum() / (counts.sum() or 1)) if len(counts) > len(self.genes) else None

    def votes(self, own: Floats) -> Floats:
        """Each isoform's share of its gene's molecules, times the sample's say on that gene. A study's add up."""
        counts = self.counts(own)
        totals = self._totals(counts)
        return shares_of(counts / self.lengths, self.genes) * totals / (totals + _FULL_SAY)

    def predictions(self, own: Floats, others: Floats) -> Floats:
        """For each of STRENGTHS, the log likelihood of fragments that were held out, with the votes of the `others`."""
        problem, kept = self._problem, 1 - _HELD_OUT
        observed = np.rint(problem.counts - problem.priors).astype(np.int64)
        held = np.random.default_rng(0).binomial(observed, _HELD_OUT).astype(np.float64)
        rest, votes = observed - held + problem.priors, others + _TRACE * self.votes(own)
        noise = self._noise(own)

        def prediction(strength: float) -> float:
            expected = (self._fit(rest, kept * own, kept * noise, votes, strength).rates + _TRACE) * _HELD_OUT / kept
            draws = Draws(held[None], noise)
            return float(measure(self._solver, draws, expected[None], _HELD_OUT * noise).objectives.sum())

        return np.array(list(map(prediction, STRENGTHS)))

    def together(self, own: Floats, votes: Floats, strength: float) -> Estimated:
        fit, counts = self._fit(self._problem.counts, own, self._noise(own), votes, strength), self.counts(own)
        laplace = approximate(fit.solver, fit.assigned + fit.added, self.genes, self._threads)
        figures = figures_of(self._evidence, fit.solver.problem, laplace, self.genes)
        shares = shares_of(self.counts(fit.assigned), self.genes)
        counts = np.where(self._totals(shares) > 0, self._totals(counts) * shares, counts)
        return Estimated(counts, figures.centers, figures.spreads["variance"])

    def _fit(self, counts: Floats, own: Floats, noise: Floats, votes: Floats, strength: float) -> _Fit:
        """The prior has heavy tails: it fades for a gene in which the sample plainly departs from the study."""
        wanted, totals = shares_of(votes * self.lengths, self.genes), self._totals(self.counts(own))
        freedom = np.maximum(self._totals(np.minimum(strength * wanted, 1)), 1)
        found, start = self.counts(own) + strength * wanted, own
        for _ in range(_ROUNDS):
            divergence = self._totals(wanted * np.log((wanted + _TRACE) / (shares_of(found, self.genes) + _TRACE)))
            added = strength * wanted * np.minimum(freedom / (1 + 2 * strength * np.maximum(divergence, 0)), 1)
            fit = self._solve(counts, start, noise, added, totals)
            found, start = self.counts(fit.rates), fit.assigned
        return fit

    def _solve(self, counts: Floats, start: Floats, noise: Floats, added: Floats, totals: Floats) -> _Fit:
        """A gene gets as much further length as it gets fragments. Else it would take those of the background. A great
        length also keeps absent a gene that the sample lacks, and an isoform that all samples lack.
        """
        pseudo = np.rint(self._for_targets(added) * _solve.COUNT_STEPS) / _solve.COUNT_STEPS
        sums = self._totals(self._problem.for_all_targets(pseudo)[: len(self.genes)])
        stretch = 1 + self._for_targets(np.where(totals * added > 0, sums / np.maximum(totals, _TRACE), 1 / _TRACE))
        padded = counts + np.pad(pseudo, (len(counts) - len(pseudo), 0))
        solver = self._open(
            replace(self._problem, counts=padded, inverse_lengths=self._problem.inverse_lengths / stretch)
        )
        solved = solver.solve(_SETTINGS, padded[None], (start + pseudo + _TRACE)[None], noise).counts[0]
        return _Fit(solver, pseudo, np.maximum(solved - pseudo, 0), solved / stretch)

    def _noise(self, own: Floats) -> Floats:
        return Draws.observed(self._solver).noise(own[None])

    def _totals(self, values: Floats) -> Floats:
        return np.bincount(self.genes, values).astype(np.float64)[self.genes]

    def _for_targets(self, values: Floats) -> Floats:
        return np.append(values, 0.0).take(self._problem.targets, mode="clip")


def shares_of(values: Floats, genes: NDArray[np.int32]) -> Floats:
    """Each of its gene's sum."""
    sums = np.bincount(genes, values)[genes]
    return np.divide(values, sums, out=np.zeros(len(values)), where=sums > 0)


def strength_from(predictions: Sequence[Floats]) -> float:
    """The least that gets a part of all that sharing can gain."""
    gains = np.maximum.accumulate(np.sum(predictions, axis=0))
    gains -= gains[0]
    return round(float(np.exp(np.interp(_OF_THE_GAIN * gains[-1], gains, np.log(STRENGTHS)) * (gains[-1] > 0))), 2)
