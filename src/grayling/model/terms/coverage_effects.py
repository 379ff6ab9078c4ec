"""The effects that make up coverage, as the columns that give the kernel's tables from them.

Within a transcript, coverage by the distance from an end looks much like coverage by the share of its length. They
differ between transcripts, and so in TPM: under decay, a longer transcript gives hardly more fragments.
"""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import product

import numpy as np

from grayling import _align
from grayling._align import BIAS_BINS, DECAY_FROM_END, DECAY_FROM_START, GC, GC_BINS, POSITION, POSITION_BINS
from grayling.data.arrays import Floats, Indices
from grayling.model.tables import DECAY_BINS
from grayling.model.terms.regression import SMOOTH_BINS, Effects

PARTS = "position", "decay", "ends", "gc", "context"


@cache
def decay_bins() -> Indices:
    """Of each distance from an end."""
    return np.array(list(map(_align.decay_bin, range(_align.FARTHEST_DECAY + 1))))


@cache
def _kilobases() -> Floats:
    """The mean distance in each bin."""
    sizes = np.bincount(decay_bins(), minlength=SMOOTH_BINS)
    return np.asarray(
        np.bincount(decay_bins(), np.arange(len(decay_bins())), SMOOTH_BINS) / np.maximum(sizes, 1) / 1000
    )


def smooth_columns(parts: Collection[str]) -> list[Floats]:
    """The first is the rise of coverage toward the 3' end, in nats a kilobase. The others are the steps of curves, so
    that each is a random walk. An end has three: for its very edge, its first fragment's length, and the rest."""

    def steps(term: int, part: str, knots: Sequence[int], middle: int) -> Floats:
        ramps = ((np.arange(SMOOTH_BINS)[:, None] - knots[:-1]) / np.diff(knots)).clip(0, 1)
        design = np.zeros((GC + 1, *ramps.shape))
        design[term] = (ramps - ramps[middle]) * (part in parts)
        return design.reshape(-1, ramps.shape[1])

    slope = np.zeros((GC + 1, SMOOTH_BINS))
    slope[DECAY_FROM_START], slope[DECAY_FROM_END] = np.outer([0.5, -0.5], _kilobases()) * ("decay" in parts)
    ends = DECAY_FROM_START, DECAY_FROM_END
    return [
        slope.reshape(-1, 1),
        steps(POSITION, "position", range(POSITION_BINS), POSITION_BINS // 2),
        steps(GC, "gc", range(0, GC_BINS, 2), GC_BINS // 2),
        *(
            steps(end, "ends", knots, 12)
            for end in ends
            for knots in ([0, 1], [1, 2, 4, 6, 9, 12], range(12, DECAY_BINS, 4))
        ),
    ]


def smooth_logs(effects: Effects) -> Floats:
    """Within a transcript, an exponential fall from one end is a rise from the other. Only the fall has a cause."""
    logs, slope = np.zeros((GC + 1, BIAS_BINS)), effects.values[0]
    logs[:, :SMOOTH_BINS] = (effects.design[:, 1:] @ effects.values[1:]).reshape(GC + 1, -1)
    logs[DECAY_FROM_END if slope > 0 else DECAY_FROM_START, :SMOOTH_BINS] -= abs(slope) * _kilobases()
    return logs


@cache
def context_column() -> Floats:
    """The effects of each base of a 4-mer. A base is two bits."""
    low, high = np.divmod(np.argsort([_align.context_bin(*bits) for bits in product(range(16), repeat=2)]), 16)
    return np.array([1 - 2.0 * (bits >> at & 1) for at in range(4) for bits in (low, high, low ^ high)]).T
