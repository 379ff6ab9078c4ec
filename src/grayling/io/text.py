"""Bytes as lines of UTF-8 text."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from grayling.errors import GraylingError
from grayling.io.stream import open_bytes

MAX_LINE_LENGTH = 1_000_000

_BLOCK_SIZE = 1 << 13
_UNDECODED = re.compile("[\udc80-\udcff]")


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, each ending in a line feed whatever the file has."""
    with open_bytes(path) as stream:
        blocks = iter(partial(stream.read, _BLOCK_SIZE), b"")
        for number, line in enumerate(chain.from_iterable(split_lines(path, blocks)), 1):
            if not line.isascii() and _UNDECODED.search(line):
                raise _not_text(path, number)
            yield f"{line}\n"


def split_lines(path: Path, blocks: Iterable[bytes]) -> Iterator[list[str]]:
    """The lines that each block completes, without their ends. A byte that is not UTF-8 becomes a lone surrogate.

    A block has at most MAX_LINE_LENGTH bytes, so that only its first line can be too long.
    """
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")("surrogateescape"), translate=True)
    done, rest = 0, ""
    for block in chain(blocks, [b""]):
        text = rest + decoder.decode(block, final=not block)
        if (place := text.find("\0")) >= 0:
            raise _not_text(path, done + text.count("\n", 0, place) + 1)
        lines = text.split("\n")
        if len(lines[0]) > MAX_LINE_LENGTH:
            raise GraylingError(f"{path}, line {done + 1:,} is past the limit of {MAX_LINE_LENGTH:,} characters.")
        rest = lines.pop()
        done += len(lines)
        yield lines
    yield [rest] if rest else []


def _not_text(path: Path, line: int) -> GraylingError:
    return GraylingError(
        f"{path}, line {line} is not UTF-8 text. Save the file as UTF-8 (in a spreadsheet: CSV UTF-8)."
    )
