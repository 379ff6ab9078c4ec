"""What `collect` takes and hands on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from grayling.data.arrays import Floats

Feature = Literal["transcript", "gene"]
Measure = Literal[
    "counts", "tpm", "effective_length", "length_scaled_counts", "uncertainty", "unspliced_counts", "background_counts"
]
GENE_MEASURES: tuple[Measure, ...] = "unspliced_counts", "background_counts"  # which transcripts do not have


@dataclass(frozen=True)
class Column:
    """One sample's values, for each transcript or each gene."""

    counts: Floats
    tpm: Floats
    effective_length: Floats
    uncertainty: Floats | None = None  # None if the sample has no intervals
    unspliced_counts: Floats | None = None  # of genes alone; None if the index has no unspliced RNA
    background_counts: Floats | None = None  # of genes alone; None for a sample of release 0.2.0 or earlier
    # Of a sample's genes, in the order of their identifiers:
    gene_uncertainty: Floats | None = None
    gene_unspliced_counts: Floats | None = None
    gene_background_counts: Floats | None = None


@dataclass(frozen=True)
class Matrix:
    feature: Feature
    measure: Measure
    ids: Sequence[str]
    values: Floats  # one row for each sample; the next matrix reuses this memory
