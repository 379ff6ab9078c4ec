"""variants.parquet: a sample's sketch, with a row for each transcript in the order of quant.sf."""

from pathlib import Path

import pyarrow as pa

from grayling.evidence import BIN, SITE, Sketch
from grayling.formats.lists import as_lists, from_lists
from grayling.formats.parquet import read_table, write_table

VERSION = 1


def sketch_columns(sketch: Sketch, rows: int) -> dict[str, pa.Array]:
    return as_lists(sketch.sites, "site", rows) | as_lists(sketch.bins, "bin", rows)


def sketch_in(table: pa.Table) -> Sketch | None:
    sites, bins = from_lists(table, "site", SITE), from_lists(table, "bin", BIN)
    return None if sites is None or bins is None else Sketch(sites, bins)


def write_variants(path: Path, sketch: Sketch, transcripts: int) -> None:
    write_table(path, pa.table(sketch_columns(sketch, transcripts)), "variants", VERSION, {})


def read_variants(path: Path) -> Sketch | None:
    return sketch_in(read_table(path, "variants", VERSION)[0])
