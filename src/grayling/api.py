"""The public functions. Import them from `grayling`. They print nothing: warnings go through `warnings.warn`."""

import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, get_args

import pyarrow as pa
import pyarrow.compute as pc

from grayling import collect
from grayling.align import AlignOptions, align_reads
from grayling.align.devices import open_aligner
from grayling.errors import GraylingError
from grayling.estimate import EstimateOptions, Estimator, estimate
from grayling.evidence import Level, Strandedness
from grayling.formats import abundance
from grayling.formats.index import open_index, write_index
from grayling.formats.matrices import read_matrix
from grayling.formats.parquet import read_table
from grayling.formats.quant_folder import write_quant_run
from grayling.index.build import DEFAULT_K, make_index
from grayling.reads import lanes_of
from grayling.reference import read_reference
from grayling.threads import available_cores

AnyPath = str | os.PathLike[str]
Device = Literal["auto", "cpu", "gpu"]


def build_index(
    transcripts: AnyPath | Sequence[AnyPath] = (),
    *,
    output: AnyPath,
    genome: AnyPath | None = None,
    gtf: AnyPath | None = None,
    tx2gene: AnyPath | None = None,
    spike_ins: AnyPath | None = None,
    k: int = DEFAULT_K,
    threads: int | None = None,
) -> Path:
    """Do what `grayling index` does, and return the index's folder."""
    threads = _threads(threads)
    optional = (None if path is None else Path(path) for path in (genome, gtf, tx2gene, spike_ins))
    reference = read_reference(_paths(transcripts), *optional)
    _warn(reference.warnings)
    write_index(Path(output), make_index(reference, k, threads), threads)
    return Path(output)


def quantify(
    index: AnyPath,
    *,
    fastq_1: AnyPath | Sequence[AnyPath],
    fastq_2: AnyPath | Sequence[AnyPath] | None = None,
    output: AnyPath,
    interleaved: bool = False,
    strandedness: Strandedness | Literal["auto"] = AlignOptions.strandedness,
    evidence: Level = AlignOptions.evidence,
    fragment_mean: float | None = None,
    fragment_sd: float | None = None,
    length_correction: bool = True,
    estimator: Estimator = EstimateOptions.estimator,
    polish: bool = False,
    bootstraps: int = 0,
    seed: int = 0,
    weights: AnyPath | None = None,
    threads: int | None = None,
    device: Device = "auto",
) -> pa.Table:
    """Do what `grayling quant` does, and return `load_transcripts(output)`. A list of files is one for each lane."""
    threads = _threads(threads)
    _check_choice("device", device, Device)
    lanes = lanes_of(_paths(fastq_1), _paths(fastq_2 or ()), interleaved)
    alignment = AlignOptions(evidence, strandedness, fragment_mean, fragment_sd, length_correction)
    estimation = EstimateOptions(estimator, polish, bootstraps, seed, Path(weights) if weights else None)

    opened = open_index(Path(index), threads)
    aligner, notes = open_aligner(opened.tables, threads, device)
    result = estimate(align_reads(opened, lanes, alignment, threads, aligner), estimation, threads, device)
    write_quant_run(Path(output), result)
    _warn([*notes, *result.library.warnings, *result.fit.warnings])
    return load_transcripts(output)


def load_transcripts(folder: AnyPath) -> pa.Table:
    """A sample's transcripts, in the order of its quant.sf and at full precision."""
    table, _ = read_table(Path(folder) / "abundance.parquet", "abundance", abundance.VERSION)
    return table.filter(pc.equal(table["kind"], "transcript")).drop_columns("kind").replace_schema_metadata()


def load_genes(folder: AnyPath) -> pa.Table:
    """A sample's gene totals."""
    path = Path(folder) / "genes.parquet"
    if not path.exists() and path.with_name("abundance.parquet").exists():
        raise GraylingError(f"{folder} has no genes, since the index was built without a GTF or tx2gene.")
    return read_table(path, "genes", abundance.VERSION)[0].replace_schema_metadata()


def load_matrix(folder: AnyPath, level: collect.Level = "gene", measure: collect.Measure = "counts") -> pa.Table:
    """A matrix from the folder that `grayling collect` wrote: a column of identifiers, then one for each sample."""
    _check_choice("level", level, collect.Level)
    _check_choice("measure", measure, collect.Measure)
    return read_matrix(Path(folder), level, measure).replace_schema_metadata()


def _paths(given: AnyPath | Sequence[AnyPath]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else [Path(path) for path in given]


def _threads(threads: int | None) -> int:
    if threads is not None and threads < 1:
        raise GraylingError(f"threads is {threads}, but must be at least 1, or None for all cores.")
    return threads or available_cores()


def _check_choice(name: str, value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise GraylingError(f"{name} is {value!r}, but must be one of {', '.join(get_args(choices))}.")


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)
