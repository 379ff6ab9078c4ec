"""Library preparation: molecules are cut at random, and each piece survives selection, priming and PCR or is lost."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from grayling.errors import GraylingError
from grayling.simulate.bases import Codes, is_strong, reverse_complement
from grayling.simulate.donor import Haplotype
from grayling.simulate.lumps import Lumps
from grayling.simulate.options import SHORTEST_FRAGMENT, Protocol

LONGEST_FRAGMENT = 2000

_PCR_CYCLES = 12
_BEST_GC = 0.45
_LOWEST_YIELD = 1e-4
# How well each of a random hexamer's pairs holds, by base (A, C, G, T). The polymerase feels the last pairs most.
_PRIMER_BINDING = np.outer([0.6, 0.6, 0.8, 1.0, 1.2, 1.2], [-0.5, -0.15, 0.0, -0.4])


class Fragments(NamedTuple):
    molecules: NDArray[np.int64]
    starts: NDArray[np.int64]  # in the haplotype's codes
    lengths: NDArray[np.int64]

    def where(self, chosen: NDArray[np.bool_] | NDArray[np.int64]) -> "Fragments":
        return Fragments(*(column[chosen] for column in self))


def draw_lengths(protocol: Protocol, count: int, random: np.random.Generator) -> NDArray[np.int64]:
    """Gamma-distributed, so with the long upper tail of a real size selection."""
    mean, variance = protocol.fragment_mean, max(protocol.fragment_sd, 1e-3) ** 2
    lengths = np.rint(random.gamma(mean**2 / variance, variance / mean, count))
    return lengths.clip(SHORTEST_FRAGMENT, LONGEST_FRAGMENT).astype(np.int64)


class Fragmenter:
    def __init__(self, haplotype: Haplotype, protocol: Protocol, lumps: Lumps | None = None) -> None:
        self._haplotype, self._protocol = haplotype, protocol
        self._lumps = lumps
        self._sizes = np.diff(haplotype.offsets)
        # The sums wrap around, which leaves differences over a fragment right.
        self._gc_sums = np.cumsum(is_strong(haplotype.codes), dtype=np.uint16) if protocol.gc_bias else None

    def draw(self, copies: NDArray[np.float64], count: int, selected: bool, random: np.random.Generator) -> Fragments:
        """`count` fragments from so many `copies` of each molecule, `selected` by their poly-A tails or not."""
        mass = copies * self._sizes
        parts = [Fragments(*np.zeros((3, 0), np.int64))]
        tried = kept = 0
        while kept < count:
            tries = min(int(1.1 * (count - kept) * (tried + 2) / (kept + 1)) + 1000, 1 << 20)
            molecules = np.repeat(np.arange(len(mass)), random.multinomial(tries, mass / mass.sum()))
            parts.append(self._survivors(molecules, selected, random))
            tried, kept = tried + tries, kept + len(parts[-1].starts)
            if tried > 1 << 20 and kept < _LOWEST_YIELD * tried:
                raise GraylingError(
                    "Almost no fragments can be simulated: the transcripts are shorter than the fragments, or the "
                    "biases are too strong. Lower --fragment-mean or the biases."
                )
        return Fragments(*map(np.concatenate, zip(*parts, strict=True))).where(random.permutation(kept)[:count])

    def _survivors(self, molecules: NDArray[np.int64], selected: bool, random: np.random.Generator) -> Fragments:
        protocol, ends = self._protocol, self._haplotype.offsets[molecules + 1]
        to_tail = 1 + (random.random(len(molecules)) * self._sizes[molecules]).astype(np.int64)
        pieces = Fragments(molecules, ends - to_tail, draw_lengths(protocol, len(molecules), random))
        kept = pieces.lengths <= to_tail
        if selected and protocol.three_prime_bias:
            # Selection keeps what lies between the tail and the break nearest to it.
            kept &= random.exponential(1000 / protocol.three_prime_bias, len(molecules)) > to_tail - pieces.lengths
        pieces = pieces.where(kept)
        if self._lumps:
            chance = self._lumps.chances(pieces.starts, pieces.starts + pieces.lengths - 1)
            pieces = pieces.where(random.random(len(chance)) < chance)
        if self._gc_sums is not None:
            strong = self._gc_sums[pieces.starts + pieces.lengths - 1] - self._gc_sums[pieces.starts - 1]
            chance = pcr_yield(strong / pieces.lengths, protocol.gc_bias)
            pieces = pieces.where(random.random(len(chance)) < chance)
        if protocol.sequence_bias:
            hexamers = sliding_window_view(self._haplotype.codes, 6)
            first, second = hexamers[pieces.starts], reverse_complement(hexamers[pieces.starts + pieces.lengths - 6])
            chance = np.exp(protocol.sequence_bias * (_binding(first) + _binding(second)))
            pieces = pieces.where(random.random(len(chance)) < chance)
        return pieces


def pcr_yield(gc: NDArray[np.float64], strength: float) -> NDArray[np.float64]:
    """Copies after PCR, beside those of the best fragment. GC-rich ones melt poorly, and AT-rich ones extend poorly."""
    efficiency = 0.9 * np.exp(-strength * np.where(gc > _BEST_GC, 5.0, 3.0) * (gc - _BEST_GC) ** 2)
    return ((1 + efficiency) / 1.9) ** _PCR_CYCLES


def _binding(hexamers: Codes) -> NDArray[np.float64]:
    total = np.zeros(len(hexamers))
    for place, strengths in enumerate(_PRIMER_BINDING):
        total += strengths[hexamers[:, place] & 3]
    return total
