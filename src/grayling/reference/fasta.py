"""FASTA references. Sequence is handled in large blocks, never line by line."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grayling.errors import GraylingError
from grayling.io.bounded import MAX_BYTES, read_blocks
from grayling.io.stream import open_bytes
from grayling.io.text import MAX_LINE_LENGTH

MAX_SEQUENCE_LENGTH = 2**31 - 1

_BLOCK_SIZE = 1 << 20
_PARSED_FIRST = 1 / 32  # of the limits, so that a transcriptome is read only once
_SPACE = b" \t\r\n"
_HEADER = re.compile(rb">[^\r\n]*")
_BASES = b"ACGTNRYSWKMBDHVX"
# Bases stay as they are, RNA becomes DNA, and all else becomes 0, which is quick to search for.
_CLEAN = bytes(
    {**{base: base for base in _BASES + _BASES.lower()}, ord("U"): ord("T"), ord("u"): ord("t")}.get(byte, 0)
    for byte in range(256)
)


class Record(NamedTuple):
    name: str  # the header up to its first space
    description: str
    sequence: bytes


class SequenceTooLongError(GraylingError):
    def __init__(self, path: Path, name: str, limit: int) -> None:
        super().__init__(f"{path}: {name} is longer than the limit of {limit:,} bases.")


def read_fasta(
    path: Path, max_length: int = MAX_SEQUENCE_LENGTH, share_of_limit: Callable[[int, int], float] = lambda *counts: 0
) -> Iterator[Record]:
    """Yield each record. Reading stops as soon as a sequence passes `max_length`.

    `share_of_limit` is told the numbers of records and bases ahead of their parsing, and raises if they are too many.
    """
    number, length, blank = 0, 0, 0
    name, description = "", ""
    pieces: list[bytes] = []
    with open_bytes(path) as stream:
        meter = partial(_Meter, path, share_of_limit)
        blocks = read_blocks(path, stream, max(_BLOCK_SIZE, len(codecs.BOM_UTF8)), meter, _PARSED_FIRST)
        for header, text in _headers_and_text(path, blocks):
            if header is not None:
                if number:
                    yield Record(name, description, _drain(pieces))
                number, length = number + 1, 0
                name, description = _split_header(path, number, header)
            bases = text.translate(_CLEAN, _SPACE)
            if bases and not number:
                raise GraylingError(f"{path} is not FASTA: it starts with {text.strip()[:30]!r}, not with '>'.")
            if (place := bases.find(0)) >= 0:
                found = text.translate(None, _SPACE)[place : place + 1]
                raise GraylingError(
                    f"{path}, record {number:,} ({name}) has {repr(found)[1:]} at base {length + place + 1:,}, which "
                    "is no nucleotide code. Protein and aligned sequences cannot be used."
                )
            length += len(bases)
            if length > max_length:
                raise SequenceTooLongError(path, name, max_length)
            blank = 0 if bases else blank + len(text)
            if blank > MAX_LINE_LENGTH:
                raise GraylingError(
                    f"{path} has blank lines past the limit of {MAX_LINE_LENGTH:,} characters in a row."
                )
            if bases:
                pieces.append(bases)
    if not number:
        raise GraylingError(f"{path} holds no sequences.")
    yield Record(name, description, _drain(pieces))


def write_fasta(path: Path, records: Iterable[tuple[str, bytes]], width: int = 80) -> None:
    with path.open("wb") as file:
        for name, sequence in records:
            lines = [sequence[start : start + width] for start in range(0, len(sequence), width)]
            file.write(b"\n".join([f">{name}".encode(), *lines, b""]))


class _Meter:
    """Counts records and bases without keeping them."""

    def __init__(self, path: Path, share_of_limit: Callable[[int, int], float]) -> None:
        self._path, self._share_of_limit = path, share_of_limit
        self._bytes = self._records = self._bases = self._length = 0
        self._in_header = False

    def __call__(self, block: bytes) -> float:
        text = b">" + block if self._in_header else block
        pieces = _HEADER.split(text) if b">" in text else [text]
        *whole, last = pieces
        self._bytes += len(block)
        self._records += len(whole) - self._in_header
        self._in_header = not last
        self._length += (first := _letters(pieces[0]))
        if self._length > MAX_SEQUENCE_LENGTH:
            raise GraylingError(f"{self._path} has a sequence past the limit of {MAX_SEQUENCE_LENGTH:,} bases.")
        self._bases += _letters(b"".join(pieces)) if whole else first
        self._length = _letters(last) if whole else self._length
        if (other := self._bytes - self._bases) > MAX_BYTES:
            raise GraylingError(f"{self._path} is past the limit of {MAX_BYTES:,} bytes of headers and white space.")
        return max(other / MAX_BYTES, self._share_of_limit(self._records, self._bases))


def _letters(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.int8) >= ord("A")))


def _drain(pieces: list[bytes]) -> bytes:
    sequence = b"".join(pieces)
    pieces.clear()
    return sequence


def _headers_and_text(path: Path, blocks: Iterator[bytes]) -> Iterator[tuple[bytes | None, bytes]]:
    """Pieces of sequence text, each with the header before it, or with None if it continues the last piece."""
    block = next(blocks, b"").removeprefix(codecs.BOM_UTF8) or next(blocks, b"")
    while block:
        block = block.replace(b"\r", b"\n")
        header, start = None, 0
        # A '>' within a line starts a record too: that is what joining files without a final line break gives.
        while (mark := block.find(b">", start)) >= 0 and (end := block.find(b"\n", mark)) >= 0:
            yield header, block[start:mark]
            header, start = block[mark + 1 : end], end
        unfinished = block[mark:] if mark >= 0 else b""
        yield header, block[start : len(block) - len(unfinished)]
        _check_header(path, unfinished[1:])
        block = unfinished + next(blocks, b"\n" if unfinished else b"")


def _check_header(path: Path, header: bytes) -> None:
    if len(header) > MAX_LINE_LENGTH:
        raise GraylingError(f"{path} has a header past the limit of {MAX_LINE_LENGTH:,} characters.")


def _split_header(path: Path, number: int, header: bytes) -> tuple[str, str]:
    _check_header(path, header)
    words = header.decode(errors="replace").split(None, 1)
    if not words:
        raise GraylingError(f"{path}, record {number:,} has no name after its '>'.")
    if "\ufffd" in words[0] or not words[0].isprintable():
        raise GraylingError(f"{path}, record {number:,}: the name {words[0][:50]!r} is not printable UTF-8 text.")
    return words[0], words[1].rstrip() if len(words) > 1 else ""
