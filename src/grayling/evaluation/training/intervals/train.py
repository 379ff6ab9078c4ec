"""The recipe of the intervals' weights: simulate libraries, fit the transcripts' network, and then the genes'."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from grayling.data.arrays import Floats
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
from grayling.evaluation.training.intervals.libraries import Labeled, simulate_labeled
from grayling.store.weights import Weights
from grayling.threads import map_threads

_LIBRARIES_A_STEP = 0.3
_BATCHES_A_STEP = {"transcript": 15, "gene": 4}


@dataclass(frozen=True)
class Studied:
    figures: Figures
    expected: Floats
    given: Floats


def train_intervals(steps: int, seed: int, threads: int, progress: Callable[[float], object]) -> Weights:
    """`progress` is told of each share of the work that is done."""
    numbers = range(max(round(_LIBRARIES_A_STEP * steps), 1))

    def library(number: int) -> Studied:
        studied = study(simulate_labeled(seed, number))
        progress(0.9 / len(numbers))
        return studied

    batches = steps * sum(_BATCHES_A_STEP.values())
    return fit_both(map_threads(library, numbers, threads), steps, seed, lambda: progress(0.1 / batches))


def study(labeled: Labeled) -> Studied:
    evidence = labeled.evidence
    solver = CpuSolver(arrange(evidence, 1), 1)
    genes = evidence.targets.gene_numbers[1][: len(labeled.given)]
    laplace = approximate(solver, variational(solver, Draws.observed(solver)).counts[0], genes, 1)
    return Studied(figures_of(evidence, solver.problem, laplace, genes), labeled.expected, labeled.given)


def fit_both(libraries: Sequence[Studied], steps: int, seed: int, progress: Callable[[], object]) -> Weights:
    random = np.random.default_rng(seed)

    def fitted(level: str, examples: Sequence[Example]) -> Weights:
        arrays = fit(examples, steps * _BATCHES_A_STEP[level], random, progress)
        return {f"{level}_{name}": array for name, array in arrays.items()}

    transcripts = [Example(transcript_inputs(each.figures), each.expected, each.given) for each in libraries]
    weights, genes = fitted("transcript", transcripts), []
    for library, example in zip(libraries, transcripts, strict=True):
        figures = library.figures
        intervals = with_twins(figures, judge(example.inputs, weights, "transcript", CpuLauncher(1)))
        expected, given = (
            np.bincount(figures.genes, each).astype(np.float64) for each in (library.expected, library.given)
        )
        genes.append(Example(gene_inputs(figures, intervals, example.inputs.shared), expected, given))
    return weights | fitted("gene", genes)
