"""The compare stage: every estimator on one sample, over a range of budgets, against converged EM and the truth."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from grayling.data.arrays import Floats
from grayling.data.evidence import Evidence
from grayling.estimate.estimators import EM, Draws, converge, even_start, measure, neural, variational
from grayling.estimate.problem import arrange
from grayling.estimate.solver import CpuSolver, Method, Solution, Solver
from grayling.evaluation.compare.errors import Judge
from grayling.store.weights import LAYERS, Weights

_OPTIMUM = replace(EM, tolerance=EM.tolerance / 100)
_EM_BUDGETS = {
    "plain_em": (Method.PLAIN_EM, [5, 10, 25, 50, 100, 200, 300, 500, 1000]),
    "squarem": (Method.SQUAREM, [10, 25, 50, 100, 250, 1000]),
    "accelerated_em": (Method.QUASI_NEWTON, [5, 10, 15, 25, 50, 100, EM.max_passes]),
}
_FULL_BUDGET_COLUMNS = ["vb", "neural", "neural_polished"]


@dataclass(frozen=True)
class Comparison:
    runs: pa.Table  # a row for each method, budget and stratum
    transcripts: pa.Table  # a row for each transcript, with each method's count at its full budget
    metadata: dict[str, Any]


def compare(
    evidence: Evidence, weights: Weights, truth: Floats | None = None, threads: int = 1, solver: Solver | None = None
) -> Comparison:
    """`truth` has a count for every target; those of unspliced RNA are ignored."""
    solver = solver or CpuSolver(arrange(evidence, threads), threads)
    problem = solver.problem
    draws = Draws.observed(solver)
    optimum = converge(solver, _OPTIMUM, draws, even_start(solver, draws)).counts
    judge = Judge(evidence, problem, problem.for_all_targets(optimum[0]), truth)
    # Every answer is measured against the optimum's noise, so that the likelihoods differ in the targets alone.
    noise = draws.noise(optimum)
    best = measure(solver, draws, optimum, noise)
    sizes = np.diff(problem.tile_rows[problem.chunk_tiles[problem.component_chunks]])

    rows, answers = [], {}
    for method, budget, run in _runs(solver, draws, weights):
        if problem.components and solver.device != "cpu":
            run()  # so that compiling the method's kernels is not timed
        began = time.perf_counter()
        solution = run()
        seconds = time.perf_counter() - began
        measured = measure(solver, draws, solution.counts, noise)
        figures = {
            "method": method,
            "budget": budget,
            "passes": float(solution.passes[0] @ sizes / max(sizes.sum(), 1)),
            "seconds": seconds,
            "nats_below_optimum": float(np.maximum(best.objectives - measured.objectives, 0).sum()),
            "bound": float(np.minimum(solution.bounds, measured.bounds).sum()),
        }
        answers[method] = problem.for_all_targets(solution.counts[0])
        rows += [figures | errors for errors in judge.errors(answers[method])]

    runs = pa.Table.from_pylist(rows)
    runs = runs.set_column(runs.num_columns - 1, "mard_to_truth", runs["mard_to_truth"].cast(pa.float64()))
    metadata = {
        "level": evidence.library.level,
        "fragments": evidence.library.assigned,
        "classes": len(evidence.classes),
        "components": problem.components,
        "optimum_bound": float(best.bounds.sum()),
        "device": solver.device,
        "threads": threads,
    }
    return Comparison(runs, judge.table({name: answers[name] for name in _FULL_BUDGET_COLUMNS}), metadata)


def _runs(solver: Solver, draws: Draws, weights: Weights) -> Iterator[tuple[str, int, Callable[[], Solution]]]:
    """Method, budget and a call that runs it; each method's budgets ascend. All stop early at the same tolerance."""

    def em(method: Method, budget: int) -> Solution:
        settings = replace(EM, method=method, max_passes=budget)
        return solver.solve(settings, draws.counts, even_start(solver, draws), draws.first_noise())

    for name, (method, budgets) in _EM_BUDGETS.items():
        for budget in budgets:
            yield name, budget, partial(em, method, budget)
    for budget in 10, 25, 100, EM.max_passes:
        yield "vb", budget, partial(variational, solver, draws, budget)
    for layers in range(LAYERS // 4, LAYERS + 1, LAYERS // 4):
        yield "neural", layers + 1, partial(neural, solver, draws, weights, layers + 1)
    for budget in 35, 50, 100, EM.max_passes:
        yield "neural_polished", budget, partial(neural, solver, draws, weights, polish=budget - LAYERS - 1)
