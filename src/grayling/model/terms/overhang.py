"""References that are not whole molecules, such as the coding sequences of an operon, or an assembly's contigs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats
from grayling.model.terms.lengths import effective_lengths, fitting_share
from grayling.place.placed import LONE, OFF_CENTER, OVERHANG

OFF_CENTER_CHANCE = 0.1  # a fragment whose middle lies outside goes to a neighbor, if there is one

_LEAST_CHANCE = 0.05  # in any library, some ends are annotated too short
_MATTERS = 0.25
_FRAGMENTS_PER_TARGET = 400
_PRIOR_FRAGMENTS = 10


@dataclass
class Overhang:
    paired: bool
    extent: int  # of a typical placement
    rate: float = 0.0  # of fragments that hang over an end, against that of fragments inside
    shares: Floats | float = 0.0  # of each target's own fragments

    @property
    def matters(self) -> bool:
        """Whether it is the way of the library, and so changes effective lengths."""
        return self.rate >= _MATTERS

    def learn(self, drawn: NDArray[Any], lengths: Floats, target_lengths: NDArray[np.int32]) -> None:
        """From fragments that the genome shows to hang over, and mates whose partner would have had no room."""
        flags, targets = drawn["flags"], drawn["target"]
        cramped = (flags & LONE > 0) & self.paired & (drawn["length"] < np.searchsorted(np.cumsum(lengths), 0.5) - 10)
        over = np.where(flags & OVERHANG, flags & OFF_CENTER == 0, cramped)
        outside, inside = (
            np.bincount(targets, each, len(target_lengths)) for each in (over, ~over & (flags & OVERHANG == 0))
        )
        self.shares = outside / (outside + inside + 1)
        keep = np.minimum(_FRAGMENTS_PER_TARGET / np.maximum(outside + inside, 1), 1)
        # Each transcript's fragments inside say how many would hang over at an equal rate.
        starts, edges = self._places(lengths, target_lengths)
        weights = keep * starts / (starts + edges)
        self.rate = min(float(weights @ outside / (weights @ (inside * edges / starts) + _PRIOR_FRAGMENTS)), 1)

    def _places(self, lengths: Floats, target_lengths: NDArray[np.int32]) -> tuple[Floats, Floats]:
        """The expected starts of a fragment inside each target, and its further middles if it may hang over."""
        starts = effective_lengths(lengths, target_lengths) * fitting_share(lengths, target_lengths)
        return starts, target_lengths - starts if self.paired else np.minimum(target_lengths, float(self.extent))

    def lengths(self, lengths: Floats, target_lengths: NDArray[np.int32]) -> tuple[Floats, Floats]:
        """Effective lengths, and the starts that weights add up to; they differ where few fragments fit."""
        effective, (starts, _) = effective_lengths(lengths, target_lengths), self._places(lengths, target_lengths)
        rate = self.rate * self.matters
        # Where overhangs are rare, a tiny transcript that lives on them still has them from all its length.
        effective += (rate or self.shares) * (target_lengths - effective)
        return effective, starts + rate * (target_lengths - starts)

    def against_inside(self, starts: Floats, target_lengths: NDArray[np.int32]) -> Floats:
        """The weight of a fragment that hangs over. Unless effective lengths allow for those, they get a small share of
        a transcript's fragments; at the rate of its inside, a tiny one would take all the unspliced RNA around it."""
        return (
            np.full(len(starts), self.rate) if self.matters else max(self.rate, _LEAST_CHANCE) * starts / target_lengths
        )

    def room(self, lengths: Floats) -> Floats:
        """The chance of a lone read, by the room that its transcript leaves for its fragment."""
        fits = np.cumsum(lengths)
        return np.asarray(fits + self.rate * self.matters * (1 - fits))
