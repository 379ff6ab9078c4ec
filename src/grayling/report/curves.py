"""The aligner's learned tables as curves that a person can read. A curve is NaN where nothing was learned."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling._align import GC_BINS, POSITION_BINS
from grayling.data.arrays import Floats
from grayling.data.library import Library
from grayling.model.tables import DECAY_BINS
from grayling.place.placed import QUALITIES

_TRANSCRIPT_LENGTH, _FRAGMENT_LENGTH = 2000, 200
_STARTS = np.arange(0, _TRANSCRIPT_LENGTH - _FRAGMENT_LENGTH)
_STEP = 100
_LONGEST, _LENGTH_STEP = 700, 10
_FAINTEST = 0.01  # a bias that stays this near to 1 is one that the fit has let fade away


class Curve(NamedTuple):
    title: str
    caption: str
    x_label: str
    y_label: str
    x: NDArray[np.float64] | NDArray[np.int64]
    of: Callable[[Library], Floats]
    span: tuple[float, float] | None = (0, 1.5)  # None for a logarithmic axis


def _term(library: Library, name: str, size: int) -> Floats:
    return np.array(library.model.get(name) or [1.0] * size)


def _learned(factors: Floats) -> Floats:
    """Along the last axis. A bias that was not learned is 1 throughout, which would read as measured and even."""
    return np.where(np.abs(factors - 1).max(axis=-1, keepdims=True) > _FAINTEST, factors, np.nan)


def coverage(library: Library) -> Floats:
    """The terms of position overlap, so only their product means anything."""
    bins = np.vectorize(_align.position_bin)(_STARTS, _TRANSCRIPT_LENGTH)
    factors = _term(library, "position", POSITION_BINS)[bins]
    # Releases up to 0.2.0 also had a curve for each of five classes of length, and one with wider bins for each end.
    factors *= _term(library, "position_by_length", 5 * POSITION_BINS)[2 * POSITION_BINS + bins]
    for end, distances in ("from_start", _STARTS), ("from_end", _STARTS[::-1] + 1):
        fractions, octaves = np.frexp(distances + 16)
        factors *= _term(library, end, DECAY_BINS)[2 * (octaves - 5) + (fractions >= 0.75)]
        factors *= _term(library, f"decay_{end}", DECAY_BINS)[np.vectorize(_align.decay_bin)(distances)]
    return np.asarray(factors.reshape(-1, _STEP).mean(axis=1) / factors.mean())


def priming(library: Library) -> Floats:
    """For each place around a fragment's ends, how many times likelier its most favored base is than its least."""
    low, high = np.divmod(np.argsort([_align.context_bin(low, high) for low in range(16) for high in range(16)]), 16)
    bases = [(low >> place & 1) | (high >> place & 1) << 1 for place in range(4)]
    ends = [np.log(np.maximum(_term(library, name, 3 * 256), 1e-4)) for name in ("start_context", "end_context")]
    spreads = [[np.ptp(np.bincount(base, logs) / 64) for logs in end.reshape(3, 256) for base in bases] for end in ends]
    return np.asarray(np.exp(np.mean(spreads, axis=0)))


def errors(library: Library) -> Floats:
    """Sequencers give only some of the qualities, so the curve joins those."""
    rates = np.array(library.model.get("error_rate", []))
    if not len(given := np.flatnonzero(rates)):
        return np.full(QUALITIES, np.nan)
    return np.asarray(np.exp(np.interp(np.arange(QUALITIES), given, np.log(rates[given]), np.nan, np.nan)))


def lengths(library: Library) -> Floats:
    shares = np.r_[library.fragment_lengths, np.zeros(_LONGEST)][:_LONGEST]
    return np.where(any(library.fragment_lengths), 100 * shares.reshape(-1, _LENGTH_STEP).sum(axis=1), np.nan)


CURVES = [
    Curve(
        "Fragment lengths",
        "One peak, usually at 150 to 350 bases. For single reads, the curve is the assumed one.",
        "bases",
        f"% of fragments, in steps of {_LENGTH_STEP}",
        np.arange(_LENGTH_STEP // 2, _LONGEST, _LENGTH_STEP),
        lengths,
        (0, 0),
    ),
    Curve(
        "Position on a 2 kb transcript",
        "1 is even. A rise toward the right is degraded RNA after poly-A selection.",
        "fragment start, bases from the 5' end",
        "relative chance",
        _STARTS[_STEP // 2 :: _STEP],
        lambda library: _learned(coverage(library)),
    ),
    Curve(
        "GC content",
        "1 is even. PCR often loses both extremes; it matters where batches differ in that.",
        "fragment GC, %",
        "relative chance",
        100 * (np.arange(GC_BINS) + 0.5) / GC_BINS,
        lambda library: _learned(_term(library, "gc", GC_BINS)),
    ),
    Curve(
        "Sequence at fragment ends",
        "1 is no preference. Random hexamers give up to 3 or so in the first bases.",
        "base, from the fragment's end inward",
        "most ÷ least favored base",
        np.arange(-2, 10),
        lambda library: _learned(priming(library).reshape(3, 4)).ravel(),  # each word of four is learned by itself
    ),
    Curve(
        "Mismatches",
        "The rate falls tenfold for each 10 of quality, and levels off near 0.001, where the donor's variants remain.",
        "base quality",
        "mismatches for each base",
        np.arange(QUALITIES),
        errors,
        None,
    ),
]
