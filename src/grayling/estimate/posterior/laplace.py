"""Laplace's approximation in each family. The closed form, the network and the sampler all start from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats
from grayling.estimate.estimators import Draws
from grayling.estimate.kernel_launcher import Array
from grayling.estimate.posterior.families import Families, gather_families
from grayling.estimate.presence import ADDED, softened
from grayling.estimate.solver import Solver
from grayling.kernels.source import layout

SPREAD = layout("kernels/posterior/laplace.h", "Spread")

_LEAST_CENTER = 1e-3


@dataclass(frozen=True)
class Laplace:
    """Each array has an entry for every member."""

    families: Families
    estimates: Floats
    centers: Floats
    spreads: NDArray[Any]
    directions: Array | None


def approximate(
    solver: Solver, estimates: Floats, genes: NDArray[np.int32], threads: int, directions: bool = False
) -> Laplace:
    """`estimates` are those of `vb`, for the problem's targets. `genes` numbers the gene of every transcript."""
    problem, kernels, draws = solver.problem, solver.kernels, Draws.observed(solver)
    noise = draws.noise(estimates[None])
    centers = np.maximum(softened(solver, draws.counts, estimates[None], noise)[0], _LEAST_CENTER)
    families = gather_families(solver, centers, float(noise[0]), threads)
    targets = problem.targets[families.targets]
    centers, estimates = centers[families.targets], estimates[families.targets]
    given = {
        "centers": centers,
        "rates": centers * problem.inverse_lengths[families.targets],
        "estimates": estimates,
        "added": ADDED * (targets < len(genes)),
        "genes": np.append(genes, np.int32(-1))[np.minimum(targets, len(genes))],
    }
    found = {
        "cells": kernels.empty(families.cells, np.float64),
        "directions": kernels.empty(families.cells, np.float64) if directions else None,
        "spreads": kernels.empty(len(targets) * SPREAD.itemsize, np.uint8),
    }
    kernels.launch("approximate_families", len(families), families.fields | kernels.hold(given) | found)
    return Laplace(families, estimates, centers, kernels.fetch(found["spreads"]).view(SPREAD), found["directions"])
