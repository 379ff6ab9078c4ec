"""How witnesses settle on a level. RNA that the annotation lacks can raise any of them, and nothing can lower one."""

import numpy as np
from numpy.typing import ArrayLike

from grayling.data.arrays import Floats, Indices

# The variance of a source's level from place to place, over its square; and how many times its level it gives at most.
DNA_SPREAD, RNA_SPREAD = 0.02, 0.3
UNEVEN = 4
_DISTRUST = 0.5  # nats of weight that a witness loses for as many fragments as the level would give it
_ROUNDS = 6


def agreed_levels(
    counts: Floats,
    bases: Floats,
    groups: Indices,
    size: int,
    spread: float = RNA_SPREAD,
    votes: Floats | float = 1,
    known: Floats | float = 0,
) -> Floats:
    """Each group's fragments a base, apart from the `known` ones, as its quieter witnesses tell.

    Every fragment makes its witness count less, by a factor s. For Poisson counts k, the mean of k / s under such
    weights is still their mean, while a witness with much else on it has no weight left. So the level is the plain mean
    where all agree. It gives way as more of them are much quieter than the rest, and is theirs once half are.
    """

    def mean(values: Floats, weights: Floats | float) -> Floats:
        fragments, room = (np.bincount(groups, weights * each, size) for each in (values - known, bases))
        return np.asarray(np.maximum(fragments, 0) / np.maximum(room, 1e-300))

    levels = plain = mean(counts, votes)
    for _ in range(_ROUNDS):
        expected = levels[groups] * bases + known
        steps = _DISTRUST / (expected + 1)
        # Once unevenness outweighs chance, a longer witness is no better than a shorter one.
        weights = votes * np.exp(-steps * counts) / (1 + expected * spread)
        levels = np.minimum(mean(counts * np.exp(steps), weights), plain)
    return levels


def allowed_level(counts: ArrayLike, bases: ArrayLike) -> Floats:
    """The highest level that could have given so few fragments, at two standard deviations."""
    return np.asarray((np.sqrt(counts) + 1) ** 2 / np.maximum(bases, 1e-300))


def proven_level(counts: ArrayLike, bases: ArrayLike) -> Floats:
    """And the lowest that could have given so many."""
    return np.asarray(np.maximum(np.sqrt(counts) - 1, 0) ** 2 / np.maximum(bases, 1e-300))


def most_by_chance(expected: Floats) -> Floats:
    """More fragments than this are not from a source of that level, however uneven its coverage."""
    return UNEVEN * (expected + np.sqrt(expected))
