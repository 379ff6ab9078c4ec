"""The index on disk: one file in a folder.

After the header (see index_header.py) come arrays, each at a multiple of 4,096 bytes. The header gives each array's
size and a CRC-32 for each 16 MiB of it.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from isal.isal_zlib import crc32
from numpy.typing import NDArray

from grayling.data.index import AMBIGUOUS, EXON, EXTENT, PLANES, SPAN, Index, SeedTables
from grayling.errors import GraylingError
from grayling.io.atomic import replacing
from grayling.io.whole import read_whole
from grayling.store import upgrade
from grayling.store.index_checks import is_consistent
from grayling.store.index_header import FILE_NAME, VERSION, damaged, header_in, index_file, with_preamble
from grayling.threads import map_threads

__all__ = ["FILE_NAME", "VERSION", "open_index", "write_index"]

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
_NUMBERS = ["transcript_count", "seed_length", "minimizer_length", "seed_bytes", "check_bits"]
_LABELS = ["names", "genes", "categories", "chromosomes", "hashes", "symbols", "biotypes", "left_out"]


def write_index(folder: Path, index: Index, threads: int = 1) -> None:
    arrays = {name: getattr(index.tables, name) for name in _TABLES} | {"ambiguous": index.ambiguous}
    header = with_preamble(
        {
            "sizes": {name: array.nbytes for name, array in arrays.items()},
            "checksums": map_threads(crc32, _pieces(list(arrays.values())), threads),
            **{name: getattr(index.tables, name) for name in _NUMBERS},
            **{name: getattr(index, name) for name in _LABELS},
            **({"references": index.references} if index.references else {}),
        }
    )
    with replacing(folder / FILE_NAME) as scratch, scratch.open("wb") as file:
        file.write(header)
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
    path = index_file(folder)
    data = read_whole(path, threads)
    stored, offset = header_in(data, path)
    header = upgrade.index_header(stored)
    arrays: dict[str, Any] = {}
    for name, dtype in (_TABLES | {"ambiguous": AMBIGUOUS}).items():
        start = offset + -offset % _PAGE
        offset = start + header["sizes"][name]
        if offset > len(data):
            raise damaged(path)
        arrays[name] = np.frombuffer(data, np.uint8, offset - start, start).view(dtype)
    if map_threads(crc32, _pieces(list(arrays.values())), threads) != header["checksums"]:
        raise damaged(path)
    ambiguous = arrays.pop("ambiguous")
    tables = SeedTables(**arrays, **{name: header[name] for name in _NUMBERS})
    return Index(tables, ambiguous, **{name: header[name] for name in [*_LABELS, "references"]})


def _pieces(arrays: list[NDArray[Any]]) -> list[memoryview]:
    return [array.view(np.uint8)[at : at + _PIECE].data for array in arrays for at in range(0, array.nbytes, _PIECE)]
