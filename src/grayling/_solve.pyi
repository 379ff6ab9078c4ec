from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.estimate.problem import Problem
from grayling.estimate.solver import Settings, Solution

COUNT_STEPS: int
TILE_WIDTH: int

def arrange(
    offsets: NDArray[np.int64],
    targets: NDArray[np.int32],
    weights: NDArray[np.float32],
    counts: NDArray[np.int64],
    noise: NDArray[np.float32],
    target_count: int,
    threads: int,
    /,
) -> dict[str, NDArray[Any]]: ...
def plain_em(
    problem: Problem,
    settings: Settings,
    counts: NDArray[np.float64],
    start: NDArray[np.float64],
    background: NDArray[np.float64],
    solution: Solution,
    threads: int,
    /,
) -> None: ...

network = quasi_newton = squarem = variational = plain_em

def gather_families(
    problem: Problem, centers: NDArray[np.float64], twins: NDArray[np.int32], threads: int, /
) -> dict[str, NDArray[Any]]: ...
def approximate_families(count: int, packed: bytes, threads: int, /) -> None: ...

judge_items = deal_tiles = draw_families = approximate_families
