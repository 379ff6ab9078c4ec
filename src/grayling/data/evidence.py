"""What alignment hands to estimation: targets, weighted classes, and what was learned about the library."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.data.library import Library

# A place is 4 * the position on the transcript + the base that `reads` have there (A 0, C 1, T 2, G 3).
SITE = np.dtype([("transcript", "i4"), ("place", "i4"), ("reads", "i4"), ("depth", "i4")])
BIN = np.dtype([("transcript", "i4"), ("number", "i4"), ("depth", "i4")])  # with the least depth in it
BIN_BASES = 32
EXON_PLACE = np.dtype([("transcript", "i4"), ("chromosome", "i4"), ("reverse", "?"), ("start", "i8"), ("length", "i4")])
# What the background was judged by. The first is the fragments on a gene's exons that fit no transcript and were not
# counted. Then come the reads across its introns' borders, those across junctions there, and its exons' antisense.
WITNESS = np.dtype([(name, "i8") for name in ("unfitting_count", "border_count", "junction_count", "antisense_count")])


class Kind(IntEnum):
    TRANSCRIPT = 0
    UNSPLICED = 1
    BACKGROUND = 2  # only in evidence: a patch of the genome under exons, whose count goes to its owner


@dataclass(frozen=True)
class Targets:
    """The sources that compete for fragments: transcripts in input order, one unspliced RNA for each gene span,
    and the background."""

    names: list[str]
    kinds: NDArray[np.uint8]
    genes: list[str | None]
    categories: list[str | None]  # "rRNA" or "mitochondrial", where the annotation tells
    lengths: NDArray[np.int64]
    effective_lengths: NDArray[np.float64]  # always positive
    # For each target of the background, which come last:
    priors: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))  # fragments that its prior adds
    owners: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))  # its unspliced RNA, if any
    owned: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))  # that one's share; the rest is DNA
    strands: NDArray[np.int8] = field(default_factory=lambda: np.zeros(0, np.int8))  # 1, -1, or 0 for both
    # For each transcript, where the reads were spliced. A fragment counts for its first, so only genes' sums mean much.
    spliced: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))  # with a junction in a read
    novel: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))  # those that no isoform explains
    witnesses: NDArray[Any] = field(default_factory=lambda: np.zeros(0, WITNESS))
    references: list[str | None] = field(default_factory=list)  # each target's genome, where the index has several

    def __len__(self) -> int:
        return len(self.names)

    @property
    def all_priors(self) -> NDArray[np.float64]:
        """For every target."""
        return np.concatenate([np.zeros(len(self) - len(self.priors)), self.priors])

    @cached_property
    def gene_numbers(self) -> tuple[list[str], NDArray[np.int32]]:
        """The genes in order of first appearance, and each target's. One without a gene stands under its own name."""
        labels = [gene or name for gene, name in zip(self.genes, self.names, strict=True)]
        numbers = dict(zip(dict.fromkeys(labels), count()))
        return list(numbers), np.fromiter(map(numbers.__getitem__, labels), np.int32, len(labels))

    def without_background(self) -> "Targets":
        kept = slice(len(self) - len(self.priors))
        return Targets(
            self.names[kept],
            self.kinds[kept],
            self.genes[kept],
            self.categories[kept],
            self.lengths[kept],
            self.effective_lengths[kept],
            spliced=self.spliced,
            novel=self.novel,
            witnesses=self.witnesses,
            references=self.references[kept],
        )

    def fold_background(self, counts: NDArray[np.float64]) -> NDArray[np.float64]:
        """Counts for the targets without the background."""
        kept = len(self) - len(self.priors)
        return counts[:kept] + np.bincount(self.owners, counts[kept:] * self.owned, kept)


@dataclass(frozen=True)
class Classes:
    """Fragments grouped by their candidate targets and rounded weights, as a CSR matrix.

    P(fragment | target) is `weight / effective length` and P(fragment | noise) is `noise`, both up to one factor per
    class. Every class has at least one target, in ascending order; the largest weight in a class is 1.
    """

    offsets: NDArray[np.int64]
    targets: NDArray[np.int32]
    weights: NDArray[np.float32]
    counts: NDArray[np.int64]
    noise: NDArray[np.float32]  # 0 where it is negligible, which is nearly everywhere

    def __len__(self) -> int:
        return len(self.counts)


@dataclass(frozen=True)
class Sketch:
    """Where some of a sample's reads differ from the transcripts, and where they would have shown it."""

    sites: NDArray[Any]  # SITE, in order; a base that under two reads have, or under 2%, is left out
    bins: NDArray[Any]  # BIN, in order; only the well-covered ones


@dataclass(frozen=True)
class Annotation:
    """What the index tells of the genes, which no count depends on."""

    symbols: dict[str, str] = field(default_factory=dict)  # by gene
    biotypes: dict[str, str] = field(default_factory=dict)
    exons: NDArray[Any] = field(default_factory=lambda: np.zeros(0, EXON_PLACE))  # by transcript and start, from 0
    chromosomes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Evidence:
    targets: Targets
    classes: Classes
    library: Library
    sketch: Sketch | None = None  # never written with the rest; files of release 0.2.0 have it
    annotation: Annotation = field(default_factory=Annotation)
