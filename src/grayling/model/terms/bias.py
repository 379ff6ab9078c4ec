"""Positional, sequence and GC bias, learned by contrast.

Each fragment is set beside controls of its length from random places on its own target, and the bias is the
log-linear model that best tells them apart (conditional logistic regression). Abundance cancels in that contrast.
A term counts only once different targets agree on it clearly, and its bins are then shrunk by empirical Bayes.
"""

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling._align import BIAS_BINS, BIAS_TERMS, GC_BINS, POSITION_BINS
from grayling.model.subset import Expectation, Subset
from grayling.model.tables import DECAY_BINS, DISTANCE_BINS, LENGTH_CLASSES, Model
from grayling.threads import map_threads

_FRAGMENTS_PER_TARGET = 400  # so that a few abundant transcripts cannot pass their quirks off as bias
_SIGNIFICANCE = 5  # standard deviations of the chi-squared statistic
_SMALLEST_EFFECT = 0.03  # in nats, as a root mean square
_LARGEST_STEP = 1.5
_LARGEST_EFFECT = 4
DECAY_TERMS = [_align.DECAY_FROM_START, _align.DECAY_FROM_END]  # model/terms/decay.py learns these
_CONTRASTED = [term for term in range(BIAS_TERMS) if term not in DECAY_TERMS]


def refit_bias(
    bias: NDArray[np.float64], model: Model, subset: Subset, expectation: Expectation, paired: bool, sweeps: int
) -> NDArray[np.float64]:
    """Improve `bias`, the log factors by term and bin, one term at a time."""
    keep = np.minimum(_FRAGMENTS_PER_TARGET / np.maximum(subset.counts, 1), 1) * (model.targets["unspliced"] == 0)

    def contrast(number: int) -> _align.Contrasts:
        contrasts = _align.Contrasts()
        contrasts.add(model, subset.slices[number], expectation.drawn[number], keep, paired)
        return contrasts

    parts = map_threads(contrast, range(len(subset.slices)), subset.threads)

    def move(term: int, change: NDArray[np.float64]) -> None:
        factors = np.exp(change).astype(np.float32)
        if change.any():
            map_threads(lambda part: part.scale(term, factors), parts, subset.threads)

    def compare(term: int) -> NDArray[np.float64]:
        sums = map_threads(lambda part: part.compare(term).view(np.int64), parts, subset.threads)
        return np.asarray(np.sum(sums, axis=0).reshape(-1, BIAS_BINS, 3).transpose(2, 0, 1) / _align.WHOLE)

    bias = bias.copy()
    for term in range(BIAS_TERMS):
        move(term, bias[term])
    for _ in range(sweeps):
        for term in _CONTRASTED:
            updated = _shrunk(bias[term], *compare(term))
            move(term, updated - bias[term])
            bias[term] = updated
        if not bias.any():
            break
    return bias


def _shrunk(
    current: NDArray[np.float64],
    observed: NDArray[np.float64],
    expected: NDArray[np.float64],
    information: NDArray[np.float64],
) -> NDArray[np.float64]:
    """The other arguments have a row for each group of targets."""
    shrunk = np.zeros(BIAS_BINS)
    seen = np.flatnonzero(information.sum(axis=0)[:-1] > 1)
    if len(seen) < 2:
        return shrunk
    overdispersion = _overdispersion((observed - expected)[:, seen], information[:, seen])
    observed, expected, information = (sums.sum(axis=0)[seen] for sums in (observed, expected, information))
    weights = information / overdispersion
    # Newton's step, but for a bin far from its expectation the log ratio, which does not overshoot.
    step = np.log((observed + 0.5) / (expected + 0.5)) * np.minimum(expected / information, 1.5)
    estimate = current[seen] + np.clip(step, -_LARGEST_STEP, _LARGEST_STEP)
    estimate -= np.average(estimate, weights=weights)
    freedom = len(seen) - 1
    excess = np.sum(weights * estimate**2) - freedom
    variance = excess / weights.sum()
    if excess > _SIGNIFICANCE * np.sqrt(2 * freedom) and variance > _SMALLEST_EFFECT**2:
        shrunk[seen] = np.clip(estimate * variance / (variance + 1 / weights), -_LARGEST_EFFECT, _LARGEST_EFFECT)
    return shrunk


def _overdispersion(residuals: NDArray[np.float64], information: NDArray[np.float64]) -> float:
    """How many times more the groups disagree than independent fragments would. Real coverage has quirks of its own
    on every transcript, and PCR duplicates, so its fragments are worth that much less."""
    disagreement = residuals - information * residuals.sum(axis=0) / information.sum(axis=0)
    chance = information * (1 - information / information.sum(axis=0))
    return max(float(np.sum(disagreement**2) / chance.sum()), 1) if chance.any() else np.finfo(np.float32).max.item()


def active_terms(bias: NDArray[np.float64]) -> int:
    return sum(1 << term for term in range(BIAS_TERMS) if bias[term].any())


def mean_bias(
    bias: NDArray[np.float64], model: Model, lengths: NDArray[np.float64], targets: NDArray[np.int64], threads: int
) -> NDArray[np.float64]:
    """Each target's mean factor over the fragments that it can give; 1 for those not in `targets`."""
    means = np.ones(len(model.targets))
    if bias.any():
        factors = np.exp(bias).astype(np.float32)
        parts = np.array_split(targets, len(targets) // 500 + 1)
        found = map_threads(lambda part: _align.mean_bias(model, factors, lengths, part), parts, threads)
        means[targets] = np.concatenate(found).view(np.float64)
    return means


def bias_curves(bias: NDArray[np.float64]) -> dict[str, list[float]]:
    """The terms that were found, as factors by bin."""
    curves = {
        "position": bias[_align.POSITION, :POSITION_BINS],
        "position_by_length": bias[_align.POSITION_BY_LENGTH, : LENGTH_CLASSES * POSITION_BINS],
        "from_start": bias[_align.FROM_START, :DISTANCE_BINS],
        "from_end": bias[_align.FROM_END, :DISTANCE_BINS],
        "decay_from_start": bias[_align.DECAY_FROM_START, :DECAY_BINS],
        "decay_from_end": bias[_align.DECAY_FROM_END, :DECAY_BINS],
        "gc": bias[_align.GC, :GC_BINS],
        "start_context": bias[_align.START_CONTEXT : _align.END_CONTEXT, :-1],
        "end_context": bias[_align.END_CONTEXT :, :-1],
    }
    return {name: np.exp(logs).ravel().round(4).tolist() for name, logs in curves.items() if logs.any()}
