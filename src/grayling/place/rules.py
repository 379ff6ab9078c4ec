"""What the place step may do at each level of evidence, and when a library's traits change that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from grayling.data.index import extents_of
from grayling.kernels.source import constant, layout
from grayling.kernels.structs import HostStruct, host_struct
from grayling.options import EvidenceLevel

_HEADER = "kernels/place/batch.h"
MATCH, WORST_MISMATCH = constant(_HEADER, "MATCH"), constant(_HEADER, "WORST_MISMATCH")  # in bits
HOLDING_LOSS = 33  # a mate that loses three mismatches' worth in the quick round waits until the library is known
PROBE_SIZE = 2048  # distinct fragments from which the traits are learned

ILLUMINA_ADAPTERS = ("AGATCGGAAGAGC", "CTGTCTCTTATACACATCT")  # TruSeq and Nextera, for when too few reads show them
MAX_ADAPTERS = constant(_HEADER, "MAX_ADAPTERS")
SHORTEST_ADAPTER, LONGEST_ADAPTER = 12, 24  # the bases of one that are learned
FEWEST_ADAPTER_READS = 8
FEWEST_ADAPTER_CONTEXTS = 6  # an adapter follows many different sequences, and an exon that the reference lacks one
OPEN_TAIL_SHARE = 0.05  # if this many reads have a poly-A tail and then no adapter, any long run of A ends a read

FEWEST_TURNED = 10  # pairs that fit better if mates do not face inward
TURNED_SHARE = 0.2  # and their share of all pairs
MIXED_SHARE = 0.1  # the rarer way of facing has at least this share in a mixed library

FEWEST_FOR_DIVERGENCE = 20  # fragments
DIVERGED = 0.015  # from here on, the scores follow the divergence
DIVERGENCE_SPREAD = 1.5  # some genes and reads differ by this much more than the mean
LOCUS_DIVERGENCE = 0.06  # the rules of a diverged locus are those of a library that differs by this much
MOST_MISMATCHES = 0.22  # share of bases; no divergence allows more
DEEP_GAIN = 0.01  # the deep round is slow, so it has to place this many more fragments
LOST_SHARE = 0.05  # a warning says if this many reads of a diverged sample are lost
DISTANT_SHARE = 0.15  # and if this many of those that align from end to end differ too much to count


class GenomeUse(IntEnum):
    IGNORED = 0
    DECOY = 1
    SOURCE = 2  # a decoy, and the source of unspliced RNA and DNA


def packed_adapters(at_back: Sequence[str], at_front: Sequence[str] = ()) -> tuple[int, ...]:
    """In the layout of kernels/place/trim.h. Those at the front are given as their reverse complements."""
    numbers = [
        sum((ord(base) >> 1 & 1) << at | (ord(base) >> 2 & 1) << 24 + at for at, base in enumerate(adapter))
        | len(adapter) << 48
        | front << 56
        for front, adapters in enumerate((at_back, at_front))
        for adapter in adapters
    ]
    return (*numbers, *[0] * MAX_ADAPTERS)[:MAX_ADAPTERS]


@dataclass(frozen=True)
class Rules:
    """The kernels' `Rules`."""

    whole_reads: bool
    genome_use: GenomeUse
    margin: int  # in bits; a high-quality mismatch costs 11
    # The share of a perfect score that each needs. A lone mate needs most, since its partner speaks against it.
    pair_percent: int = 65
    single_percent: int = 55
    lone_mate_percent: int = 85
    least_overlap: int = 20
    worst_mismatch: int = WORST_MISMATCH
    rescue_words: int = 4
    deep_percent: int = 0
    holding_loss: int = 0
    turned_mates: int = 0
    quick_round: bool = True
    splice_reach: int = 1 << 13
    adapters: tuple[int, ...] = packed_adapters(ILLUMINA_ADAPTERS)
    stretches: NDArray[Any] = field(default_factory=lambda: extents_of([], []), compare=False)  # the diverged loci

    @property
    def stretch_count(self) -> int:
        return len(self.stretches)

    @cached_property
    def where_diverged(self) -> "Rules":
        return replace(self.for_divergence(LOCUS_DIVERGENCE), stretches=self.stretches[:0], deep_percent=0)

    @cached_property
    def struct(self) -> HostStruct:
        return host_struct(self, layout(_HEADER, "Rules"))

    def for_first_pass(self) -> "Rules":
        return replace(self, holding_loss=HOLDING_LOSS)

    def for_probing(self) -> "Rules":
        """Lenient, so that reads are seen which the ordinary rules would lose."""
        lenient = replace(self, whole_reads=False, margin=0, splice_reach=0, adapters=packed_adapters(()))
        return replace(lenient.for_divergence(0.1), pair_percent=35, single_percent=0, lone_mate_percent=0)

    def for_divergence(self, divergence: float) -> "Rules":
        """A mismatch costs its log odds against a random base, and as many more are allowed as the sample has."""
        worst = min(max(round(math.log2(0.75 / divergence)), 3), WORST_MISMATCH)

        def lowered(percent: int) -> int:
            allowed = min(self.mismatches_at(percent) + DIVERGENCE_SPREAD * divergence, MOST_MISMATCHES)
            return min(percent, round(100 - 100 * allowed * (MATCH + worst) / MATCH))

        return replace(
            self,
            worst_mismatch=worst,
            rescue_words=16,
            pair_percent=lowered(self.pair_percent),
            single_percent=lowered(self.single_percent),
            lone_mate_percent=lowered(self.lone_mate_percent),
        )

    def with_deep_round(self, divergence: float) -> "Rules":
        """For fragments with more mismatches than the divergence explains: they may have a better place."""
        expected = min(DIVERGENCE_SPREAD * divergence, MOST_MISMATCHES)
        return replace(self, deep_percent=round(100 - 100 * expected * (MATCH + self.worst_mismatch) / MATCH))

    def mismatches_at(self, percent: int) -> float:
        """The share of mismatched bases that leaves this much of a perfect score."""
        return (100 - percent) / 100 * MATCH / (MATCH + self.worst_mismatch)


RULES: dict[EvidenceLevel, Rules] = {
    "pseudo": Rules(whole_reads=False, genome_use=GenomeUse.DECOY, margin=0),
    "rsem": Rules(whole_reads=True, genome_use=GenomeUse.IGNORED, margin=24),
    "full": Rules(whole_reads=False, genome_use=GenomeUse.SOURCE, margin=24),
}
