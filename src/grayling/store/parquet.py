"""Parquet files that state their kind and format version, and that are checked when they are read."""

import json
import mmap
import zlib
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from grayling.errors import GraylingError
from grayling.io.atomic import replacing
from grayling.store import upgrade

_HEADER = b"grayling"
# Parquet's checksums leave out page headers and the footer. So the footer holds this mark, then eight hex digits:
# the CRC-32 of all the other bytes of the file.
_SEAL = b"file-crc32:"
_SEAL_KEY = b"grayling.seal"


def write_table(
    path: Path,
    table: pa.Table,
    kind: str,
    version: int,
    metadata: dict[str, Any],
    private: bool = False,
    **options: Any,
) -> None:
    """Write `table` atomically; if `private`, for its owner's eyes alone. `options` go to pyarrow's writer."""
    header = json.dumps({"format": kind, "version": version, **metadata}, allow_nan=False).encode()
    table = table.replace_schema_metadata({_HEADER: header})
    with replacing(path) as scratch:
        if private:
            scratch.touch(0o600)
        with pq.ParquetWriter(scratch, table.schema, compression="zstd", **options) as writer:
            writer.write_table(table)
            writer.add_key_value_metadata({_SEAL_KEY: _SEAL + b"00000000"})
        place, _, digits = _find_seal(scratch)
        with scratch.open("r+b") as file:
            file.seek(place)
            file.write(digits)


def read_table(
    path: Path, kind: str, version: int, columns: list[str] | None = None
) -> tuple[pa.Table, dict[str, Any]]:
    """Return the table and its metadata. `version` is the newest that this release reads.

    Of `columns`, those that the file lacks are left out.
    """
    try:
        # Without Arrow's threads, which abort the process if one of them cannot start.
        with pq.ParquetFile(path, page_checksum_verification=True, pre_buffer=False) as file:
            stored = file.metadata.metadata or {}
            if _HEADER not in stored and _SEAL_KEY not in stored:
                raise GraylingError(f"{path} is not a Grayling {kind} file.")
            if not _is_intact(path, stored):
                raise ValueError("it fails its checksum")
            metadata = _checked_header(path, stored[_HEADER], kind, version)
            return file.read(columns, use_threads=False), metadata
    except FileNotFoundError:
        raise GraylingError(f"{path} does not exist.") from None
    except (pa.ArrowException, OSError, ValueError) as error:
        raise GraylingError(f"{path} is damaged, half-written or not Parquet ({error}). Make it again.") from error


def _is_intact(path: Path, stored: dict[bytes, bytes]) -> bool:
    if _SEAL_KEY not in stored:
        return upgrade.is_intact_without_seal(stored, stored[_HEADER])
    _, found, expected = _find_seal(path)
    return found == expected


def _find_seal(path: Path) -> tuple[int, bytes, bytes]:
    """Where the digits are, what they are, and what they should be."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        place = data.rfind(_SEAL) + len(_SEAL)
        with memoryview(data) as view:
            checksum = zlib.crc32(view[place + 8 :], zlib.crc32(view[:place]))
        return place, data[place : place + 8], b"%08x" % checksum


def _checked_header(path: Path, text: bytes, kind: str, version: int) -> dict[str, Any]:
    header: dict[str, Any] = json.loads(text)
    if header["format"] != kind:
        raise GraylingError(f"{path} holds {header['format']}, but {kind} is needed here.")
    upgrade.refuse_newer(path, header["version"], version)
    return upgrade.table_header(header)
