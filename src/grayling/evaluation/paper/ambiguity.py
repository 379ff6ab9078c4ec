"""How much of a transcript's or a gene's sequence is its own. It comes from the reference, so it favors no method."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_DOUBLINGS = 5  # words of 32 bases
_MIX = np.uint64(0x9E3779B97F4A7C15)
_KEPT_BELOW = np.uint64(2**62)  # a quarter of the words, the same ones wherever they occur


def sampled_words(sequence: bytes) -> NDArray[np.uint64]:
    words = (np.frombuffer(sequence, np.uint8) >> 1 & 3).astype(np.uint64)  # A, C, T and G in either case
    for step in range(_DOUBLINGS):
        span = 1 << step
        words = words[:-span] << np.uint64(2 * span) | words[span:]
    words *= _MIX
    return words[words < _KEPT_BELOW]


def own_shares(words: Sequence[NDArray[np.uint64]], owners: NDArray[np.intp]) -> NDArray[np.float64]:
    """For each sequence, the share of its owner's distinct words that no other owner has. 0 if it has none."""
    word, owner = np.concatenate(words), np.repeat(owners, [len(each) for each in words])
    order = np.lexsort((owner, word))
    word, owner = word[order], owner[order]
    distinct = np.ones(len(word), bool)
    distinct[1:] = (word[1:] != word[:-1]) | (owner[1:] != owner[:-1])
    word, owner = word[distinct], owner[distinct]
    _, which, owner_counts = np.unique(word, return_inverse=True, return_counts=True)
    own = np.bincount(owner, owner_counts[which] == 1, minlength=len(owners))
    shares: NDArray[np.float64] = own / np.maximum(np.bincount(owner, minlength=len(owners)), 1)
    return shares[owners]
