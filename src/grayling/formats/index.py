"""The index on disk: one file in a folder.

The file is a preamble (magic, format version, the header's size and CRC-32), a JSON header, and then arrays, each at
a multiple of 4,096 bytes. The header gives each array's size and a CRC-32 for each 16 MiB of it.
"""

import json
import struct
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from isal.isal_zlib import crc32
from numpy.typing import NDArray

from grayling.errors import GraylingError
from grayling.formats.atomic import replacing
from grayling.formats.index_checks import is_consistent
from grayling.formats.whole import read_whole
from grayling.index import AMBIGUOUS, EXON, EXTENT, PLANES, SPAN, Index, SeedTables
from grayling.threads import map_threads

VERSION = 2
FILE_NAME = "index.bin"

_MAGIC = b"GRAYLING"
_PREAMBLE = struct.Struct("<8sIIQ")
_PAGE = 4096
_PIECE = 1 << 24
_TABLES: dict[str, Any] = {
    "text": PLANES,
    "sequences": EXTENT,
    "blocks": "<u4",
    "buckets": "<u4",
    "seeds": "<u8",
    "spans": SPAN,
    "exons": EXON,
}
_NUMBERS = ["transcript_count", "seed_length", "minimizer_length"]
_LABELS = ["names", "genes", "categories", "chromosomes", "hashes", "symbols", "biotypes", "left_out"]


def write_index(folder: Path, index: Index, threads: int = 1) -> None:
    arrays = {name: getattr(index.tables, name) for name in _TABLES} | {"ambiguous": index.ambiguous}
    header = json.dumps(
        {
            "sizes": {name: array.nbytes for name, array in arrays.items()},
            "checksums": map_threads(crc32, _pieces(list(arrays.values())), threads),
            **{name: getattr(index.tables, name) for name in _NUMBERS},
            **{name: getattr(index, name) for name in _LABELS},
        }
    ).encode()
    with replacing(folder / FILE_NAME) as scratch, scratch.open("wb") as file:
        file.write(_PREAMBLE.pack(_MAGIC, VERSION, crc32(header), len(header)) + header)
        for array in arrays.values():
            file.write(bytes(-file.tell() % _PAGE))
            for piece in _pieces([array]):
                file.write(piece)


def open_index(folder: Path, threads: int = 1) -> Index:
    """Checks every byte, since the kernels trust them."""
    # These mean a header of another form than `write_index` gives it.
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        if is_consistent(index := _load(folder, threads), threads):
            return index
    raise GraylingError(f"{folder / FILE_NAME} is damaged: its parts do not fit together. Build the index again.")


def _load(folder: Path, threads: int) -> Index:
    path = folder / FILE_NAME
    if not path.is_file():
        raise GraylingError(f"{folder} is not a Grayling index: it has no {FILE_NAME}. Make one with `grayling index`.")
    damaged = GraylingError(f"{path} is damaged or half-written. Build the index again.")
    if path.stat().st_size < _PREAMBLE.size:
        raise damaged
    data = read_whole(path, threads)
    magic, version, checksum, size = _PREAMBLE.unpack_from(data)
    if magic == _MAGIC and version > VERSION:
        raise GraylingError(
            f"{path} has format version {version}, from a newer Grayling; this one reads up to {VERSION}. "
            "Upgrade Grayling, or build the index again."
        )
    offset = _PREAMBLE.size + size
    if magic != _MAGIC or version < 1 or offset > len(data) or crc32(data[_PREAMBLE.size : offset]) != checksum:
        raise damaged
    header = json.loads(bytes(data[_PREAMBLE.size : offset]))
    arrays: dict[str, Any] = {}
    for name, dtype in (_TABLES | {"ambiguous": AMBIGUOUS}).items():
        start = offset + -offset % _PAGE
        offset = start + header["sizes"].get(name, 0)  # version 1 has no exons
        if offset > len(data):
            raise damaged
        arrays[name] = np.frombuffer(data, np.uint8, offset - start, start).view(dtype)
    if map_threads(crc32, _pieces(list(arrays.values())), threads) != header["checksums"]:
        raise damaged
    ambiguous = arrays.pop("ambiguous")
    tables = SeedTables(**arrays, **{name: header[name] for name in _NUMBERS})
    return Index(tables, ambiguous, **{name: header[name] for name in _LABELS if name in header})


def _pieces(arrays: list[NDArray[Any]]) -> list[memoryview]:
    return [array.view(np.uint8)[at : at + _PIECE].data for array in arrays for at in range(0, array.nbytes, _PIECE)]
