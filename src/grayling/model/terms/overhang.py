"""References that are not whole molecules, such as the coding sequences of an operon, or an assembly's contigs."""

from dataclasses import dataclass, replace

import numpy as np

from grayling.data.arrays import Floats
from grayling.model.subset import Expectation, Subset
from grayling.model.tables import fixed
from grayling.model.terms import FEW, MANY, Draft, Term
from grayling.model.terms.lengths import plain_starts
from grayling.place.placed import LONE, OFF_CENTER, OVERHANG

_OFF_CENTER_CHANCE = 0.1  # a fragment whose middle lies outside goes to a neighbor, if there is one
_LEAST_RATE, _COMMON_RATE = 0.05, 0.45  # in any library, some ends are annotated too short; in some, most


@dataclass
class Overhang(Term):
    extent: int  # of a typical placement
    rate: float = 0.0  # of fragments that hang over an end, against that of fragments inside
    shares: Floats | float = 0.0  # of each target's own fragments

    def learn(self, draft: Draft, subset: Subset, expectation: Expectation) -> float:
        """From fragments that the genome shows to hang over, and mates whose partner would have had no room."""
        drawn, paired, lengths = subset.drawn(draft.model, expectation), draft.model.paired, draft.target_lengths
        flags, targets, before = drawn["flags"], drawn["target"], self.rate
        cramped = (flags & LONE > 0) & paired & (drawn["length"] < np.searchsorted(np.cumsum(draft.lengths), 0.5) - 10)
        over = np.where(flags & OVERHANG, flags & OFF_CENTER == 0, cramped)
        outside, inside = (np.bincount(targets, each, len(lengths)) for each in (over, ~over & (flags & OVERHANG == 0)))
        self.shares = outside / (outside + inside + 1)
        # Each transcript's fragments inside say how many would hang over at an equal rate.
        starts = plain_starts(draft.lengths, lengths)
        edges = lengths - starts if paired else np.minimum(lengths, float(self.extent))
        weights = starts / (starts + edges) / (1 + (outside + inside) / MANY)
        self.rate = min(float(np.sum(weights * outside) / (np.sum(weights * inside * edges / starts) + FEW)), 1)
        return abs(self.rate - before)

    def tabulate(self, draft: Draft) -> None:
        """Where overhangs are rare, they belong to a few transcripts. As they get common, every one has them."""
        belief = float(np.interp(self.rate, [_LEAST_RATE, _COMMON_RATE], [0, 1]))
        lengths, fits, common = draft.target_lengths, np.cumsum(draft.lengths), self.rate * belief
        inside = plain_starts(draft.lengths, lengths)
        starts = inside + common * (lengths - inside)
        # A tiny transcript that lives on overhangs has them from all its length.
        draft.effective += (common + (1 - belief) * self.shares) * (lengths - draft.effective)
        draft.logs = np.log(draft.effective / starts)
        # At the rate of its inside, a tiny transcript would take all the unspliced RNA around it.
        rare = max(self.rate, _LEAST_RATE) * starts / lengths
        draft.overhang_logs = np.log(common + (1 - belief) * rare)
        room = np.maximum(fits + common * (1 - fits), 1e-30)
        draft.set(room_terms=fixed(np.log(room)), off_center_term=int(fixed(np.log(_OFF_CENTER_CHANCE))))

    def describe(self, draft: Draft) -> None:
        draft.learned = replace(draft.learned, overhang=round(self.rate, 3))
