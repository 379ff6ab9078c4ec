"""Half-open intervals and groups, as columns of numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def merged(starts: Indices, ends: Indices) -> tuple[Indices, Indices]:
    """The union of half-open intervals, in ascending order."""
    starts, ends = np.sort(starts[ends > starts]), np.sort(ends[ends > starts])
    apart = starts[1:] > ends[:-1]
    return starts[np.r_[True, apart][: len(starts)]], ends[np.r_[apart, True][: len(ends)]]


def overlap(starts: Indices, ends: Indices, with_starts: Indices, with_ends: Indices) -> Floats:
    """The bases of each interval that lie in any of the others."""
    edges = np.r_[-1, np.stack(merged(with_starts, with_ends), axis=1).ravel()]
    sums = np.r_[0, np.cumsum(np.diff(edges) * (np.arange(len(edges) - 1) % 2))]
    return np.asarray(np.interp(ends, edges, sums) - np.interp(starts, edges, sums))


def ranges(firsts: Indices, ends: Indices) -> tuple[Indices, Indices]:
    """All numbers of these half-open ranges, each after the number of its range."""
    sizes = ends - firsts
    members = np.repeat(np.arange(len(sizes)), sizes)
    return members, np.arange(len(members)) + (ends - np.cumsum(sizes))[members]


def heads(*columns: NDArray[Any]) -> Indices:
    """The rows at which any of the columns changes, and the first."""
    changes = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return np.flatnonzero(np.r_[True, changes][: len(columns[0])])


def sums_by(groups: NDArray[Any], values: NDArray[Any], size: int) -> Floats:
    """A value of group -1 counts for none."""
    return np.bincount(groups + 1, values, size + 1)[1:].astype(np.float64)


def highest_of(values: Floats, groups: Indices) -> Indices:
    """The row of each group's highest value."""
    order = np.lexsort((-values, groups))
    return order[heads(groups[order])]
