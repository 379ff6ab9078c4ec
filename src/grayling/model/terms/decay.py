"""Coverage that one end of the molecule governs, as in degraded RNA and in tags.

Within a transcript, coverage by the distance from an end looks much like coverage by the share of its length. They
differ between transcripts, and so in TPM: under decay, a longer transcript gives hardly more fragments. So the two
forms are fitted each on its own, and judged on transcripts that they have not seen.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.data.arrays import Floats
from grayling.data.library import Coverage

_FRAGMENTS_PER_TARGET = 100
_FEWEST_TARGETS = 8
_FEWEST_FRAGMENTS = 300
_ENOUGH_TO_SCREEN, _ENOUGH_TARGETS_TO_SCREEN = 40_000, 2000
# Nats a fragment, over even coverage. Where fragments are few, EM moves them to wherever coverage is thought to be
# highest, and so a slight slope would feed itself.
_LEAST_GAIN, _LEAST_GAIN_OF_FEW = 0.02, 0.1
_LEAST_IN_BIN = 50
_ROUNDS = 30
_TAG_REACH, _TYPICAL_LENGTH, _TAG_SHARE = 500, 3000, 0.8


@dataclass(frozen=True)
class Decay:
    term: int  # DECAY_FROM_START or DECAY_FROM_END
    logs: Floats  # by decay_bin

    @property
    def near_share(self) -> float:
        """Of a typical transcript's fragments, the share near the end that governs."""
        factors = np.exp(self.logs[[_align.decay_bin(distance) for distance in range(_TYPICAL_LENGTH)]])
        return float(factors[:_TAG_REACH].sum() / factors.sum())

    @property
    def kind(self) -> Coverage:
        from_end = self.term == _align.DECAY_FROM_END
        if self.near_share >= _TAG_SHARE:
            return "3' tags" if from_end else "5' tags"
        if self.near_share >= 1.5 * _TAG_REACH / _TYPICAL_LENGTH:
            return "3' biased" if from_end else "5' biased"
        return "even"


def find_decay(
    fragments: NDArray[Any], target_lengths: NDArray[np.int32], few: bool
) -> tuple["Positions", Decay | None]:
    """Most libraries have none, which a part of their fragments shows in less time."""
    if (step := len(fragments) // _ENOUGH_TO_SCREEN) > 1:
        lots = (fragments["target"] + fragments["start"] + fragments["length"]) % step
        part = Positions(fragments.compress(lots == 0), target_lengths)
        if part.targets >= _ENOUGH_TARGETS_TO_SCREEN and not part.decay(_LEAST_GAIN):
            return part, None
    positions = Positions(fragments, target_lengths)
    return positions, positions.decay(_LEAST_GAIN_OF_FEW if few else _LEAST_GAIN)


@cache
def _bin_starts() -> NDArray[np.int64]:
    return np.flatnonzero(np.diff(list(map(_align.decay_bin, range(_align.FARTHEST_DECAY + 1))), prepend=-1))


class Positions:
    """Where fragments lie on their transcripts, of which each has a bounded say."""

    def __init__(self, fragments: NDArray[Any], target_lengths: NDArray[np.int32]) -> None:
        # Sorted, so that sums do not depend on the order of the reads.
        keys = fragments["target"].astype(np.int64) << 32 | fragments["start"].astype(np.int64) << 10
        keys, copies = np.unique(keys | fragments["length"], return_counts=True)
        targets, self.starts, sizes = keys >> 32, keys >> 10 & 2**22 - 1, keys & 2**10 - 1
        self.lengths = target_lengths[targets].astype(np.int64)
        self.choices = self.lengths - sizes + 1  # where a fragment of that size can start
        ranks = np.cumsum(np.diff(targets, prepend=targets[:1]) > 0)
        self.weights = copies * np.minimum(_FRAGMENTS_PER_TARGET / np.bincount(ranks, copies), 1)[ranks]
        self.targets = int(ranks.max(initial=-1)) + 1
        self.halves = ranks * 4 // max(self.targets, 1) % 2  # in runs, since neighbors are often isoforms

    @property
    def enough(self) -> bool:
        return self.targets >= _FEWEST_TARGETS and self.weights.sum() >= _FEWEST_FRAGMENTS

    def three_prime_share(self) -> float:
        """The share of fragments that lie nearer the 3' end than the 5' end."""
        sides = np.sign(2 * self.starts + 1 - self.choices)
        return float(0.5 + sides @ self.weights / (2 * self.weights.sum() + 1e-9))

    def decay(self, least_gain: float) -> Decay | None:
        """None if coverage is about even, or better told by the share of the length."""
        if not self.enough:
            return None
        edges = np.r_[_bin_starts(), self.lengths.max() + _align.FARTHEST_DECAY]
        # Within a transcript, an exponential fall from one end is a rise from the other. Only the fall has a cause.
        end = _align.DECAY_FROM_END if self.three_prime_share() >= 0.5 else _align.DECAY_FROM_START
        places = self.choices - self.starts - 0.5 if end == _align.DECAY_FROM_END else self.starts + 0.5
        forms = {
            end: _Form(edges, places, self.choices),
            _align.POSITION: _Form(
                np.linspace(0, 1, 41), (self.starts + 0.5) / self.lengths, self.choices / self.lengths
            ),
        }
        first, second = (self.weights * (self.halves == half) for half in (0, 1))
        gains = {
            term: (form.gain(form.fit(first), second), form.gain(form.fit(second), first))
            for term, form in forms.items()
        }
        term = max(gains, key=lambda term: sum(gains[term]))
        if term == _align.POSITION or min(gains[term]) < least_gain:
            return None
        logs = forms[term].fit(self.weights)
        return Decay(term, logs - np.average(logs[forms[term].bins], weights=self.weights))


class _Form:
    """A density of `places`, each of which could only have been seen below its limit (Lynden-Bell 1971)."""

    def __init__(self, edges: NDArray[Any], places: Floats, limits: NDArray[Any]) -> None:
        self.widths, self.limits = np.diff(edges), limits
        self.bins, self.last = (np.searchsorted(edges[1:-1], each) for each in (places, limits))
        # Limits are taken to a sixteenth of their bin, so that a round costs the same for any number of fragments.
        self.cells = self.last * 16 + np.minimum((limits - edges[self.last]) / self.widths[self.last] * 16, 15).astype(
            int
        )
        sizes = np.bincount(self.cells, minlength=16 * len(self.widths))
        self.rests = (np.bincount(self.cells, limits - edges[self.last], len(sizes)) / np.maximum(sizes, 1)).reshape(
            -1, 16
        )

    def _masses(self, factors: Floats) -> Floats:
        whole = factors * self.widths
        return np.maximum((np.cumsum(whole) - whole)[:, None] + factors[:, None] * self.rests, 1e-300)

    def fit(self, weights: NDArray[Any]) -> Floats:
        """The log density in each bin. Bins with few fragments are joined, and the result is interpolated."""
        numbers = np.arange(len(self.widths))
        observed = np.bincount(self.bins, weights, len(numbers))
        truncated = np.bincount(self.cells, weights, self.rests.size).reshape(-1, 16)
        groups = _groups(observed)
        totals = np.bincount(groups, observed) + 0.5
        centers = np.bincount(groups, (observed + 1e-9) * numbers) / np.bincount(groups, observed + 1e-9)
        logs, levels = np.zeros(len(numbers)), np.zeros(len(totals))
        for _ in range(_ROUNDS):
            rates = truncated / self._masses(np.exp(logs))
            beyond = np.cumsum(rates.sum(axis=1)[::-1])[::-1] - rates.sum(axis=1)
            expected = np.exp(logs) * (beyond * self.widths + (rates * self.rests).sum(axis=1))
            levels += np.log(totals / (np.bincount(groups, expected) + 0.5))
            logs = np.interp(numbers, centers, levels)
        return logs

    def gain(self, logs: Floats, weights: Floats) -> float:
        even, masses = (self._masses(np.exp(each)).ravel()[self.cells] for each in (0 * logs, logs))
        return float(np.average(logs[self.bins] - np.log(masses / even), weights=weights))


def _groups(observed: NDArray[Any]) -> NDArray[np.int64]:
    """Runs of bins with enough fragments each; the last has what is left, which may be none."""
    groups, number, held = np.zeros(len(observed), np.int64), 0, 0.0
    for at, count in enumerate(observed):
        groups[at], held = number, held + count
        if held >= _LEAST_IN_BIN:
            number, held = number + 1, 0.0
    return groups
