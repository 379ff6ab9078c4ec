"""Fragments for the rough sets. One coordinate runs through all chromosomes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
# The chance that a fragment is kept, from its first and last base on the genome and its reach from the 3' end.
Keep = Callable[[Integers, Integers, Integers], Floats]

READ_LENGTH = 100
_MEDIAN_LENGTH, _LOG_LENGTH_SD = 220, 0.28
_DRAWS_AT_ONCE = 2_000_000
_TRIES = 60  # for each fragment, which leaves an expected count under a tenth of a count's variance

# Coverage is as lumpy as that of the airway and mouse reads: a log standard deviation of 1 from base to base, and
# of 0.25 between windows of 100 bases.
_BASE_SD, _BASE_PERIOD = 0.95, 1 << 22
_KNOT_SD, _KNOT_SPACING = 0.22, 150
_LOG_TYPICAL_CHANCE = -3.2  # so low that the peaks seldom pass 1


class Molecule(NamedTuple):
    blocks: Sequence[tuple[int, int]]  # half-open and ascending
    reverse: bool
    level: float


class Fragments(NamedTuple):
    molecules: Integers
    starts: Integers  # in the pool
    lengths: Integers


class Pool:
    """Molecules laid end to end, each along the genome's plus strand."""

    def __init__(self, molecules: Sequence[Molecule]) -> None:
        blocks = np.array([block for molecule in molecules for block in molecule.blocks])
        self._blocks_on_genome = blocks[:, 0]
        self._blocks_in_pool = np.concatenate([[0], np.cumsum(blocks[:, 1] - blocks[:, 0])])
        self._lengths = np.array([sum(end - start for start, end in molecule.blocks) for molecule in molecules])
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._masses = np.array([molecule.level for molecule in molecules]) * self._lengths
        self.reverse = np.array([molecule.reverse for molecule in molecules])

    def on_genome(self, places: Integers) -> Integers:
        blocks = np.searchsorted(self._blocks_in_pool, places, side="right") - 1
        found: Integers = self._blocks_on_genome[blocks] + places - self._blocks_in_pool[blocks]
        return found

    def draw(self, count: int, keep: Keep, random: np.random.Generator) -> Fragments:
        kept = np.empty((3, 0), np.int64)
        while kept.shape[1] < count:
            molecules = random.choice(len(self._masses), _DRAWS_AT_ONCE, p=self._masses / self._masses.sum())
            pieces, chances = self._cut(molecules, keep, random)
            kept = np.hstack([kept, pieces[:, random.random(len(chances)) < chances]])
        return Fragments(*kept[:, :count])

    def expected(self, counts: Integers, keep: Keep, random: np.random.Generator) -> Floats:
        """What each molecule gives on average, in a library in which they gave these `counts`."""
        tries, sums = (counts + 10) * (self._masses > 0), np.zeros(len(counts))
        for _ in range(_TRIES):
            pieces, chances = self._cut(np.repeat(np.arange(len(tries)), tries), keep, random)
            sums += np.bincount(pieces[0], np.minimum(chances, 1), len(sums))
        masses = self._masses * sums / np.maximum(tries, 1)
        return np.asarray(masses * counts.sum() / masses.sum())

    def _cut(self, molecules: Integers, keep: Keep, random: np.random.Generator) -> tuple[Integers, Floats]:
        """A piece of each, if it fits, as the rows of `Fragments`; and the chance that it is kept."""
        lengths = random.lognormal(np.log(_MEDIAN_LENGTH), _LOG_LENGTH_SD, len(molecules)).astype(np.int64)
        offsets = random.integers(self._lengths[molecules])
        fits = (lengths >= READ_LENGTH) & (offsets + lengths <= self._lengths[molecules])
        molecules, lengths, offsets = molecules[fits], lengths[fits], offsets[fits]
        reach = np.where(self.reverse[molecules], offsets + lengths, self._lengths[molecules] - offsets)
        starts = self._starts[molecules] + offsets
        chances = keep(self.on_genome(starts), self.on_genome(starts + lengths - 1), reach)
        return np.array([molecules, starts, lengths]), chances


class Coverage:
    """Chances that belong to the genome's bases, so that isoforms share their lumps."""

    def __init__(self, genome: NDArray[np.uint8], unbroken: float, random: np.random.Generator) -> None:
        self._genome, self._unbroken = genome, unbroken
        self._noise = random.standard_normal((2, _BASE_PERIOD), np.float32)
        self._knots = random.standard_normal(len(genome) // _KNOT_SPACING + 2)

    def lumpy(self, first: Integers, last: Integers, reach: Integers) -> Floats:
        noise = self._noise[0, first % _BASE_PERIOD] + self._noise[1, last % _BASE_PERIOD]
        smooth = sum(np.interp(end / _KNOT_SPACING, np.arange(len(self._knots)), self._knots) for end in (first, last))
        known = (self._genome[first] != ord("N")) & (self._genome[last] != ord("N"))
        chances: Floats = known * np.exp(_BASE_SD * noise + _KNOT_SD * smooth + _LOG_TYPICAL_CHANCE)
        return chances

    def degraded(self, first: Integers, last: Integers, reach: Integers) -> Floats:
        """Poly-A selection keeps a fragment only if no break lies between it and the tail."""
        return np.minimum(self.lumpy(first, last, reach), 1) * np.exp(-reach / self._unbroken)
