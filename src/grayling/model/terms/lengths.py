"""Fragment lengths, as probabilities from length 0, and the effective lengths that follow from them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats
from grayling.model.subset import Expectation, Subset
from grayling.model.tables import fixed
from grayling.model.terms import Draft, Term
from grayling.options import DEFAULT_FRAGMENT_MEAN, DEFAULT_FRAGMENT_SD, MAX_FRAGMENT

LENGTHS = np.arange(MAX_FRAGMENT + 1)
_FLOOR = 1e-8  # no length is impossible
_EQUAL_LENGTH = 100.0  # the value is salmon's


@dataclass
class Lengths(Term):
    """The histogram as it stands, which is how RSEM and kallisto take it."""

    chances: Floats
    seen: bool  # whether the reads show them

    def learn(self, draft: Draft, subset: Subset, expectation: Expectation) -> float:
        if self.seen:
            self.chances = _as_probabilities(expectation.lengths + 1e-3 * assumed_lengths())
        return 0

    def tabulate(self, draft: Draft) -> None:
        draft.lengths, draft.effective = self.chances, effective_lengths(self.chances, draft.target_lengths)
        draft.logs, possible = (
            -np.log(fitting_share(self.chances, draft.target_lengths)),
            np.maximum(self.chances, 1e-30),
        )
        draft.set(
            length_terms=fixed(np.log(possible)),
            room_terms=fixed(np.log(np.cumsum(possible))),
            typical_length=round(float(np.sum(self.chances * LENGTHS))),
        )


class TruncatedLengths(Lengths):
    def learn(self, draft: Draft, subset: Subset, expectation: Expectation) -> float:
        if self.seen:
            lengths = draft.target_lengths
            starts = effective_lengths(self.chances, lengths) * np.maximum(fitting_share(self.chances, lengths), 0.1)
            self.chances = learned_lengths(expectation.lengths, lengths, subset.counts / starts)
        return 0


@dataclass
class EqualLengths(Term):
    """For 3' tags, where length gives no more reads."""

    has_coverage: bool  # whether an earlier term tells over how many bases a tag spreads

    def tabulate(self, draft: Draft) -> None:
        if self.has_coverage:
            draft.logs += np.log(_EQUAL_LENGTH / draft.effective)
        else:
            draft.logs *= 0
            draft.set(room_terms=np.zeros_like(draft.model.room_terms))
        draft.effective[:] = _EQUAL_LENGTH


def _as_probabilities(weights: Floats) -> Floats:
    floored = (weights / weights.sum() + _FLOOR) * (LENGTHS > 0)
    probabilities: Floats = floored / floored.sum()
    return probabilities


def assumed_lengths(mean: float | None = None, sd: float | None = None) -> Floats:
    squares = ((LENGTHS - (mean or DEFAULT_FRAGMENT_MEAN)) / (sd or DEFAULT_FRAGMENT_SD)) ** 2
    return _as_probabilities(np.exp((squares.min() - squares) / 2))


def even_lengths() -> Floats:
    return _as_probabilities(np.ones(len(LENGTHS)))


def learned_lengths(counts: Floats, target_lengths: NDArray[np.int32], rates: Floats) -> Floats:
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


def fitting_share(lengths: Floats, target_lengths: NDArray[np.int32]) -> Floats:
    """The probability that a fragment is no longer than its target."""
    return np.cumsum(lengths)[np.minimum(target_lengths, MAX_FRAGMENT)]


def effective_lengths(lengths: Floats, target_lengths: NDArray[np.int32]) -> Floats:
    """The mean number of starts, over the fragments that fit: at least 1."""
    mean = np.cumsum(lengths * LENGTHS)[np.minimum(target_lengths, MAX_FRAGMENT)] / fitting_share(
        lengths, target_lengths
    )
    starts: Floats = np.maximum(target_lengths - mean + 1, 1)
    return starts


def plain_starts(lengths: Floats, target_lengths: NDArray[np.int32]) -> Floats:
    """The mean number of starts, over all fragments."""
    return effective_lengths(lengths, target_lengths) * fitting_share(lengths, target_lengths)
