"""Four ways to a 95% interval, side by side: bootstrap, sampler, closed form and network."""

import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from grayling.data.arrays import Floats
from grayling.data.evidence import Evidence
from grayling.estimate.bootstrap import bootstrap
from grayling.estimate.estimators import Draws, variational
from grayling.estimate.posterior.closed_form import closed_form
from grayling.estimate.posterior.figures import Figures, figures_of
from grayling.estimate.posterior.gibbs import draw_posterior, prior_shape
from grayling.estimate.posterior.intervals import intervals_of
from grayling.estimate.posterior.laplace import approximate
from grayling.estimate.solver import Solver
from grayling.store.weights import Weights

Limits = tuple[Floats, Floats]

REPLICATES = 100
_TAIL = 0.025
_SLACK = 0.5  # fragments by which an interval may miss and still cover


def compare_intervals(
    evidence: Evidence, solver: Solver, weights: Weights, truth: Floats | None, expected: Floats | None, threads: int
) -> list[dict[str, Any]]:
    """A row for each method; `vb` itself is not timed. `truth` and `expected` have an entry for every target.

    Intervals are for expected counts. Without those, the true counts stand in.
    """
    problem = solver.problem
    estimates = variational(solver, Draws.observed(solver)).counts[0]
    counts = problem.for_all_targets(estimates)[: problem.transcripts]
    genes, shape = evidence.targets.gene_numbers[1][: len(counts)], prior_shape(problem, estimates)
    true, against = (None, None) if truth is None else (truth[: len(counts)], "true counts")
    if expected is not None:
        true, against = expected[: len(counts)], "expected counts"

    def figures() -> Figures:
        return figures_of(evidence, problem, approximate(solver, estimates, genes, threads), genes)

    def central(replicates: Iterable[Floats]) -> Limits:
        # The limits are the order statistics between which a further replicate falls 95 times in 100.
        limits = np.quantile(list(replicates), [_TAIL, 1 - _TAIL], axis=0, method="weibull")
        low, high = problem.for_all_targets(limits)[:, : len(counts)]
        return low, high

    def sampled() -> Limits:
        laplace = approximate(solver, estimates, genes, threads, directions=True)
        return central(draw_posterior(solver, laplace, shape, REPLICATES, 0))

    def learned() -> Limits:
        intervals = intervals_of(figures(), counts, weights, solver.kernels)[0]
        return intervals.low, intervals.high

    methods: dict[str, Callable[[], Limits]] = {
        "bootstrap": lambda: central(bootstrap(solver, variational, REPLICATES, 0, threads)),
        "sampler": sampled,
        "closed_form": lambda: closed_form(figures(), shape),
        "network": learned,
    }
    if solver.device != "cpu":
        learned()  # so that compiling the kernels is not timed
    rows = []
    for method, run in methods.items():
        began = time.perf_counter()
        low, high = run()
        row = {"method": method, "seconds": time.perf_counter() - began, "against": against}
        rows.append(row | judge_limits(low, high, counts, true))
    return rows


def judge_limits(low: Floats, high: Floats, counts: Floats, true: Floats | None) -> dict[str, float | None]:
    """Shares covered, and Winkler's score: the width, plus 40 times any miss. Width and score are on square roots."""
    widths, known = np.sqrt(high) - np.sqrt(low), np.full(len(low), np.nan) if true is None else true
    covered = (low - _SLACK <= known) & (known <= high + _SLACK)
    scores = widths + np.abs(np.sqrt(known) - np.sqrt(known.clip(low, high))) / _TAIL
    means = {
        "width": widths,
        "cover_1_to_10": covered[(known >= 1) & (known <= 10)],
        "cover_11_to_100": covered[(known > 10) & (known <= 100)],
        "cover_above_100": covered[known > 100],
        "cover_called_absent": covered[(known >= 1) & (counts < _SLACK)],
        "score": scores[known >= 0],
        "score_of_expressed": scores[known >= 1],
    }
    return {name: float(values.mean()) if len(values) else None for name, values in means.items()}
