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
_PILE_ROUNDS = 12
_FEWEST_NEIGHBORS = 3  # a shorter intron cannot show that it is emptier elsewhere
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
    places = np.r_[0, edges // WINDOW, edges // WINDOW + 1].clip(max=windows)
    order = np.argsort(places, kind="stable")
    shares = np.cumsum(np.r_[0, signs - part, part][order]).astype(np.float32)
    return np.repeat(shares, np.diff(places[order], append=windows))


class Overlaps:
    """Intervals of windows, cut into the parts between any two of their edges."""

    def __init__(self, firsts: Indices, lasts: Indices, windows: int) -> None:
        self.edges = np.unique(np.r_[0, firsts, lasts, windows])
        low, high = np.searchsorted(self.edges, firsts), np.searchsorted(self.edges, lasts)
        # For each part of each interval:
        self.members = np.repeat(np.arange(len(firsts)), high - low)
        self.parts = np.arange(len(self.members)) - (np.cumsum(high - low) - high)[self.members]

    def best(self, merits: NDArray[Any], windows: Indices) -> Indices:
        """At each of `windows`, the interval whose part there has the most merit; -1 if there is none."""
        chosen, order = np.full(len(self.edges), -1), np.lexsort((merits, self.parts))
        last = order[np.diff(self.parts[order], append=-1) != 0]
        chosen[self.parts[last]] = self.members[last]
        return chosen[np.searchsorted(self.edges, windows, "right") - 1]


def running(values: NDArray[Any]) -> Floats:
    """The sum of `values[a:b]` is then `sums[b] - sums[a]`."""
    sums = np.zeros(len(values) + 1)
    np.cumsum(values, out=sums[1:])
    return sums


def most_by_chance(expected: Floats) -> Floats:
    """More fragments than this are a pile, and no longer uneven coverage."""
    return _PILE_FACTOR * (expected + np.sqrt(expected)) + 2


def without_piles(counts: NDArray[Any], exposures: NDArray[Any], lows: Indices, highs: Indices) -> Floats:
    """`counts`, with each pile at the level of its neighbors. Those of a window lie from its low to its high.

    Levels grow from nothing, so that piles near each other cannot vouch for one another.
    """
    at = np.flatnonzero(counts > most_by_chance(np.zeros(1)))
    low, high = lows[at], highs[at]
    first, before, after, last = ((at + step).clip(low, high) for step in (-_NEIGHBORS, -1, 2, _NEIGHBORS + 1))

    bounds = np.array([first, before, after, last])
    bounds_in_piles = np.searchsorted(at, bounds)

    def around(values: NDArray[Any], edges: Indices) -> Floats:
        sums = running(values)[edges]
        return np.asarray(sums[1] - sums[0] + sums[3] - sums[2])

    room = around(exposures, bounds)
    scale, unproven = exposures[at] / np.maximum(room, 1), np.where(room < _FEWEST_NEIGHBORS, np.inf, 0)
    typical, expected = counts.astype(np.float64), np.zeros(len(at))
    typical[at] = 0
    settled = around(typical, bounds)
    for _ in range(_PILE_ROUNDS):
        allowed = np.minimum(counts[at], most_by_chance(expected) + unproven)
        expected = (settled + around(allowed, bounds_in_piles)) * scale
    typical[at] = np.where(counts[at] > most_by_chance(expected) + unproven, expected, counts[at])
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
