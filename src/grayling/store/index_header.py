"""The start of the index's file: a preamble (magic, format version, the header's CRC-32 and size), and a JSON header.

The workflow reads it to plan a run, so this needs only the standard library.
"""

import hashlib
import json
import mmap
import struct
from pathlib import Path
from typing import Any
from zlib import crc32

from grayling.errors import GraylingError
from grayling.store.upgrade import refuse_newer

VERSION = 3
FILE_NAME = "index.bin"

_MAGIC = b"GRAYLING"
_PREAMBLE = struct.Struct("<8sIIQ")


def with_preamble(header: dict[str, Any]) -> bytes:
    text = json.dumps(header).encode()
    return _PREAMBLE.pack(_MAGIC, VERSION, crc32(text), len(text)) + text


def index_file(folder: Path) -> Path:
    path = folder / FILE_NAME
    if not path.is_file():
        raise GraylingError(f"{folder} is not a Grayling index: it has no {FILE_NAME}. Make one with `grayling index`.")
    if path.stat().st_size < _PREAMBLE.size:
        raise damaged(path)
    return path


def damaged(path: Path) -> GraylingError:
    return GraylingError(f"{path} is damaged or half-written. Build the index again.")


def header_in(data: Any, path: Path) -> tuple[dict[str, Any], int]:
    """With the offset at which it ends. `data` is a buffer of the whole file."""
    magic, version, checksum, size = _PREAMBLE.unpack_from(data)
    if magic == _MAGIC:
        refuse_newer(path, version, VERSION)
    end = _PREAMBLE.size + size
    if magic != _MAGIC or version < 1 or end > len(data) or crc32(data[_PREAMBLE.size : end]) != checksum:
        raise damaged(path)
    return json.loads(bytes(data[_PREAMBLE.size : end])), end


def fingerprint_of(header: dict[str, Any]) -> str:
    """The header has a checksum of every byte after it, so its digest stands for the whole index."""
    return hashlib.sha256(json.dumps(header).encode()).hexdigest()


def read_header(folder: Path) -> dict[str, Any]:
    path = index_file(folder)
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return header_in(data, path)[0]
