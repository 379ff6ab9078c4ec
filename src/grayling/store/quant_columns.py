"""Reading samples' folders for `collect`. Values come from quant.sf, so that they are the ones that tximport sees."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from grayling.data.arrays import Floats
from grayling.data.matrices import Column
from grayling.errors import GraylingError
from grayling.io.cells import as_text
from grayling.store import abundance
from grayling.store.parquet import read_table
from grayling.threads import stream_threads

_COLUMNS = {"Name": pa.string(), "NumReads": pa.float64(), "TPM": pa.float64(), "EffectiveLength": pa.float64()}
_INTERVALS = ["count_low", "count_high"]
_GENE_COLUMNS = ["gene", "background_count", *_INTERVALS]
_ROUNDING = 0.001  # quant.sf has three decimals


class QuantColumns:
    """Iterating reads a few folders at a time, and checks each against the first."""

    def __init__(self, folders: Sequence[Path], threads: int = 1) -> None:
        self._folders, self._threads = folders, threads
        self._targets, _, self._sequence_hash = _read_targets(folders[0])
        names, genes = self._targets["name"], self._targets["gene"]
        self.transcripts: list[str] = names.to_pylist()
        # A transcript without a gene stands as one, under its own name, as it does in each sample's gene totals.
        self.genes: list[str] | None = pc.coalesce(genes, names).to_pylist() if genes.null_count < len(genes) else None
        self.warnings: list[str] = []

    def gene_labels(self) -> dict[str, tuple[str, str]]:
        """Each gene's symbol and biotype, from the first sample that has any. Those of release 0.1.0 have none."""
        for folder in self._folders if self.genes else ():
            if (path := folder / "genes.parquet").exists():
                genes, _ = read_table(path, "genes", abundance.VERSION, ["gene", "symbol", "biotype"])
                if "symbol" in genes.column_names:
                    return {row["gene"]: (row["symbol"] or "", row["biotype"] or "") for row in genes.to_pylist()}
        return {}

    def __iter__(self) -> Iterator[Column]:
        first, without = self._folders[0], []
        read = partial(self._read, gene_ids=pa.array(sorted(set(self.genes or ())), pa.string()))
        for folder, (values, sequence_hash) in zip(
            self._folders, stream_threads(read, self._folders, self._threads), strict=True
        ):
            if sequence_hash != self._sequence_hash:
                self.warnings.append(f"{folder} and {first} name the same transcripts, but their sequences differ.")
            if values.uncertainty is None:
                without.append(folder)
            yield values
        if without:
            self.warnings.append(
                f"{without[0]}{f' and {len(without) - 1:,} more' * (len(without) > 1)}: estimated before there were "
                "intervals, so the matrices of uncertainty are empty there. Estimating again fills them."
            )

    def _read(self, folder: Path, gene_ids: pa.Array) -> tuple[Column, str | None]:
        """With the hash of its sequences."""
        targets, unspliced, sequence_hash = _read_targets(folder)
        for column, what in (("name", "transcripts"), ("gene", "genes")):
            if not targets[column].equals(self._targets[column]):
                raise GraylingError(
                    f"{folder} and {self._folders[0]} have different {what}. Quantify both with one index."
                )
        values = replace(_read_quant(folder / "quant.sf", targets), uncertainty=_uncertainty(targets))
        if values.uncertainty is not None and self.genes:
            genes, _ = read_table(folder / "genes.parquet", "genes", abundance.VERSION, _GENE_COLUMNS)
            genes = genes.take(pc.index_in(gene_ids, genes["gene"].combine_chunks()))
            taken = genes["background_count"].to_numpy().round(3) if "background_count" in genes.column_names else None
            values = replace(values, gene_uncertainty=_uncertainty(genes), gene_background_counts=taken)
        if len(unspliced):
            # A gene whose transcripts the index lacks has no row here.
            rows = pc.index_in(unspliced["gene"], gene_ids).fill_null(len(gene_ids)).to_numpy()
            sums = np.bincount(rows, unspliced["count"].to_numpy(), len(gene_ids) + 1)[:-1]
            values = replace(values, gene_unspliced_counts=sums.astype(np.float64).round(3))
        return values, sequence_hash


def _uncertainty(table: pa.Table) -> Floats | None:
    """Half an interval's width over its middle."""
    if not set(_INTERVALS) <= set(table.column_names):
        return None
    low, high = (table[column].to_numpy() for column in _INTERVALS)
    return np.asarray(((high - low) / (high + low)).round(3))


def _read_targets(folder: Path) -> tuple[pa.Table, pa.Table, str | None]:
    """The transcripts, the unspliced RNAs, and the hash of the sequences."""
    columns = ["name", "kind", "gene", "count", *_INTERVALS]
    table, metadata = read_table(folder / "abundance.parquet", "abundance", abundance.VERSION, columns)
    transcripts, unspliced = (table.filter(pc.equal(table["kind"], kind)) for kind in ("transcript", "unspliced"))
    return transcripts, unspliced, metadata["library"]["reference"].get("sequence_hash")


def _cells(names: pa.ChunkedArray) -> list[str]:
    """They differ from the names only with an index of release 0.1.0, which took any."""
    return list(map(as_text, names.to_pylist()))


def _read_quant(path: Path, targets: pa.Table) -> Column:
    try:
        table = pyarrow.csv.read_csv(
            path,
            pyarrow.csv.ReadOptions(use_threads=False),
            pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False),
            pyarrow.csv.ConvertOptions(column_types=_COLUMNS, include_columns=list(_COLUMNS)),
        )
    except (pa.ArrowException, OSError) as error:
        raise GraylingError(f"{path} cannot be read ({error}). Estimate that sample again.") from error
    counts, tpm, lengths = (table[column].to_numpy() for column in list(_COLUMNS)[1:])
    if not (
        (table["Name"].equals(targets["name"]) or table["Name"].to_pylist() == _cells(targets["name"]))
        and np.allclose(counts, targets["count"].to_numpy(), rtol=0, atol=_ROUNDING)
        and np.isfinite(tpm + lengths).all()
    ):
        raise GraylingError(f"{path} was cut short or edited: it does not fit abundance.parquet. Estimate it again.")
    return Column(counts, tpm, lengths)
