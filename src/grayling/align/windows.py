"""The genome in windows: what lies in each, and the level of its reads once piles are set aside."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling._align import WINDOW_BITS

WINDOW = 1 << WINDOW_BITS
Indices = NDArray[np.int64]
Floats = NDArray[np.float64]

_NEIGHBORS = 16  # windows on each side, against which a pile stands out
_PILE_FACTOR = 4
_PILE_ROUNDS = 6
_FEWEST_BLOCKS = 20


def merged(starts: Indices, ends: Indices) -> tuple[Indices, Indices]:
    """The union of half-open intervals, in ascending order."""
    starts, ends = np.sort(starts[ends > starts]), np.sort(ends[ends > starts])
    apart = starts[1:] > ends[:-1]
    return starts[np.r_[True, apart][: len(starts)]], ends[np.r_[apart, True][: len(ends)]]


def covered(starts: Indices, ends: Indices, windows: int) -> NDArray[np.float32]:
    """The share of each window that lies in any of these intervals of the text."""
    edges = np.stack(merged(starts, ends), axis=1).ravel().clip(0, windows * WINDOW)
    signs = np.resize([1, -1], len(edges))
    # An edge counts in part in its own window, and in full from the next one on.
    part = signs * (edges % WINDOW / WINDOW)
    steps = np.zeros(windows + 2, np.float32)
    np.add.at(steps, edges // WINDOW, (signs - part).astype(np.float32))
    np.add.at(steps, edges // WINDOW + 1, part.astype(np.float32))
    return np.cumsum(steps[:windows])


def running(values: NDArray[Any]) -> Floats:
    """The sum of `values[a:b]` is then `sums[b] - sums[a]`."""
    sums = np.zeros(len(values) + 1)
    np.cumsum(values, out=sums[1:])
    return sums


def most_by_chance(expected: Floats) -> Floats:
    """More fragments than this are a pile, and no longer uneven coverage."""
    return _PILE_FACTOR * (expected + np.sqrt(expected)) + 2


def without_piles(counts: NDArray[Any], exposures: NDArray[Any], bounds: Indices) -> Floats:
    """`counts`, with each pile at the level of its neighbors. These lie between the same two of `bounds`.

    Levels grow from nothing, so that piles near each other cannot vouch for one another.
    """
    at = np.flatnonzero(counts > most_by_chance(np.zeros(1)))
    part = np.searchsorted(bounds, at, "right")
    low, high = bounds[part - 1], bounds[part]
    first, before, after, last = ((at + step).clip(low, high) for step in (-_NEIGHBORS, -1, 2, _NEIGHBORS + 1))

    def around(values: NDArray[Any]) -> Floats:
        sums = running(values)
        return sums[before] - sums[first] + sums[last] - sums[after]

    scale = exposures[at] / np.maximum(around(exposures), 1)
    typical, expected = counts.astype(np.float64), np.zeros(len(at))
    for _ in range(_PILE_ROUNDS):
        typical[at] = np.minimum(counts[at], most_by_chance(expected))
        expected = around(typical) * scale
    typical[at] = np.where(counts[at] > most_by_chance(expected), expected, counts[at])
    return typical


def even_level(counts: NDArray[Any]) -> float:
    """The fragments a window that come from something spread evenly, such as DNA, whatever else some windows have.

    Where reads are sparse, the empty blocks tell it, since RNA from unknown genes fills few of them.
    """
    size = int(np.clip(len(counts) / max(counts.sum(), 1), 1, max(len(counts) // _FEWEST_BLOCKS, 1)))
    blocks = counts[: len(counts) // size * size].reshape(-1, size).sum(axis=1)
    if len(blocks) < _FEWEST_BLOCKS:
        return 0.0
    empty = np.mean(blocks == 0)
    return float(np.log(1 / empty) if empty > 0.1 else np.median(blocks)) / size
