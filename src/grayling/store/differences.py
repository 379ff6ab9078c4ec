"""The folder of `grayling differences`: the study's joint counts, and a folder of tables for each contrast."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import get_args

import numpy as np
import pyarrow as pa

from grayling.data.differences import Account, Differences, Joint, Unit
from grayling.data.matrices import Matrix
from grayling.errors import GraylingError
from grayling.io.atomic import replacing
from grayling.store.matrices import write_matrix, write_tsv
from grayling.store.parquet import read_table, write_table

VERSION = 1
MARKS = "joint_transcript_counts.*"

_WHOLE_COUNTS = "whole_gene_counts.tsv"
_UNITS: tuple[Unit, ...] = get_args(Unit)


def write_differences(folder: Path, joint: Joint, contrasts: Mapping[str, Differences]) -> None:
    """No file appears until all are written. The folders of other contrasts stay."""
    with ExitStack() as pending:

        def path(name: str) -> Path:
            return pending.enter_context(replacing(folder / name))

        rates = joint.counts / joint.lengths
        rates *= 1e6 / rates.sum(axis=0)
        for matrix in (
            Matrix("transcript", "counts", joint.transcripts, joint.counts.T),
            Matrix("transcript", "tpm", joint.transcripts, rates.T),
        ):
            write_matrix(lambda name: path(f"joint_{name}"), joint.samples, matrix)
        if joint.gene_ids:
            labels = [pa.array(each, pa.string()) for each in (joint.gene_ids, joint.symbols)]
            counts = np.rint(joint.by_gene(joint.counts)).astype(np.int64).T
            write_tsv(path(_WHOLE_COUNTS), pa.table([*labels, *counts], ["gene_id", "symbol", *joint.samples]))
        for name, found in contrasts.items():
            for unit, table in found.tables.items():
                metadata = {"unit": unit, "account": asdict(found.account)}
                write_table(path(f"{name}/{unit}.parquet"), table, "differences", VERSION, metadata)
                write_tsv(path(f"{name}/{unit}.tsv"), table)
    if not joint.gene_ids:
        (folder / _WHOLE_COUNTS).unlink(missing_ok=True)
    for name, found in contrasts.items():
        for unit in set(_UNITS) - set(found.tables):
            for suffix in "parquet", "tsv":
                (folder / name / f"{unit}.{suffix}").unlink(missing_ok=True)


def read_differences(folder: Path) -> dict[str, Differences]:
    """By the name of its folder, each contrast in `folder`; or the one whose folder that is."""
    found = {}
    for place in [folder, *sorted(filter(Path.is_dir, folder.glob("[!.]*")))]:
        paths = {unit: path for unit in _UNITS if (path := place / f"{unit}.parquet").exists()}
        if "transcripts" in paths:
            stored = {unit: read_table(path, "differences", VERSION) for unit, path in paths.items()}
            tables = {unit: table.replace_schema_metadata() for unit, (table, _) in stored.items()}
            found[place.absolute().name] = Differences(Account(**stored["transcripts"][1]["account"]), tables)
    if not found:
        raise GraylingError(f"{folder} has no tables from `grayling differences`.")
    return found
