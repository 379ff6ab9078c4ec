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
    rates: NDArray[np.float64]  # each target's fragments over its effective length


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
        """Go on with EM under `model`, and return what its last pass expects."""
        map_threads(lambda part: _align.weigh_placements(model, part, self._weights), self.slices, self.threads)
        for _ in range(passes):
            rates = self._step(effective_lengths)

        def count(part: Placed) -> tuple[Tallies, NDArray[np.int32]]:
            tallies = Tallies()
            return tallies, _align.count_events(model, part, self._weights, rates, tallies).view(np.int32)

        tallies, drawn = zip(*map_threads(count, self.slices, self.threads), strict=True)
        return Expectation(
            lengths=np.sum([part.lengths for part in tallies], axis=0) / _align.WHOLE,
            edits=np.sum([part.edits for part in tallies], axis=0).reshape(4, EDIT_VALUES) / _align.WHOLE,
            starts=np.sum([part.starts for part in tallies], axis=0) / _align.WHOLE,
            drawn=list(drawn),
            rates=rates,
        )

    def drawn(self, model: Model, expectation: Expectation) -> NDArray[Any]:
        """PLACEMENT: the drawn placements on transcripts, with the starts and lengths of whole fragments."""
        pairs = zip(self.slices, expectation.drawn, strict=True)
        return np.concatenate(map_threads(lambda pair: _align.lay_out(model, *pair), pairs, self.threads)).view(
            PLACEMENT
        )

    def drawn_is_likeliest(self, model: Model, expectation: Expectation) -> NDArray[np.bool_]:
        """For each placement of `drawn`, whether no other on a transcript is more likely."""
        fragments, drawn = np.concatenate([part.fragments for part in self.slices]), np.concatenate(expectation.drawn)
        targets = self.slices[0].placements["target"]
        on_transcript = targets < model.transcript_count
        chances = self._weights * expectation.rates.astype(np.float32)[targets] * on_transcript
        placed = fragments["placement_count"] > 0
        best, drawn = np.maximum.reduceat(chances, fragments["first_placement"][placed]), drawn[placed]
        return np.asarray(chances[drawn] >= best)[(drawn >= 0) & on_transcript[drawn]]

    def _step(self, effective_lengths: NDArray[np.float64]) -> NDArray[np.float64]:
        rates = np.maximum(self.counts + self._priors, 1e-6) / effective_lengths

        def count(part: Placed) -> NDArray[np.int64]:
            counts = np.zeros(len(rates), np.int64)
            _align.count_targets(part, self._weights, rates, counts)
            return counts

        self.counts = np.sum(map_threads(count, self.slices, self.threads), axis=0) / _align.WHOLE
        return rates
