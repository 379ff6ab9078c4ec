"""Fragment lengths, as probabilities from length 0, and the effective lengths that follow from them."""

import numpy as np
from numpy.typing import NDArray

from grayling.options import DEFAULT_FRAGMENT_MEAN, DEFAULT_FRAGMENT_SD, MAX_FRAGMENT

LENGTHS = np.arange(MAX_FRAGMENT + 1)
_FLOOR = 1e-8  # no length is impossible


def _as_probabilities(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    floored = (weights / weights.sum() + _FLOOR) * (LENGTHS > 0)
    probabilities: NDArray[np.float64] = floored / floored.sum()
    return probabilities


def assumed_lengths(mean: float | None = None, sd: float | None = None) -> NDArray[np.float64]:
    squares = ((LENGTHS - (mean or DEFAULT_FRAGMENT_MEAN)) / (sd or DEFAULT_FRAGMENT_SD)) ** 2
    return _as_probabilities(np.exp((squares.min() - squares) / 2))


def even_lengths() -> NDArray[np.float64]:
    return _as_probabilities(np.ones(len(LENGTHS)))


def observed_lengths(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """The histogram as it stands, which is how RSEM and kallisto take it."""
    return _as_probabilities(counts + 1e-3 * assumed_lengths())


def learned_lengths(
    counts: NDArray[np.float64], target_lengths: NDArray[np.int32], rates: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The distribution before transcripts cut it short, smoothed.

    A length is seen in proportion to the starts that the expressed transcripts offer it. `rates` are each target's
    fragments for each start.
    """
    total = counts.sum()
    if total < 1:
        return assumed_lengths()
    capped = np.minimum(target_lengths, MAX_FRAGMENT)
    holding = np.cumsum(np.bincount(capped, rates, len(LENGTHS))[::-1])[::-1]
    bases = np.cumsum(np.bincount(capped, rates * target_lengths, len(LENGTHS))[::-1])[::-1]
    starts = bases - (LENGTHS - 1) * holding
    corrected = counts / np.maximum(starts, 0.02 * starts[1])
    spread = np.sqrt(np.average((LENGTHS - np.average(LENGTHS, weights=counts)) ** 2, weights=counts))
    bandwidth = max(0.7 * spread * total**-0.2, 0.5)
    kernel = np.exp(-0.5 * (np.arange(-200, 201) / bandwidth) ** 2)
    smooth = np.convolve(corrected, kernel, "same")
    return _as_probabilities(smooth * total / smooth.sum() + assumed_lengths() + even_lengths())


def fitting_share(lengths: NDArray[np.float64], target_lengths: NDArray[np.int32]) -> NDArray[np.float64]:
    """The probability that a fragment is no longer than its target."""
    return np.cumsum(lengths)[np.minimum(target_lengths, MAX_FRAGMENT)]


def effective_lengths(lengths: NDArray[np.float64], target_lengths: NDArray[np.int32]) -> NDArray[np.float64]:
    """The mean number of starts, over the fragments that fit: at least 1."""
    mean = np.cumsum(lengths * LENGTHS)[np.minimum(target_lengths, MAX_FRAGMENT)] / fitting_share(
        lengths, target_lengths
    )
    starts: NDArray[np.float64] = np.maximum(target_lengths - mean + 1, 1)
    return starts
