"""What gives fragments under exons apart from transcripts: genomic DNA and unspliced RNA.

No annotation is complete, so reads where it has nothing prove neither. A source is believed as far as all its witnesses
agree. Each patch of exons then is a target, with a Gamma prior around that level.
"""

from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats, Indices, sums_by
from grayling.data.evidence import WITNESS
from grayling.data.index import Index
from grayling.model.background.dna import dna_levels, leak_beside
from grayling.model.background.genes import Genes
from grayling.model.background.levels import levels_on
from grayling.model.background.patches import PATCH, patches_of
from grayling.model.background.scene import Scene
from grayling.model.background.strays import Strays, refused_at, strays_on
from grayling.model.background.unspliced import unspliced_levels
from grayling.model.strand import Strand
from grayling.model.tables import MOST_TARGETS
from grayling.place.placed import Placed
from grayling.place.survey import Survey


def _none() -> Indices:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Background:
    leak: float  # as in Strand, but without DNA
    patches: NDArray[Any] = field(default_factory=lambda: np.zeros(0, PATCH))
    # The fragments that fit no transcript, and yet count:
    unspliced: Indices = field(default_factory=_none)  # for each span
    continuing: Indices = field(default_factory=_none)  # for each gene
    refused: int = 0  # those of `continuing` that would otherwise be on the wrong strand, and not on the genome
    # For each transcript:
    genes: Indices = field(default_factory=_none)  # or -1
    witnesses: NDArray[Any] = field(default_factory=lambda: np.zeros(0, WITNESS))
    # Shares of all fragments:
    dna: float | None = None
    piles: float | None = None


def learn_background(index: Index, survey: Survey, subset: Placed, strand: Strand) -> Background:
    if not survey.parts.size:
        return Background(strand.leak)
    scene = Scene(index, survey, subset, strand)
    dna = dna_levels(scene).astype(np.float32)[scene.parts.chromosomes]
    unspliced = unspliced_levels(scene, dna)
    strand = replace(strand, leak=leak_beside(scene, dna))
    fitting, refused = scene.on_exons(scene.shared) + unspliced.leaping, refused_at(scene, survey, strand)

    def on_channel(channel: int) -> tuple[NDArray[Any], Strays]:
        levels = levels_on(channel, scene, dna, unspliced)
        return patches_of(scene, levels), strays_on(scene, levels, fitting, refused)

    laid, found = zip(*map(on_channel, range(len(scene.unique))), strict=True)
    patches, strays, genes = np.concatenate(laid), reduce(Strays.__add__, found), scene.genes
    # Should there be more than a class can name, the faintest go.
    most = MOST_TARGETS - index.tables.transcript_count - index.tables.span_count
    by_span = sums_by(genes.spans, strays.unspliced, index.tables.span_count)
    totals = np.sum(dna * scene.bases, dtype=np.float64) * len(scene.unique), strays.piled
    dna_share, piles = (round(min(float(each / max(survey.outcomes.sum(), 1)), 1), 4) for each in totals)
    antisense = scene.on_exons(scene.unique[::-1]) * scene.stranded
    return Background(
        leak=strand.leak,
        patches=patches[np.sort(np.argsort(-patches["level"], kind="stable")[:most])],
        unspliced=np.diff(np.floor(np.cumsum(by_span) + 0.5), prepend=0).astype(np.int64),
        continuing=strays.continuing.astype(np.int64),
        refused=int(strays.refused.sum()),
        genes=genes.of_transcripts,
        witnesses=_witnesses(genes, strays.uncounted, unspliced.crossing, unspliced.leaping, antisense),
        dna=dna_share,
        piles=piles,
    )


def _witnesses(genes: Genes, *columns: Floats) -> NDArray[Any]:
    """Each gene's values go to its first transcript. There are none if no exon is known."""
    witnesses = np.zeros(len(genes.of_transcripts) if len(genes) else 0, WITNESS)
    numbers, firsts = np.unique(genes.of_transcripts[: len(witnesses)], return_index=True)
    for name, values in zip(WITNESS.names or (), columns, strict=True):
        witnesses[name][firsts] = np.rint(np.r_[values, 0][numbers])
    return witnesses
