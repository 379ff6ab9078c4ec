"""Where genes lie: their exons, with those of isoforms merged, and the introns that no isoform retains."""

from dataclasses import dataclass

import numpy as np

from grayling.data.arrays import Floats, Indices, Mask, heads, merged, sums_by
from grayling.data.index import Index

_POSITION_BITS = 36


def keyed(genes: Indices, positions: Indices) -> Indices:
    """Numbers that sort by gene, and then by position."""
    return genes << _POSITION_BITS | positions


@dataclass(frozen=True)
class Pieces:
    """Intervals of the text, in order of their genes and then of their starts."""

    genes: Indices
    starts: Indices
    ends: Indices

    @classmethod
    def merging(cls, genes: Indices, starts: Indices, ends: Indices) -> "Pieces":
        starts, ends = merged(keyed(genes, starts), keyed(genes, ends))
        return cls(starts >> _POSITION_BITS, starts % 2**_POSITION_BITS, ends % 2**_POSITION_BITS)

    def __len__(self) -> int:
        return len(self.genes)


@dataclass(frozen=True)
class Genes:
    """A gene whose isoforms lie in several places, or on both strands, stands once for each."""

    starts: Indices
    ends: Indices
    reverse: Mask
    spans: Indices  # each one's unspliced RNA; -1 if it has none
    exons: Pieces
    introns: Pieces
    before_introns: Indices  # the exon left of each
    of_transcripts: Indices  # -1 for one whose exons are not known

    def __len__(self) -> int:
        return len(self.starts)

    def sums(self, pieces: Pieces, values: Floats) -> Floats:
        """Each gene's sum of the values of its exons, or its introns."""
        return sums_by(pieces.genes, values, len(self))


def genes_of(index: Index) -> Genes:
    tables, exons = index.tables, index.tables.exons
    numbers: dict[str | int, int] = {}
    labels = np.array([numbers.setdefault(gene or row, row) for row, gene in enumerate(index.genes)])
    chromosomes = tables.sequences["start"][tables.transcript_count :]

    def keys_of(targets: Indices, starts: Indices, reverse: Indices) -> Indices:
        """One for each gene, chromosome and strand."""
        places = labels[targets] * (len(chromosomes) + 1) + np.searchsorted(chromosomes, starts, "right")
        return np.asarray(2 * places + reverse)

    keys, named = np.unique(keys_of(exons["transcript"], exons["start"], exons["reverse"]), return_inverse=True)
    span_keys = keys_of(tables.spans["target"], tables.spans["start"], tables.spans["reverse"])
    _, spanned, numbered = np.intersect1d(keys, span_keys, return_indices=True)
    spans = np.full(len(keys), -1)
    spans[spanned] = numbered

    firsts = heads(exons["transcript"])
    bounds = exons["start"][firsts], np.maximum.reduceat(exons["end"], firsts)
    whole = Pieces.merging(named[firsts], *bounds)
    owners = np.searchsorted(keyed(whole.genes, whole.starts), keyed(named, exons["start"]), "right") - 1
    own = Pieces.merging(owners, exons["start"], exons["end"])
    lefts = np.flatnonzero(own.genes[1:] == own.genes[:-1])
    lefts = lefts[spans[whole.genes[own.genes[lefts]]] >= 0]
    of_transcripts = np.full(tables.transcript_count, -1)
    of_transcripts[exons["transcript"]] = owners
    return Genes(
        starts=whole.starts,
        ends=whole.ends,
        reverse=keys[whole.genes] % 2 > 0,
        spans=spans[whole.genes],
        exons=own,
        introns=Pieces(own.genes[lefts], own.ends[lefts], own.starts[lefts + 1]),
        before_introns=lefts,
        of_transcripts=of_transcripts,
    )
