"""What the observed fragments show beside the factors. Their sums are of whole numbers, so no order bears on them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.kernels.source import layout
from grayling.model.terms import FEW

OBSERVED = layout("kernels/weigh/bias.h", "Observed")

_STRETCH = 192  # bases
_USUAL, _DOUBT = 0.2, 20  # as in real libraries, and the steps that this is worth


def three_prime_share(observed: NDArray[Any]) -> tuple[float, int]:
    """The share of fragments nearer the 3' end than the 5' end, and the number of transcripts that have any."""
    sides = np.sign(2 * observed["start"].astype(np.int64) + 1 - observed["choices"])
    weights = np.ceil(256 * observed["say"].astype(np.float64))
    share = 0.5 + np.sum(sides * weights) / (2 * weights.sum() + 1)
    return round(float(share), 3), int(np.count_nonzero(np.bincount(observed["target"])))


def lumpiness_of(observed: NDArray[Any]) -> float:
    """The standard deviation of log coverage along a transcript that neither the factors nor chance explain.

    It is taken from the steps between near stretches, which a wrong trend hardly moves; by the median, which isoforms
    do not. Next neighbors are too near, since their fragments cover the same bases.
    """
    stretches = observed["start"] // _STRETCH
    rooms = np.zeros(observed["target"].max(initial=0) + 1, np.uint32)
    np.maximum.at(rooms, observed["target"], stretches + 3)  # with two empty ones before the next transcript
    rows = (np.cumsum(rooms, dtype=np.int64) - rooms)[observed["target"]] + stretches
    evened = np.ceil(256 / observed["factor"].clip(1e-3, 256))
    sizes, sums, squares = (np.bincount(rows, weights) for weights in (None, evened, evened**2))
    whole = (np.bincount(rows, (stretches + 1) * _STRETCH > observed["choices"]) == 0) & (sizes > 0)
    left = np.flatnonzero(whole[2:] & whole[:-2] & (sizes[2:] + sizes[:-2] >= 4 * FEW))
    if not len(left):
        return 0
    chance = squares / np.maximum(sums, 1) ** 2
    total = (np.median(np.abs(np.log(sums[left + 2] / sums[left]))) / 0.6745) ** 2
    excess = max(total - np.median(chance[left] + chance[left + 2]), 0) / 2
    return round(float(np.sqrt((excess * len(left) + _USUAL**2 * _DOUBT) / (len(left) + _DOUBT))), 3)
