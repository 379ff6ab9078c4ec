"""Reading large text within limits.

Counting is far quicker than parsing, so a file that turns out long is counted to its end before more of it is parsed.
One that is too long then costs seconds, and little memory.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

import numpy as np

from grayling.errors import GraylingError
from grayling.io.stream import open_bytes
from grayling.io.text import split_lines

MAX_LINES = 16_000_000  # as many as the index takes transcripts
MAX_BYTES = 8_000_000_000

_BLOCK_SIZE = 1 << 18
_PARSED_FIRST = 1 / 128  # of the limit, which takes about a second

# Takes each block of a file in turn, and returns the share of its limit that is used. Past the limit it raises.
Meter = Callable[[bytes], float]


_LISTENER: ContextVar[Callable[[Path, int], None] | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_blocks(listener: Callable[[Path, int], None]) -> Iterator[None]:
    """Tells the file and size of each block that this thread parses."""
    token = _LISTENER.set(listener)
    try:
        yield
    finally:
        _LISTENER.reset(token)


def read_blocks(
    path: Path, stream: BinaryIO, size: int, new_meter: Callable[[], Meter], parsed_first: float
) -> Iterator[bytes]:
    for block in _metered(path, stream, size, new_meter, parsed_first):
        yield block
        if listener := _LISTENER.get():
            listener(path, len(block))


def _metered(
    path: Path, stream: BinaryIO, size: int, new_meter: Callable[[], Meter], parsed_first: float
) -> Iterator[bytes]:
    """`stream` is `path`, opened. A pipe cannot be read twice, so the rest of a long one waits in a temporary file."""
    meter, blocks = new_meter(), iter(partial(stream.read, size), b"")
    for block in blocks:
        used = meter(block)
        yield block
        if used > parsed_first:
            break
    else:
        return
    if path.is_file():
        meter = new_meter()
        with open_bytes(path) as again:
            for block in iter(partial(again.read, size), b""):
                meter(block)
        yield from blocks
    else:
        with TemporaryFile() as copy:
            for block in blocks:
                meter(block)
                copy.write(block)
            copy.seek(0)
            yield from iter(partial(copy.read, size), b"")


@contextmanager
def bounded_lines(path: Path) -> Iterator[Iterator[str]]:
    """Lines without their ends. A byte that is not UTF-8 becomes an unprintable character, which no name may have."""
    with open_bytes(path) as stream:
        blocks = read_blocks(path, stream, _BLOCK_SIZE, partial(_LineMeter, path), _PARSED_FIRST)
        yield chain.from_iterable(split_lines(path, blocks))


class _LineMeter:
    def __init__(self, path: Path) -> None:
        self._path, self._bytes, self._feeds, self._returns = path, 0, 0, 0

    def __call__(self, block: bytes) -> float:
        codes = np.frombuffer(block, np.uint8)
        self._bytes += len(block)
        self._feeds += int(np.count_nonzero(codes == ord("\n")))
        self._returns += int(np.count_nonzero(codes == ord("\r"))) if b"\r" in block else 0
        lines = max(self._feeds, self._returns)
        if lines > MAX_LINES or self._bytes > MAX_BYTES:
            limit = f"{MAX_LINES:,} lines" if lines > MAX_LINES else f"{MAX_BYTES:,} bytes of text"
            raise GraylingError(
                f"{self._path} is past the limit of {limit}. Keep only the lines about genes and their transcripts, "
                "without alignments, variants or sequence."
            )
        return max(lines / MAX_LINES, self._bytes / MAX_BYTES)
