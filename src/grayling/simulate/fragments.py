"""Library preparation: molecules are cut at random, and each piece survives selection, priming and PCR or is lost."""

from collections.abc import Callable, Iterator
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
        self.haplotype, self._protocol = haplotype, protocol
        self._lumps = lumps
        self._sizes = np.diff(haplotype.offsets)
        # The sums wrap around, which leaves differences over a fragment right.
        self._gc_sums = (
            np.cumsum(is_strong(haplotype.codes), dtype=np.uint16) if protocol.gc_bias else np.zeros(0, np.uint16)
        )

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
        protocol, ends = self._protocol, self.haplotype.offsets[molecules + 1]
        to_tail = 1 + (random.random(len(molecules)) * self._sizes[molecules]).astype(np.int64)
        pieces = Fragments(molecules, ends - to_tail, draw_lengths(protocol, len(molecules), random))
        kept = pieces.lengths <= to_tail
        if selected and protocol.three_prime_bias:
            # Selection keeps what lies between the tail and the break nearest to it.
            kept &= random.exponential(1000 / protocol.three_prime_bias, len(molecules)) > to_tail - pieces.lengths
        pieces = pieces.where(kept)
        for chances in self._hurdles():
            pieces = pieces.where(random.random(len(pieces.starts)) < chances(pieces))
        return pieces

    def yields(self, tries: NDArray[np.int64], random: np.random.Generator) -> NDArray[np.float64]:
        """The fragments that a selected copy of each molecule gives, up to a factor, from so many even tries."""
        molecules = np.repeat(np.arange(len(tries)), tries)
        places = np.arange(len(molecules)) - (np.cumsum(tries) - tries)[molecules] + random.random(len(molecules))
        to_tail = 1 + (places * (self._sizes / tries)[molecules]).astype(np.int64)
        lengths = draw_lengths(self._protocol, len(molecules), random)
        fits = lengths <= to_tail
        pieces = Fragments(molecules, self.haplotype.offsets[molecules + 1] - to_tail, lengths).where(fits)
        weights = np.exp(-self._protocol.three_prime_bias / 1000 * (to_tail - lengths)[fits])
        for chances in self._hurdles():
            weights *= np.minimum(chances(pieces), 1)
        return np.asarray(np.bincount(pieces.molecules, weights, len(tries)) * self._sizes / tries)

    def _hurdles(self) -> Iterator[Callable[[Fragments], NDArray[np.float64]]]:
        if lumps := self._lumps:
            yield lambda pieces: lumps.chances(pieces.starts, pieces.starts + pieces.lengths - 1)
        if self._protocol.gc_bias:
            yield self._amplified
        if self._protocol.sequence_bias:
            yield self._primed

    def _amplified(self, pieces: Fragments) -> NDArray[np.float64]:
        strong = self._gc_sums[pieces.starts + pieces.lengths - 1] - self._gc_sums[pieces.starts - 1]
        return pcr_yield(strong / pieces.lengths, self._protocol.gc_bias)

    def _primed(self, pieces: Fragments) -> NDArray[np.float64]:
        hexamers = sliding_window_view(self.haplotype.codes, 6)
        first, second = hexamers[pieces.starts], reverse_complement(hexamers[pieces.starts + pieces.lengths - 6])
        return np.asarray(np.exp(self._protocol.sequence_bias * (_binding(first) + _binding(second))))


def pcr_yield(gc: NDArray[np.float64], strength: float) -> NDArray[np.float64]:
    """Copies after PCR, beside those of the best fragment. GC-rich ones melt poorly, and AT-rich ones extend poorly."""
    efficiency = 0.9 * np.exp(-strength * np.where(gc > _BEST_GC, 5.0, 3.0) * (gc - _BEST_GC) ** 2)
    return ((1 + efficiency) / 1.9) ** _PCR_CYCLES


def _binding(hexamers: Codes) -> NDArray[np.float64]:
    total = np.zeros(len(hexamers))
    for place, strengths in enumerate(_PRIMER_BINDING):
        total += strengths[hexamers[:, place] & 3]
    return total
