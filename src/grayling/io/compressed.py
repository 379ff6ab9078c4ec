"""Stored bytes, decompressed as their content says. They end without an exception only if they are whole.

xopen would not do: it takes a damaged later stream of xz or bzip2 for the end, and knows neither padding nor pzstd.
Libraries are imported when they are needed, since Snakemake may plan a run in an environment without them.
"""

import bz2
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

GZIP_MAGIC = b"\x1f\x8b"
GZIP_INPUT_BYTES = 1 << 20

_INPUT_BYTES = 1 << 17
_GZIP_HEADER_BYTES = 1 << 10  # with a file name
_BGZF_BLOCK_BYTES = 1 << 16
_BGZF_HEADER = re.compile(rb"\x1f\x8b\x08\x04.{8}BC\x02\0(..)", re.DOTALL)  # ends with the block's size, less 1
_ZSTD_MAGIC = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")  # pzstd starts with a skippable frame

# Asked about BGZF that lacks its end block, with the data of its last block. True lets the file pass.
Excuse = Callable[[bytes], bool]


def decompressing(stored: "io.BufferedReader[Any]", excuse: Excuse) -> Any:
    """A stream with `readinto`, which is `stored` itself if that is not compressed. The caller closes `stored`."""
    start = stored.peek(6)
    if start.startswith(GZIP_MAGIC):
        return _gzip_reader(_WholeBgzf(stored, excuse))
    if start.startswith(b"BZh"):
        return _Streams(stored, bz2.BZ2Decompressor)
    if start.startswith(b"\xfd7zXZ\0"):
        return _Streams(stored, lambda: lzma.LZMADecompressor(lzma.FORMAT_XZ))
    if _ZSTD_MAGIC.match(start):
        return _Streams(stored, _zstd_decompressor)
    return stored


def is_bgzf(path: Path) -> bool:
    """False for a pipe, which would lose what is read here."""
    return path.is_file() and os.access(path, os.R_OK) and bool(_BGZF_HEADER.search(_tail(path, _BGZF_BLOCK_BYTES)))


def check_bgzf_end(path: Path, excuse: Excuse) -> None:
    """Tells at once what reading a gzip file would tell at its end, unless the file is padded."""
    _WholeBgzf(io.BytesIO(_tail(path, _BGZF_BLOCK_BYTES)), excuse).read()


def ends_in_gzip_header(path: Path) -> bool:
    """Whether a member seems to start just before the file's end, and to have no data."""
    _, magic, rest = _tail(path, _GZIP_HEADER_BYTES).rpartition(GZIP_MAGIC + b"\x08")
    member = zlib.decompressobj(31)
    try:
        return bool(magic) and not member.decompress(magic + rest) and not member.eof
    except zlib.error:
        return False


def _tail(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - size))
        return file.read()


class _WholeBgzf(io.RawIOBase):
    """Passes gzip data on. BGZF that is cut between two blocks is valid gzip, but its last block is not empty."""

    def __init__(self, stored: io.BufferedIOBase, excuse: Excuse) -> None:
        self._stored, self._excuse = stored, excuse
        self._tail = b""  # the last block, and any zeros that pad the file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if count := self._stored.readinto(buffer):
            data = memoryview(buffer)[:count]
            joined = self._tail + (data[-_BGZF_BLOCK_BYTES:] if data[-1] else data)
            end = len(joined.rstrip(b"\0"))
            self._tail = joined[max(0, end - _BGZF_BLOCK_BYTES) : end + _BGZF_BLOCK_BYTES]
            return count
        for header in _BGZF_HEADER.finditer(self._tail):
            end = header.start() + int.from_bytes(header[1], "little") + 1
            # A block ends with the size of its data.
            unended = end <= len(self._tail) and any(self._tail[end - 4 : end]) and not any(self._tail[end:])
            if unended and not self._excuse(zlib.decompress(self._tail[header.start() : end], 31)):
                raise EOFError("it lacks the empty block that ends a BGZF or BAM file")
        return 0


class _Streams(io.RawIOBase):
    """Streams end to end, with any zeros between and after them.

    Python's own LZMAFile and BZ2File take a later stream that is damaged, or padding, for the end of the file.
    """

    def __init__(self, stored: io.BufferedReader, new_decompressor: Callable[[], Any]) -> None:
        self._stored, self._new_decompressor = stored, new_decompressor
        self._decompressor = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target = memoryview(buffer)
        while True:
            source = b""
            if self._decompressor.eof:
                source = self._decompressor.unused_data
                while not (source := source.lstrip(b"\0")):
                    if not (source := self._stored.read(_INPUT_BYTES)):
                        return 0
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input and not (source := self._stored.read(_INPUT_BYTES)):
                raise EOFError("its compressed data end too soon")
            if data := self._decompressor.decompress(source, len(target)):
                target[: len(data)] = data
                return len(data)


def _gzip_reader(stored: Any) -> Any:
    try:
        from isal import igzip
    except ModuleNotFoundError:
        import gzip

        return gzip.open(stored)
    return igzip.IGzipFile(fileobj=stored, mode="rb")  # type: ignore[no-untyped-call]


def _zstd_decompressor() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    window = zstd.DecompressionParameter.window_log_max
    return zstd.ZstdDecompressor(options={window: window.bounds()[1]})  # for files from `zstd --long`
