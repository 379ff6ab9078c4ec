"""The person behind a library: a genome that differs from the reference."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grayling.reference.genome import reverse_complement

BASES = np.frombuffer(b"ACGT", np.uint8)
VARIANT_RATE = 1 / 900
_INDEL_SHARE = 0.12
_INDEL_ENDS = 0.45  # the chance that an indel ends after each base


class Allele(NamedTuple):
    removed: int  # reference bases
    added: bytes


class Donor:
    """A genome with random substitutions and short indels, which is cut by the reference's coordinates."""

    def __init__(self, genome: dict[str, bytes], random: np.random.Generator) -> None:
        self._genome = genome
        self._variants: dict[str, tuple[NDArray[np.intp], list[Allele]]] = {}
        for chromosome, bases in genome.items():
            sites = np.flatnonzero(random.random(len(bases), np.float32) < VARIANT_RATE)
            self._variants[chromosome] = sites, [_draw_allele(bases[site], random) for site in sites]

    def rna(self, chromosome: str, exons: list[tuple[int, int]], reverse: bool) -> bytes:
        sequence = b"".join(self._cut(chromosome, start, end) for start, end in exons)
        return reverse_complement(sequence) if reverse else sequence

    def _cut(self, chromosome: str, start: int, end: int) -> bytes:
        bases, (sites, alleles) = self._genome[chromosome], self._variants[chromosome]
        first, last = np.searchsorted(sites, [start, end])
        pieces = []
        for site, allele in zip(sites[first:last].tolist(), alleles[first:last], strict=True):
            pieces += [bases[start:site], allele.added]
            start = max(start, site + allele.removed)
        return b"".join([*pieces, bases[start:end]])


def substituted(bases: NDArray[np.uint8], random: np.random.Generator) -> NDArray[np.uint8]:
    """For each base, one of the three others."""
    return BASES[(np.searchsorted(BASES, bases) + random.integers(1, 4, len(bases))) % 4]


def _draw_allele(base: int, random: np.random.Generator) -> Allele:
    kind, size = random.random(), int(random.geometric(_INDEL_ENDS))
    if kind < _INDEL_SHARE / 2:
        return Allele(size, b"")
    if kind < _INDEL_SHARE:
        return Allele(0, random.choice(BASES, size).tobytes())
    return Allele(1, random.choice(BASES[base != BASES], 1).tobytes())
