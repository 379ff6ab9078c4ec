"""The matrices folder: FEATURE_MEASURE and samples as .parquet and .tsv, tx2gene.tsv and genes.tsv."""

import csv
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import get_args

import pyarrow as pa
import pyarrow.csv

from grayling.data.matrices import GENE_MEASURES, Feature, Matrix, Measure
from grayling.errors import GraylingError
from grayling.io.atomic import replacing
from grayling.io.cells import as_text
from grayling.store.parquet import read_table, write_table
from grayling.threads import map_threads, stream_threads

VERSION = 2
_CELLS_AT_ONCE = 1 << 18


def write_matrices(
    folder: Path,
    samples: Mapping[str, Mapping[str, str]],
    tx2gene: Mapping[str, str] | None,
    labels: Mapping[str, tuple[str, str]],
    matrices: Iterable[Matrix],
    threads: int = 1,
) -> None:
    """`samples` has each sample's further columns, and `labels` genes' symbols and biotypes.

    No file appears until all are written.
    """
    with ExitStack() as pending:

        def path(name: str) -> Path:
            return pending.enter_context(replacing(folder / name))

        rows = [{"sample": name, **columns} for name, columns in samples.items()]
        write_table(path("samples.parquet"), pa.Table.from_pylist(rows), "samples", VERSION, {})
        _write_rows(path("samples.tsv"), [list(rows[0]), *(row.values() for row in rows)])
        if tx2gene:
            _write_rows(path("tx2gene.tsv"), [("transcript_id", "gene_id"), *tx2gene.items()])
            genes = [(gene, *labels.get(gene, ("", ""))) for gene in sorted(set(tx2gene.values()))]
            _write_rows(path("genes.tsv"), [("gene_id", "symbol", "biotype"), *genes])
        for matrix in matrices:
            write_matrix(path, list(samples), matrix, threads)
    if not tx2gene:
        for name in "tx2gene.tsv", "genes.tsv":
            (folder / name).unlink(missing_ok=True)
        for measure in get_args(Measure):
            for suffix in ("parquet", "tsv"):
                (folder / f"gene_{measure}.{suffix}").unlink(missing_ok=True)


def write_matrix(path: Callable[[str], Path], samples: Sequence[str], matrix: Matrix, threads: int = 1) -> None:
    """`path` gives the place for a file of a name."""
    name = f"{matrix.feature}_{matrix.measure}"
    columns = (pa.array(values, from_pandas=True) for values in matrix.values)  # with null for NaN
    table = pa.table([pa.array(matrix.ids, pa.string()), *columns], [f"{matrix.feature}_id", *samples])
    metadata = {"level": matrix.feature, "measure": matrix.measure}
    parquet = partial(write_table, path(f"{name}.parquet"), table, "matrix", VERSION, metadata, use_dictionary=False)
    map_threads(lambda write: write(), [parquet, partial(write_tsv, path(f"{name}.tsv"), table, threads)], threads)


def read_matrix(folder: Path, feature: Feature, measure: Measure) -> pa.Table:
    path = folder / f"{feature}_{measure}.parquet"
    if feature == "transcript" and measure in GENE_MEASURES:
        raise GraylingError("Unspliced RNA and the background are counted for genes, and not for transcripts.")
    if (
        measure in ("uncertainty", *GENE_MEASURES)
        and not path.exists()
        and (folder / f"{feature}_counts.parquet").exists()
    ):
        raise GraylingError(
            f"{folder} was written before there were matrices of {measure}. Estimate and collect it again."
        )
    if feature == "gene" and not path.exists() and (folder / "transcript_counts.parquet").exists():
        raise GraylingError(f"{folder} has no gene matrices, since the index was built without a GTF or tx2gene.")
    return read_table(path, "matrix", VERSION)[0]


def _write_rows(path: Path, rows: Iterable[Iterable[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(map(as_text, row) for row in rows)


def write_tsv(path: Path, table: pa.Table, threads: int = 1) -> None:
    _write_rows(path, [table.column_names])
    quoting = "none"
    for number, column in enumerate(table.schema):
        if column.type == pa.string():
            cells = [cell and as_text(cell) for cell in table[number].to_pylist()]
            table = table.set_column(number, column, pa.array(cells, pa.string()))
            quoting = "needed" if re.search(r'["\t\r\n]', "".join(filter(None, cells))) else quoting
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style=quoting)

    def lines(start: int) -> pa.Buffer:
        pyarrow.csv.write_csv(table.slice(start, rows), text := pa.BufferOutputStream(), options)
        return text.getvalue()

    rows = max(_CELLS_AT_ONCE // table.num_columns, 1)
    with path.open("ab") as file:
        file.writelines(stream_threads(lines, range(0, len(table), rows), threads))
