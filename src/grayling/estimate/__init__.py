"""The estimate stage: from weighted classes to fragments for each target."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from grayling.data.abundance import Abundance, Fit
from grayling.data.arrays import Floats
from grayling.data.evidence import Evidence
from grayling.estimate.bootstrap import bootstrap
from grayling.estimate.estimators import EM, Draws, maximum_likelihood, neural, rsem_em, variational
from grayling.estimate.posterior.figures import figures_of
from grayling.estimate.posterior.gibbs import draw_posterior, prior_shape
from grayling.estimate.posterior.intervals import intervals_of
from grayling.estimate.posterior.laplace import approximate
from grayling.estimate.problem import Problem, arrange
from grayling.estimate.sharing import sharing_of, taken_by_background
from grayling.estimate.solver import CpuSolver, Solution, Solver
from grayling.options import EstimateOptions, EvidenceLevel
from grayling.store import interval_weights
from grayling.store.weights import SHIPPED, read_weights

_NEGLIGIBLE_COUNT = 1e-7  # solvers keep every count positive; below this it is reported as 0


def estimate(evidence: Evidence, options: EstimateOptions, threads: int = 1, solver: Solver | None = None) -> Abundance:
    """`solver` holds this evidence, arranged."""
    solver = solver or CpuSolver(arrange(evidence, threads), threads)
    problem, warnings = solver.problem, []
    estimator = _choose(options, evidence.library.level)
    network = interval_weights.read_interval_weights(Path(options.interval_weights or interval_weights.SHIPPED))
    solution = estimator(solver, Draws.observed(solver))
    targets = evidence.targets.without_background()
    counts = reported_counts(evidence, problem, solution.counts[0])
    unconverged = int(np.count_nonzero(~solution.converged))
    if unconverged and (options.estimator != "neural" or options.polish):
        warnings.append(
            f"{unconverged:,} of {problem.components:,} groups of linked transcripts had not converged after "
            f"{solution.passes.max():,} passes. The bound column of abundance.parquet says how far each can be off."
        )
    # The intervals start from `vb`, whichever estimator gives the counts.
    sparse = (solution if options.estimator == "vb" else variational(solver, Draws.observed(solver))).counts[0]
    genes = targets.gene_numbers[1][: problem.transcripts]
    laplace = approximate(solver, sparse, genes, threads, directions=options.gibbs > 0)
    figures = figures_of(evidence, problem, laplace, genes)
    intervals, gene_intervals = intervals_of(figures, counts[: len(genes)], network, solver.kernels)
    replicates = None
    if number := options.gibbs or options.bootstraps:
        drawn = bootstrap(solver, estimator, number, options.seed, threads)
        if options.gibbs:
            drawn = draw_posterior(solver, laplace, prior_shape(problem, sparse), number, options.seed)
        replicates = np.empty((number, len(genes)))
        for replicate, estimates in zip(replicates, drawn, strict=True):
            replicate[:] = _reported(problem, estimates)[: len(genes)]
    fit = Fit(
        estimator=options.estimator,
        options=_recorded(options),
        device=solver.device,
        classes=len(evidence.classes),
        components=problem.components,
        unconverged=unconverged,
        passes=int(solution.passes.max(initial=0)),
        bound=float(solution.bounds.sum()),
        noise=max(round(float(evidence.classes.counts.sum() - counts.sum()), 3), 0.0),
        warnings=warnings,
    )
    bounds = problem.for_all_targets(solution.bounds[0][problem.target_components])
    kept = slice(len(targets))
    unique, groups = problem.unique_fragments[kept], problem.groups()[kept]
    return Abundance(
        targets=targets,
        library=evidence.library.publishable(),
        fit=fit,
        counts=counts,
        unique_counts=unique,
        groups=groups,
        bounds=bounds[kept],
        intervals=intervals,
        sparse_counts=reported_counts(evidence, problem, sparse),
        gene_intervals=gene_intervals,
        taken=taken_by_background(evidence, problem, solution.counts[0], genes),
        bootstraps=replicates,
        sharing=sharing_of(evidence.classes, problem, laplace, genes, counts[: len(genes)]),
        annotation=evidence.annotation,
    )


def sparse_counts(evidence: Evidence, threads: int) -> Floats:
    """Those of an `Abundance`, without all else that it has."""
    solver = CpuSolver(arrange(evidence, threads), threads)
    return reported_counts(evidence, solver.problem, variational(solver, Draws.observed(solver)).counts[0])


def reported_counts(evidence: Evidence, problem: Problem, estimates: Floats) -> Floats:
    return evidence.targets.fold_background(_reported(problem, estimates))


def _reported(problem: Problem, estimates: Floats) -> Floats:
    estimates = estimates - problem.priors[len(problem.priors) - len(estimates) :]
    return problem.for_all_targets(np.where(estimates < _NEGLIGIBLE_COUNT, 0, estimates))


def _choose(options: EstimateOptions, level: EvidenceLevel) -> Callable[[Solver, Draws], Solution]:
    if options.estimator == "neural":
        return partial(
            neural, weights=read_weights(Path(options.weights or SHIPPED)), polish=EM.max_passes * options.polish
        )
    if options.estimator == "vb":
        return variational
    return rsem_em if level == "rsem" else maximum_likelihood


def _recorded(options: EstimateOptions) -> dict[str, Any]:
    """The options, with the weights named by their hash and not by their path."""
    path = Path(options.weights or SHIPPED)
    intervals = Path(options.interval_weights or interval_weights.SHIPPED)
    return asdict(options) | {
        "weights": sha256(path.read_bytes()).hexdigest() if options.estimator == "neural" else None,
        "interval_weights": sha256(intervals.read_bytes()).hexdigest(),
    }
