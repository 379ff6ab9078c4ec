"""What estimation hands on: fragments for each target, and how far they can be trusted."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.data.evidence import WITNESS, Annotation, Kind, Targets
from grayling.data.library import Library

# The fragments that fit a transcript or gene; and of those, the ones that fit no other, or each of the rest too.
SHARING = np.dtype([(name, "i8") for name in ("fitting", "no_other", "isoforms", "other_genes", "unspliced")])


@dataclass(frozen=True)
class Fit:
    """How the estimate was made. It holds nothing that depends on threads, paths or the clock."""

    estimator: str
    options: dict[str, Any]
    device: str
    classes: int
    components: int
    unconverged: int  # components that missed the estimator's tolerance
    passes: int  # of the component that took most
    bound: float  # nats by which the maximum likelihood can exceed this estimate's, summed over components
    noise: float  # assigned fragments that went to noise
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Intervals:
    """For each transcript, or each gene."""

    low: NDArray[np.float64]  # the limits of a 95% interval for the expected count
    high: NDArray[np.float64]
    presence: NDArray[np.float64]  # the chance that it gave at least one fragment


@dataclass(frozen=True)
class Sharing:
    transcripts: NDArray[Any]  # SHARING
    genes: NDArray[Any]  # SHARING
    partners: NDArray[np.int64]  # rows of a gene, another, and the fragments that fit both; by gene, the most first
    rivals: NDArray[np.int32]  # the target whose count most falls as this transcript's rises, or -1
    correlations: NDArray[np.float64]  # with it


@dataclass(frozen=True)
class Genes:
    """Totals in order of first appearance. A transcript without a gene stands as one, under its own name."""

    names: list[str]
    lengths: NDArray[np.float64]  # both kinds of length are means over transcripts, weighted by TPM
    effective_lengths: NDArray[np.float64]
    tpm: NDArray[np.float64]
    counts: NDArray[np.float64]
    unspliced_counts: NDArray[np.float64]
    background_counts: NDArray[np.float64]  # fragments on its exons that were not counted for it
    witnesses: dict[str, NDArray[np.float64]]  # as in WITNESS; NaN where the reads or the index have none
    spliced_counts: NDArray[np.float64]  # fragments with a junction in a read; NaN where reads were not spliced
    novel_counts: NDArray[np.float64]  # those of them that no isoform explains
    intervals: Intervals | None
    symbols: list[str | None]
    biotypes: list[str | None]


@dataclass(frozen=True)
class Abundance:
    """Each array has an entry for every target, unspliced ones included."""

    targets: Targets
    library: Library
    fit: Fit
    counts: NDArray[np.float64]
    unique_counts: NDArray[np.int64]  # fragments that fit no other target
    groups: NDArray[np.int32]  # the first target that the evidence cannot tell from this one, often itself
    bounds: NDArray[np.float64]  # the likelihood bound of the target's component
    intervals: Intervals | None = None  # of the transcripts alone; results of release 0.1.0 have none
    # Not stored in abundance.parquet:
    sparse_counts: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))  # of `vb`, whatever the estimator
    gene_intervals: Intervals | None = None
    taken: NDArray[np.float64] | None = None  # by gene: the fragments that fit it and went to the background
    bootstraps: NDArray[np.float64] | None = None  # replicates by transcripts, from the bootstrap or the sampler
    sharing: Sharing | None = None
    annotation: Annotation = field(default_factory=Annotation)

    @cached_property
    def is_transcript(self) -> NDArray[np.bool_]:
        return np.equal(self.targets.kinds, Kind.TRANSCRIPT)

    @cached_property
    def tpm(self) -> NDArray[np.float64]:
        """Transcripts per million; 0 for unspliced RNA."""
        rates = np.where(self.is_transcript, self.counts / self.targets.effective_lengths, 0)
        return rates * (1e6 / rates.sum()) if rates.any() else rates

    @cached_property
    def shares(self) -> dict[str, float | None]:
        """The unspliced, rRNA and mitochondrial shares of the counts; None where no target is of that sort."""
        categories = np.array(self.targets.categories, object)
        sorts = {"unspliced": ~self.is_transcript} | {name: categories == name for name in ("rRNA", "mitochondrial")}
        total = self.counts.sum() or 1
        return {name: float(self.counts[mask].sum() / total) if mask.any() else None for name, mask in sorts.items()}

    @cached_property
    def reference_shares(self) -> dict[str, float]:
        """Each genome's share of the counts, unspliced RNA included, where the index has several."""
        references, total = np.array(self.targets.references, object), self.counts.sum() or 1
        names = filter(None, dict.fromkeys(self.targets.references))
        return {name: float(self.counts[references == name].sum() / total) for name in names}

    @cached_property
    def genes(self) -> Genes | None:
        """None if no target has a gene."""
        targets = self.targets
        if not any(targets.genes):
            return None
        names, owners = targets.gene_numbers

        def total(values: NDArray[Any]) -> NDArray[np.float64]:
            return np.bincount(owners, values).astype(np.float64)

        def of_transcripts(values: NDArray[np.int64]) -> NDArray[np.float64]:
            return total(np.pad(values, (0, len(owners) - len(values)))) if len(values) else np.full(len(names), np.nan)

        witnesses = {name: of_transcripts(targets.witnesses[name]) for name in WITNESS.names or ()}
        witnesses["antisense_count"] *= np.nan if self.library.strandedness == "unstranded" else 1
        taken = np.zeros(0) if self.taken is None else self.taken
        tpm = total(self.tpm)
        weights = np.where(tpm[owners] > 0, self.tpm, self.is_transcript)
        weights = np.divide(weights, total(weights)[owners], out=np.zeros(len(weights)), where=weights > 0)
        return Genes(
            names=names,
            lengths=total(weights * targets.lengths),
            effective_lengths=total(weights * targets.effective_lengths),
            tpm=tpm,
            counts=total(self.counts * self.is_transcript),
            unspliced_counts=total(self.counts * ~self.is_transcript),
            background_counts=np.pad(taken, (0, len(names) - len(taken)))
            + np.nan_to_num(witnesses.pop("unfitting_count")),
            witnesses=witnesses,
            spliced_counts=of_transcripts(targets.spliced),
            novel_counts=of_transcripts(targets.novel),
            intervals=self.gene_intervals,
            symbols=list(map(self.annotation.symbols.get, names)),
            biotypes=list(map(self.annotation.biotypes.get, names)),
        )
