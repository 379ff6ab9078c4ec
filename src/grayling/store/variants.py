"""A sample's sketch, with a row for each transcript in the order of quant.sf. Only its owner can read the file."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from grayling.data.evidence import BIN, SITE, Evidence, Kind, Sketch
from grayling.data.library import Library
from grayling.errors import GraylingError
from grayling.store.lists import as_lists, from_lists
from grayling.store.parquet import read_table, write_table

VERSION = 1


def sketch_in(table: pa.Table) -> Sketch | None:
    sites, bins = from_lists(table, "site", SITE), from_lists(table, "bin", BIN)
    return None if sites is None or bins is None else Sketch(sites, bins)


def write_variants(path: Path, sketch: Sketch, evidence: Evidence) -> None:
    rows = int((evidence.targets.kinds == Kind.TRANSCRIPT).sum())
    table = pa.table(as_lists(sketch.sites, "site", rows) | as_lists(sketch.bins, "bin", rows))
    write_table(path, table, "variants", VERSION, {"alignment": _mark(evidence.library)}, private=True)


def read_variants(path: Path, library: Library | None = None) -> Sketch | None:
    """`library` is that of the sample whose sketch this should be."""
    table, metadata = read_table(path, "variants", VERSION)
    if library and metadata.get("alignment", _mark(library)) != _mark(library):
        raise GraylingError(
            f"{path} is the sketch of other reads or another index than its sample's counts. "
            "Remove it, or quantify the sample again with --write-sketch."
        )
    return sketch_in(table)


def _mark(library: Library) -> list[Any]:
    return [library.reference, library.outcomes, library.orientations]
