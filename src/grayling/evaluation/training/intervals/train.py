"""The recipe of the intervals' weights: simulate libraries, fit the transcripts' network, and then the genes'."""

from collections.abc import Callable, Sequence

import numpy as np

from grayling.data.evidence import Evidence
from grayling.estimate.estimators import Draws, variational
from grayling.estimate.kernel_launcher import CpuLauncher
from grayling.estimate.posterior.figures import Figures, figures_of
from grayling.estimate.posterior.inputs import gene_inputs, transcript_inputs
from grayling.estimate.posterior.intervals import with_twins
from grayling.estimate.posterior.laplace import approximate
from grayling.estimate.posterior.network import judge
from grayling.estimate.problem import arrange
from grayling.estimate.solver import CpuSolver
from grayling.evaluation.training.intervals.fit import Example, fit
from grayling.evaluation.training.intervals.libraries import simulate_labeled
from grayling.store.weights import Weights
from grayling.threads import map_threads

_LIBRARIES_A_STEP = 0.3
_BATCHES_A_STEP = {"transcript": 15, "gene": 4}


def train_intervals(steps: int, seed: int, threads: int, progress: Callable[[float], object]) -> Weights:
    """`progress` is told of each share of the work that is done."""
    numbers = range(max(round(_LIBRARIES_A_STEP * steps), 1))
    random, batches = np.random.default_rng(seed), steps * sum(_BATCHES_A_STEP.values())

    def library(number: int) -> tuple[Figures, Example]:
        labeled = simulate_labeled(seed, number)
        figures = _figures(labeled.evidence, len(labeled.given))
        progress(0.9 / len(numbers))
        return figures, Example(transcript_inputs(figures), labeled.expected, labeled.given)

    def fitted(level: str, examples: Sequence[Example]) -> Weights:
        arrays = fit(examples, steps * _BATCHES_A_STEP[level], random, lambda: progress(0.1 / batches))
        return {f"{level}_{name}": array for name, array in arrays.items()}

    libraries = map_threads(library, numbers, threads)
    weights = fitted("transcript", [example for _, example in libraries])
    return weights | fitted("gene", [_by_gene(figures, example, weights) for figures, example in libraries])


def _figures(evidence: Evidence, transcripts: int) -> Figures:
    solver = CpuSolver(arrange(evidence, 1), 1)
    genes = evidence.targets.gene_numbers[1][:transcripts]
    laplace = approximate(solver, variational(solver, Draws.observed(solver)).counts[0], genes, 1)
    return figures_of(evidence, solver.problem, laplace, genes)


def _by_gene(figures: Figures, example: Example, weights: Weights) -> Example:
    intervals = with_twins(figures, judge(example.inputs, weights, "transcript", CpuLauncher(1)))
    sums = (np.bincount(figures.genes, each).astype(np.float64) for each in (example.expected, example.given))
    return Example(gene_inputs(figures, intervals, example.inputs.shared), *sums)
