"""comparison.parquet, and the table of transcripts beside it."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from grayling.store import parquet

VERSION = 2


def write_comparison(path: Path, runs: pa.Table, metadata: dict[str, Any]) -> None:
    parquet.write_table(path, runs, "comparison", VERSION, metadata)


def read_comparison(path: Path) -> tuple[pa.Table, dict[str, Any]]:
    return parquet.read_table(path, "comparison", VERSION)


def write_compared_transcripts(path: Path, transcripts: pa.Table, metadata: dict[str, Any]) -> None:
    parquet.write_table(path, transcripts, "compared transcripts", VERSION, metadata)


def read_compared_transcripts(path: Path) -> tuple[pa.Table, dict[str, Any]]:
    return parquet.read_table(path, "compared transcripts", VERSION)
