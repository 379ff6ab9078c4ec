"""Samples joined into transcript and gene matrices, as tximport makes them (Soneson, Love and Robinson 2015).

Columns wait on disk, so that memory holds one matrix at a time.
"""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats
from grayling.data.matrices import GENE_MEASURES, Column, Feature, Matrix


class _Spool:
    def __init__(self, files: ExitStack, folder: Path, *further: str) -> None:
        self._files: dict[str, IO[bytes]] = {
            measure: files.enter_context(tempfile.TemporaryFile(dir=folder))  # noqa: SIM115
            for measure in ("counts", "tpm", "effective_length", "uncertainty", *further)
        }
        self.samples = 0

    def append(self, column: Column) -> None:
        for measure, file in self._files.items():
            values = getattr(column, measure)
            file.write(np.full(len(column.counts), np.nan if values is None else values, np.float64).data)
        self.samples += 1

    def load(self, measure: str, values: Floats) -> Floats:
        file = self._files[measure]
        file.seek(0)
        file.readinto(values.data)  # type: ignore[attr-defined]
        return values


def collect(
    transcripts: Sequence[str], genes: Sequence[str] | None, columns: Iterable[Column], scratch: Path
) -> Iterator[Matrix]:
    """`genes` has the gene of each transcript. Use each matrix before asking for the next."""
    gene_ids = sorted(set(genes or ()))
    rows = {gene: row for row, gene in enumerate(gene_ids)}
    gene_of = np.array([rows[gene] for gene in genes or ()], np.int64)
    with ExitStack() as files:
        by_transcript, by_gene = _Spool(files, scratch), _Spool(files, scratch, *GENE_MEASURES)
        length_sums = np.zeros(len(transcripts))
        for column in columns:
            by_transcript.append(column)
            length_sums += column.effective_length
            if genes:
                by_gene.append(_gene_column(column, gene_of))

        memory = np.empty(by_transcript.samples * len(transcripts))
        mean_lengths = length_sums / by_transcript.samples
        yield from _matrices("transcript", transcripts, by_transcript, mean_lengths, memory)
        if genes:
            isoform_means = np.bincount(gene_of, mean_lengths) / np.bincount(gene_of)
            yield from _matrices("gene", gene_ids, by_gene, isoform_means, memory)
            values = memory[: by_gene.samples * len(gene_ids)].reshape(by_gene.samples, -1)
            for measure in GENE_MEASURES:
                yield Matrix("gene", measure, gene_ids, by_gene.load(measure, values))


def _gene_column(column: Column, gene_of: NDArray[np.int64]) -> Column:
    """A gene's length is the mean of its transcripts', weighted by TPM. It is NaN where the gene is not expressed."""
    counts, tpm, weighted_length = (
        np.bincount(gene_of, values).astype(np.float64)
        for values in (column.counts, column.tpm, column.tpm * column.effective_length)
    )
    lengths = np.divide(weighted_length, tpm, out=np.full(len(tpm), np.nan), where=tpm > 0)
    return Column(
        counts, tpm, lengths, column.gene_uncertainty, column.gene_unspliced_counts, column.gene_background_counts
    )


def _matrices(feature: Feature, ids: Sequence[str], spool: _Spool, silent: Floats, memory: Floats) -> Iterator[Matrix]:
    values = memory[: spool.samples * len(ids)].reshape(spool.samples, len(ids))

    totals = spool.load("counts", values).sum(axis=1)
    yield Matrix(feature, "counts", ids, values)

    _fill_lengths(spool.load("effective_length", values), silent)
    mean_lengths = values.mean(axis=0)
    yield Matrix(feature, "effective_length", ids, values)

    yield Matrix(feature, "tpm", ids, spool.load("tpm", values))

    values *= mean_lengths
    sums = values.sum(axis=1)
    values *= np.divide(totals, sums, out=np.zeros_like(sums), where=sums > 0)[:, None]
    yield Matrix(feature, "length_scaled_counts", ids, values)

    yield Matrix(feature, "uncertainty", ids, spool.load("uncertainty", values))


def _fill_lengths(lengths: Floats, silent: Floats) -> None:
    """A missing length becomes the geometric mean over the other samples, or `silent` if no sample has one."""
    log_sums, known = np.zeros(len(silent)), np.zeros(len(silent))
    for sample in lengths:
        present = ~np.isnan(sample)
        log_sums += np.log(sample, out=np.zeros(len(sample)), where=present & (sample > 0))
        known += present
    fill = np.where(known > 0, np.exp(log_sums / np.maximum(known, 1)), silent)
    for sample in lengths:
        np.copyto(sample, fill, where=np.isnan(sample))
