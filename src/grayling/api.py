"""The public functions. Import them from `grayling`. They print nothing: warnings go through `warnings.warn`."""

import functools
import inspect
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import ParamSpec, TypeVar, get_args

import pyarrow as pa
import pyarrow.compute as pc

from grayling import pipeline
from grayling.data.matrices import Feature, Measure
from grayling.errors import GraylingError
from grayling.options import (
    AlignOptions,
    AnyPath,
    Device,
    EstimateOptions,
    GenomeOptions,
    IndexOptions,
    Options,
    ReadOptions,
    ReferenceOptions,
    SketchOptions,
    option,
    paths_in,
)
from grayling.reads import lanes_of
from grayling.store import abundance
from grayling.store.matrices import read_matrix
from grayling.store.parquet import read_table
from grayling.threads import available_cores

Parameters = ParamSpec("Parameters")
Call = TypeVar("Call")
Result = TypeVar("Result")


def _takes(kind: Callable[Parameters, Call]) -> Callable[[Callable[[Call], Result]], Callable[Parameters, Result]]:
    """The function's parameters are the fields of `kind`, for type checkers and `help` too."""

    def decorate(function: Callable[[Call], Result]) -> Callable[Parameters, Result]:
        @functools.wraps(function)
        def called(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
            try:
                return function(kind(*arguments, **keywords))
            except GraylingError as error:
                error.args = ("\n".join([str(error), *vars(error).pop("__notes__", [])]),)  # as the command prints it
                raise

        signature = inspect.signature(function).replace(parameters=list(inspect.signature(kind).parameters.values()))
        vars(called)["__signature__"] = signature
        return called

    return decorate


@dataclass(frozen=True, kw_only=True)
class _Call(Options):
    output: AnyPath
    threads: int | None = option(None, "None is all cores.", ge=1)


@dataclass(frozen=True)
class _BuildIndex(_Call, IndexOptions, ReferenceOptions):
    transcripts: AnyPath | Sequence[AnyPath] = ()


@dataclass(frozen=True)
class _Quantify(_Call, GenomeOptions, SketchOptions, EstimateOptions, AlignOptions, ReadOptions):
    index: AnyPath
    _: KW_ONLY
    fastq_1: AnyPath | Sequence[AnyPath]
    fastq_2: AnyPath | Sequence[AnyPath] | None = None
    device: Device = option("auto", "Where to compute.")


@dataclass(frozen=True)
class _FindDifferences(_Call):
    folders: Sequence[AnyPath]
    _: KW_ONLY
    samples: AnyPath
    contrast: str | Sequence[str]
    block: str | Sequence[str] | None = None
    device: Device = option("auto", "Where to compute.")


@_takes(_BuildIndex)
def build_index(call: _BuildIndex) -> Path:
    """Do what `grayling index` does, and return the index's folder."""
    files, options = ReferenceOptions.of(vars(call)), IndexOptions.of(vars(call))
    run = pipeline.Run(call.threads or available_cores(), warn=_warn)
    pipeline.index(paths_in(call.transcripts), files, options, Path(call.output), run)
    return Path(call.output)


@_takes(_Quantify)
def quantify(call: _Quantify) -> pa.Table:
    """Do what `grayling quant` does, and return `load_transcripts(output)`. A list of files is one for each lane."""
    lanes = lanes_of(paths_in(call.fastq_1), paths_in(call.fastq_2), call.interleaved, call.umi)
    alignment = pipeline.Alignment(
        Path(call.index),
        lanes,
        AlignOptions.of(vars(call)),
        on_genome=GenomeOptions.of(vars(call)),
        write_sketch=Path(call.write_sketch) if call.write_sketch else None,
    )
    run = pipeline.Run(call.threads or available_cores(), call.device, _warn)
    pipeline.quantify(alignment, EstimateOptions.of(vars(call)), Path(call.output), run)
    return load_transcripts(call.output)


@_takes(_FindDifferences)
def find_differences(call: _FindDifferences) -> dict[str, dict[str, pa.Table]]:
    """Do what `grayling differences` does. By the name of each contrast's folder, return its tables by theirs."""
    contrasts, blocks = ([each] if isinstance(each, str) else each or [] for each in (call.contrast, call.block))
    run = pipeline.Run(call.threads or available_cores(), call.device, _warn)
    folders, sheet = paths_in(call.folders), Path(call.samples)
    from grayling import joint_study  # which `quantify` should not wait for

    found = joint_study.find_differences(folders, sheet, contrasts, blocks, Path(call.output), run)
    return {name: {str(unit): table for unit, table in each.tables.items()} for name, each in found.items()}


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


def load_matrix(folder: AnyPath, level: Feature = "gene", measure: Measure = "counts") -> pa.Table:
    """A matrix from the folder that `grayling collect` wrote: a column of identifiers, then one for each sample."""
    _check_choice("level", level, Feature)
    _check_choice("measure", measure, Measure)
    return read_matrix(Path(folder), level, measure).replace_schema_metadata()


def _check_choice(name: str, value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise GraylingError(f"{name} is {value!r}, but must be one of {', '.join(get_args(choices))}.")


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=5)  # the caller of the public function
