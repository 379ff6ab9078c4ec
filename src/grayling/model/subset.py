"""EM on the fit's subset, to share each ambiguous fragment among its placements."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling._align import POSITION_BINS
from grayling.model.tables import Model
from grayling.options import MAX_FRAGMENT
from grayling.place.placed import EDIT_VALUES, PLACEMENT, Placed
from grayling.threads import map_threads

_MOMENTUM = 0.9
_MOST_SLICES = 8  # each slice has its own array of counts, and adding up more would take longer than the pass


@dataclass(frozen=True)
class Tallies:
    """Expected counts, in units of 1 / WHOLE."""

    lengths: NDArray[np.int64] = field(default_factory=lambda: np.zeros(MAX_FRAGMENT + 1, np.int64))
    edits: NDArray[np.int64] = field(default_factory=lambda: np.zeros(4 * EDIT_VALUES, np.int64))
    starts: NDArray[np.int64] = field(default_factory=lambda: np.zeros(POSITION_BINS, np.int64))


@dataclass(frozen=True)
class Expectation:
    lengths: NDArray[np.float64]  # fragments of each length
    edits: NDArray[np.float64]  # by kind and value
    starts: NDArray[np.float64]  # by twentieth of the target
    drawn: list[NDArray[np.int32]]  # for each slice, one placement of each fragment, drawn by its probability


class Subset:
    def __init__(self, placed: Placed, model: Model, priors: NDArray[np.float64], threads: int) -> None:
        """`priors` are the targets' pseudo-counts, on the scale of the subset."""
        fragments, placements = _align.keep_sources(model, placed)
        placed, target_count = Placed.from_bytes(fragments, placements, placed.edits.view(np.uint8)), len(priors)
        self._priors = priors
        self.threads = min(threads, _MOST_SLICES)
        self.size = len(placed.fragments)
        self.slices = [replace(placed, fragments=part) for part in np.array_split(placed.fragments, self.threads)]
        self.targets = np.flatnonzero(np.bincount(placed.placements["target"], minlength=target_count))
        self.counts = np.ones(target_count)  # expected fragments from each target
        self._weights = np.zeros(len(placed.placements), np.float32)

    def expect(self, model: Model, effective_lengths: NDArray[np.float64], passes: int) -> Expectation:
        """Go on with EM under `model`, and return what its last pass expects.

        Later passes go on in the direction of those before. Plain EM would leave fragments on absent isoforms for
        hundreds of passes, where they lie unevenly and pass for a bias.
        """
        map_threads(lambda part: _align.weigh_placements(model, part, self._weights), self.slices, self.threads)
        before = self.counts
        for number in range(passes):
            trend = ((self.counts + 0.01) / (before + 0.01)).clip(0.5, 2) ** (_MOMENTUM * (number > 1))
            before, rates = self.counts, np.maximum(self.counts * trend + self._priors, 1e-6) / effective_lengths
            self.counts = self._counts_at(rates)

        def count(part: Placed) -> tuple[Tallies, NDArray[np.int32]]:
            tallies = Tallies()
            return tallies, _align.count_events(model, part, self._weights, rates, tallies).view(np.int32)

        tallies, drawn = zip(*map_threads(count, self.slices, self.threads), strict=True)
        return Expectation(
            lengths=np.sum([part.lengths for part in tallies], axis=0) / _align.WHOLE,
            edits=np.sum([part.edits for part in tallies], axis=0).reshape(4, EDIT_VALUES) / _align.WHOLE,
            starts=np.sum([part.starts for part in tallies], axis=0) / _align.WHOLE,
            drawn=list(drawn),
        )

    def drawn(self, model: Model, expectation: Expectation) -> NDArray[Any]:
        """PLACEMENT: the drawn placements on transcripts, with the starts and lengths of whole fragments."""
        pairs = zip(self.slices, expectation.drawn, strict=True)
        return np.concatenate(map_threads(lambda pair: _align.lay_out(model, *pair), pairs, self.threads)).view(
            PLACEMENT
        )

    def _counts_at(self, rates: NDArray[np.float64]) -> NDArray[np.float64]:
        def count(part: Placed) -> NDArray[np.int64]:
            counts = np.zeros(len(rates), np.int64)
            _align.count_targets(part, self._weights, rates, counts)
            return counts

        return np.asarray(np.sum(map_threads(count, self.slices, self.threads), axis=0) / _align.WHOLE)
