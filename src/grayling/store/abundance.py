"""abundance.parquet, with a row for each target, and genes.parquet, with a row for each gene."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from grayling import __version__
from grayling.data.abundance import Abundance, Fit, Genes, Intervals
from grayling.store.parquet import read_table, write_table
from grayling.store.sample import as_stored, library_in, target_columns, targets_in

VERSION = 2
_INTERVALS = {"count_low": "low", "count_high": "high", "p_present": "presence"}  # columns that a file may lack


def abundance_table(abundance: Abundance) -> pa.Table:
    targets = abundance.targets
    alone = np.bincount(abundance.groups)[abundance.groups] == 1
    return pa.table(
        target_columns(targets)
        | {
            "count": abundance.counts,
            "tpm": abundance.tpm,
            "unique_count": abundance.unique_counts,
            "group": pa.array(np.array(targets.names, object)[abundance.groups], pa.string(), mask=alone),
            "bound": abundance.bounds,
        }
        | _interval_columns(abundance.intervals, len(targets))
        | ({"reference": pa.array(targets.references, pa.string())} if targets.references else {})
    )


def gene_table(genes: Genes) -> pa.Table:
    total = genes.counts + genes.unspliced_counts
    return pa.table(
        {
            "gene": pa.array(genes.names, pa.string()),
            "length": genes.lengths,
            "effective_length": genes.effective_lengths,
            "count": genes.counts,
            "tpm": genes.tpm,
            "unspliced_count": genes.unspliced_counts,
            "unspliced_share": genes.unspliced_counts / np.where(total > 0, total, 1),
            "spliced_count": pa.array(genes.spliced_counts, mask=np.isnan(genes.spliced_counts)),
            "novel_share": pa.array(
                genes.novel_counts / np.fmax(genes.spliced_counts, 1), mask=~(genes.spliced_counts > 0)
            ),
        }
        | _interval_columns(genes.intervals, len(total))
        | {"symbol": pa.array(genes.symbols, pa.string()), "biotype": pa.array(genes.biotypes, pa.string())}
        | {"background_count": genes.background_counts}
        | {name: pa.array(counts, from_pandas=True) for name, counts in genes.witnesses.items()}
    )


def _interval_columns(intervals: Intervals | None, rows: int) -> dict[str, pa.Array]:
    """Null in the last rows, which are those of unspliced RNA."""
    if not intervals:
        return {}
    rest = pa.nulls(rows - len(intervals.low), pa.float64())
    return {column: pa.concat_arrays([pa.array(vars(intervals)[name]), rest]) for column, name in _INTERVALS.items()}


def intervals_in(table: pa.Table) -> Intervals | None:
    """Those of a table of either kind, for the rows that have one."""
    if not _INTERVALS.keys() <= set(table.column_names):
        return None
    return Intervals(**{name: table[column].drop_null().to_numpy() for column, name in _INTERVALS.items()})


def write_abundance(path: Path, abundance: Abundance) -> None:
    metadata = {
        "library": as_stored(abundance.library),
        "fit": vars(abundance.fit),
        "shares": abundance.shares,
        "reference_shares": abundance.reference_shares,
        "release": __version__,
    }
    write_table(path, abundance_table(abundance), "abundance", VERSION, metadata, use_dictionary=["kind", "category"])


def write_genes(path: Path, genes: Genes) -> None:
    write_table(path, gene_table(genes), "genes", VERSION, {}, use_dictionary=False)


def read_abundance(path: Path) -> Abundance:
    import pyarrow.compute as pc  # which is slow to load, and not needed to write

    table, metadata = read_table(path, "abundance", VERSION)
    leaders = pc.index_in(table["group"], table["name"].combine_chunks()).fill_null(-1).to_numpy()
    return Abundance(
        targets=targets_in(table),
        library=library_in(metadata),
        fit=Fit(**metadata["fit"]),
        counts=table["count"].to_numpy(),
        unique_counts=table["unique_count"].to_numpy(),
        groups=np.where(leaders < 0, np.arange(len(table)), leaders).astype(np.int32),
        bounds=table["bound"].to_numpy(),
        intervals=intervals_in(table),
    )
