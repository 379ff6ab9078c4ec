"""What mismatches, gaps and clips cost, as log probabilities against matching bases."""

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats
from grayling.model.subset import Expectation, Subset
from grayling.model.tables import fixed
from grayling.model.terms import Draft, Term
from grayling.place.placed import CLIP, DELETION, EDIT_VALUES, INSERTION, MISMATCH, QUALITIES

# Whatever its quality, a base differs from the reference this often, because the donor does.
VARIANT_RATE = 1e-3

_SIZES = np.arange(EDIT_VALUES)
_OCTAVES = np.log2(np.maximum(_SIZES, 1)).astype(int)
_OTHER_BASES = 1 - np.eye(4)
_PRIOR_EVENTS = 2  # how many observed events it takes to outweigh the prior


class Edits(Term):
    def __init__(self, bases: NDArray[np.int64], floor: float) -> None:
        """`bases` are the subset's, by quality and base. No mismatch is rarer than `floor`."""
        self._bases, self._floor, self._edits = bases, floor, np.zeros((4, EDIT_VALUES))
        self._logs = edit_terms(self._edits, 0 * bases, 0, floor)

    def learn(self, draft: Draft, subset: Subset, expectation: Expectation) -> float:
        self._edits = expectation.edits
        self._logs = edit_terms(self._edits, self._bases, subset.size * (1 + draft.model.paired), self._floor)
        return 0

    def tabulate(self, draft: Draft) -> None:
        draft.set(edit_terms=fixed(self._logs))

    def describe(self, draft: Draft) -> None:
        rates = mismatch_rates(self._edits, self._bases, self._floor).sum(axis=2).mean(axis=1)
        draft.curves["error_rate"] = (rates * self._bases.any(axis=1)).round(7).tolist()


def mismatch_rates(edits: Floats, bases: NDArray[np.int64], floor: float) -> Floats:
    """P(read base | quality, reference base), 0 for the same base. With few reads, it is what the quality claims."""
    claimed = np.clip(10 ** (-np.arange(QUALITIES) / 10), floor, 0.75)[:, None, None] / 3
    wrong = edits[MISMATCH].reshape(QUALITIES, 4, 4)
    by_reference_base = np.maximum(bases - wrong.sum(axis=1), 0) + wrong.sum(axis=2)
    rates = (wrong + _PRIOR_EVENTS) / (by_reference_base[:, :, None] + _PRIOR_EVENTS / claimed)
    return np.asarray(np.clip(rates, floor / 3, 0.3) * _OTHER_BASES)


def edit_terms(edits: Floats, bases: NDArray[np.int64], reads: int, floor: float) -> Floats:
    """By kind and value, from the expected `edits` among these `bases` and `reads`."""
    rates = mismatch_rates(edits, bases, floor)
    terms = np.zeros((4, EDIT_VALUES))
    terms[MISMATCH] = np.log((rates + np.eye(4)) / (1 - rates.sum(axis=2))[:, None, :]).ravel()
    unexplained = _SIZES * np.log(1 / 4)
    terms[INSERTION] = _size_terms(edits[INSERTION], int(bases.sum()), 5e-5) + unexplained
    terms[DELETION] = _size_terms(edits[DELETION], int(bases.sum()), 5e-5)
    terms[CLIP] = _size_terms(edits[CLIP], 2 * reads, 2e-3) + unexplained
    return terms


def _size_terms(counts: Floats, chances: int, prior_rate: float) -> Floats:
    """The log rate of an event of each size. Sizes within a doubling share one rate."""
    events = np.bincount(_OCTAVES, counts)
    prior = prior_rate / 2 ** (np.arange(len(events)) + 1)
    rates = (events + _PRIOR_EVENTS) / (chances + _PRIOR_EVENTS / prior)
    return np.asarray(np.log(rates[_OCTAVES] / 2.0**_OCTAVES))
