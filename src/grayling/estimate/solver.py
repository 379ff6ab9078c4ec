"""The seam between estimators and devices: a solver runs one method on every component of a problem."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from grayling import _solve
from grayling.data.arrays import Floats
from grayling.estimate.kernel_launcher import CpuLauncher, Launcher
from grayling.estimate.problem import Problem


class Method(Enum):
    """Each value is the method's type in kernels/."""

    PLAIN_EM = "PlainEm"
    QUASI_NEWTON = "QuasiNewton"
    NETWORK = "Network"
    SQUAREM = "Squarem<Likelihood>"
    VARIATIONAL = "Squarem<Variational>"


@dataclass(frozen=True)
class Settings:
    """As in kernels/solve/em_step.h."""

    method: Method
    max_passes: int
    # The bound, in nats for each fragment; for VARIATIONAL, a count's change in one pass over the count's root.
    tolerance: float = 0.0
    prior: float = 0.0
    weights: NDArray[np.float32] = field(default_factory=lambda: np.zeros(0, np.float32))


@dataclass(frozen=True)
class Solution:
    """Each array has a row for each replicate. `counts` has a column for each target, the others for each component."""

    counts: Floats
    bounds: Floats
    objectives: Floats  # after a single pass of plain EM, the log likelihood of the start, up to a constant
    passes: NDArray[np.int32]
    converged: NDArray[np.bool_]


class Solver(Protocol):
    problem: Problem
    device: str
    batch_size: int  # replicates that are best solved in one call

    @property
    def kernels(self) -> Launcher: ...

    def solve(self, settings: Settings, counts: Floats, start: Floats, background: Floats) -> Solution:
        """Each replicate has a row of `counts`, laid out as the problem's, a row of `start`, and its noise."""
        ...


@dataclass
class CpuSolver:
    problem: Problem
    threads: int
    device: str = "cpu"
    batch_size: int = 4

    @property
    def kernels(self) -> Launcher:
        return CpuLauncher(self.threads)

    def solve(self, settings: Settings, counts: Floats, start: Floats, background: Floats) -> Solution:
        shape = len(start), self.problem.components
        solution = Solution(
            np.empty(start.shape),
            np.empty(shape),
            np.empty(shape),
            np.empty(shape, np.int32),
            np.empty(shape, np.bool_),
        )
        getattr(_solve, settings.method.name.lower())(
            self.problem, settings, counts, start, background, solution, self.threads
        )
        return solution
