"""What the survey saw on the genome, beside the genes, on the strands that the library tells apart."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling._align import SOLID_OVERHANG
from grayling.data.arrays import Floats, Indices, sums_by
from grayling.data.index import Index
from grayling.model.background.genes import genes_of
from grayling.model.background.parts import Parts
from grayling.model.strand import Strand
from grayling.place.placed import Placed
from grayling.place.survey import ACROSS, AGAINST, AMBIGUOUS, ON_EXON, SHARED, STRAY, UNIQUE, Survey


class Scene:
    """A channel is the strand of the first mate, or both strands in an unstranded library. Counts have a row for each,
    and kernels/tally.h says what they count."""

    def __init__(self, index: Index, survey: Survey, subset: Placed, strand: Strand) -> None:
        self.tables, self.parts, self.genes = index.tables, Parts(index.tables), genes_of(index)
        self.strand, self.stranded = strand, strand.strandedness != "unstranded"
        self.in_genes = self.parts.inside(self.genes.starts, self.genes.ends)
        # Of each gene's RNA:
        self.channels = (self.stranded & (self.genes.reverse == (strand.strandedness == "forward"))).astype(np.int64)

        def by_channel(counts: NDArray[Any]) -> NDArray[Any]:
            return counts.T if self.stranded else (counts[:, 0] + counts[:, 1])[None]

        self.stray, self.shared, self.unique = (by_channel(survey.parts[:, kind]) for kind in (STRAY, SHARED, UNIQUE))
        self.across, self.on_exon = (by_channel(survey.borders[:, kind]) for kind in (ACROSS, ON_EXON))
        self.against = by_channel(survey.borders[:, AGAINST]) * self.stranded
        self.junctions = survey.junctions.sum(axis=1)
        wrong_way = int(strand.strandedness == "forward")
        self.wrong_strand = survey.transcripts[:, wrong_way].astype(np.float64) * self.stranded  # by transcript
        # DNA is never spliced, so the wrong strand of these is the protocol's.
        wrong = survey.junctions[:, wrong_way] / (self.junctions + 1)
        self.spliced_leak = min(float(wrong.sum() / (np.sum(self.junctions / (self.junctions + 1)) + 1)), strand.leak)

        read = _typical(subset.fragments["bases"]) >> survey.paired
        self.reach = _typical(subset.placements["length"]) // 2  # from a fragment's middle to its ends
        # The starts of a fragment from which a read of it lies across a given point.
        self.opening = max(2 * (min(self.reach, read - SOLID_OVERHANG) - SOLID_OVERHANG), 0)

        # The bases of each part at which a fragment can lie.
        chromosomes, gaps = index.tables.sequences[index.tables.transcript_count :], index.ambiguous
        inside = self.parts.bases_in(chromosomes["start"] + self.reach, chromosomes["end"] - self.reach)
        self.bases = np.maximum(inside - self.parts.bases_in(gaps["start"], gaps["start"] + gaps["length"]), 0)
        # Where fragments have other places too, their absence among the unique ones says little.
        doubted = np.flatnonzero(survey.parts[:, AMBIGUOUS, 0] | survey.parts[:, AMBIGUOUS, 1])
        sure, unsure = (survey.parts[doubted, kind].sum(axis=1) for kind in (UNIQUE, AMBIGUOUS))
        self.telling_bases = self.bases.copy()
        self.telling_bases[doubted] *= (sure + 1) / (sure + 1 + unsure)

    def strand_of(self, channel: int) -> int:
        """That of the RNA on it: 1, -1, or 0 for both."""
        return (-1 if channel == (self.strand.strandedness == "forward") else 1) * self.stranded

    def on_exons(self, counts: NDArray[Any]) -> Floats:
        """For each gene, the sum over the parts of its exons on its channel."""
        owners, parts = self._exon_parts
        return sums_by(owners, counts[self.channels[owners], parts], len(self.genes))

    @cached_property
    def _exon_parts(self) -> tuple[Indices, Indices]:
        members, parts = self.parts.between(self.genes.exons.starts, self.genes.exons.ends)
        return self.genes.exons.genes[members], parts


def _typical(lengths: NDArray[Any]) -> int:
    return int(np.median(lengths)) if len(lengths) else 0
