"""Families: up to 64 targets that compete for the same fragments. Repeats make components too large for that."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grayling import _solve
from grayling.data.arrays import Floats
from grayling.estimate.kernel_launcher import Array
from grayling.estimate.solver import Solver


@dataclass(frozen=True)
class Families:
    """The problem's targets in a new order, as members. An array `a_bs` is as in problem.py.

    A family visits each tile in which it has a row, and has a square matrix of cells.
    """

    targets: NDArray[np.int32]  # each member's number in the problem
    family_members: NDArray[np.int64]
    cells: int
    visits: int
    fields: dict[str, Array]  # the struct of kernels/posterior/families.h, on the device

    def __len__(self) -> int:
        return len(self.family_members) - 1


def gather_families(solver: Solver, centers: Floats, noise: float, threads: int) -> Families:
    problem = solver.problem
    arrays = _solve.gather_families(problem, centers, problem.twins, threads)
    targets, tiled = arrays.pop("targets"), len(problem.class_noise)
    arrays |= {
        "family_cells": np.append(0, np.cumsum(np.diff(arrays["family_members"]) ** 2)),
        "tile_rows": problem.tile_rows,
        "row_weights": problem.row_weights,
        "lane_counts": problem.counts[:tiled],
        "lane_noise": np.multiply(problem.class_noise, noise, dtype=np.float64),
        "inverse_lengths": problem.inverse_lengths[targets],
        "unique_counts": problem.counts[tiled:][targets],
    }
    cells, visits = int(arrays["family_cells"][-1]), len(arrays["visit_tiles"])
    return Families(targets, arrays["family_members"], cells, visits, solver.kernels.hold(arrays))
