"""The study's Parquet files."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from grayling.store.parquet import read_table, write_table

VERSION = 2

Row = dict[str, Any]


def write_rows(path: Path, rows: list[Row] | pa.Table, notes: Sequence[str] = ()) -> None:
    """`notes` say what did not run, and why."""
    table = pa.Table.from_pylist(rows) if isinstance(rows, list) else rows
    write_table(path, table, "paper", VERSION, {"notes": list(notes)})


def read_notes(path: Path) -> list[str]:
    return list(read_table(path, "paper", VERSION, [])[1].get("notes", []))


def read_columns(path: Path) -> pa.Table:
    return read_table(path, "paper", VERSION)[0]


def read_rows(path: Path) -> list[Row]:
    rows: list[Row] = read_columns(path).to_pylist()
    return rows


def grouped(rows: Iterable[Row], key: str) -> dict[Any, list[Row]]:
    """Rows by their value of `key`, in the order of first appearance."""
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[key], []).append(row)
    return groups


def where(rows: Iterable[Row], **wanted: Any) -> list[Row]:
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def column(rows: Iterable[Row], key: str) -> list[Any]:
    return [row[key] for row in rows]
