"""What an index will cost, judged from the start of its files, and how much of that work is done.

The rates are those measured on the `large` set of benchmarks/make_set.py.
"""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grayling.io.stream import Stream
from grayling.options import AnyPaths, paths_in
from grayling.reference.indexing import table_bytes

_SAMPLE_BYTES = 1 << 25  # far more than the run of N with which a chromosome may start
_INTERPRETER_BYTES = 100e6
_COPIES_OF_TRANSCRIPTS = 2  # their letters, and as much again for names and exons
_BYTE_SECONDS, _LINE_SECONDS, _SEEDING_SECONDS = 5e-9, 8e-6, 28e-9  # of FASTA, of an annotation, and for a base


class _Size(NamedTuple):
    bytes: float = 0
    lines: float = 0


def _size_of(path: Path) -> _Size:
    """Once decompressed. It is 0 for a pipe, and for a file that its reader is going to refuse."""
    if path.is_file():
        with suppress(Exception), Stream(path) as stream:
            size, lines = 0, 0
            while size < _SAMPLE_BYTES and (block := stream.read(1 << 20)):
                size, lines = size + len(block), lines + block.count(b"\n")
            scale = path.stat().st_size / stream.consumed
            return _Size(scale * size, scale * lines)
    return _Size()


class IndexCost:
    def __init__(self, transcripts: Sequence[Path], genome: AnyPaths, gtf: AnyPaths, threads: int) -> None:
        genomes, gtfs = paths_in(genome), paths_in(gtf)
        self._sizes = {path: _size_of(path) for path in [*transcripts, *genomes, *gtfs]}
        genome_bases = sum(self._sizes[path].bytes for path in genomes)
        # Transcripts cut from a genome come to about a seventh of it in GENCODE.
        self._transcript_bases = sum(self._sizes[path].bytes for path in transcripts) or genome_bases / 7
        self._bases = genome_bases + self._transcript_bases
        self._parsing = {
            path: _LINE_SECONDS * size.lines if path in gtfs else _BYTE_SECONDS * size.bytes
            for path, size in self._sizes.items()
        }
        self._seeding = _SEEDING_SECONDS * self._bases / threads
        self._done, self._lock = 0.0, threading.Lock()
        self._known = all(size.bytes for size in self._sizes.values()) and self._bases > 0
        self.report: Callable[[float | None], None] = lambda share: None  # called from any thread

    def memory(self, k: int) -> float | None:
        """Bytes at the peak, if every file's size is known."""
        rest = _INTERPRETER_BYTES + _COPIES_OF_TRANSCRIPTS * self._transcript_bases
        return table_bytes(round(self._bases), k) + rest if self._known else None

    def parsed(self, path: Path, size: int) -> None:
        self._advance(
            self._parsing[path] * size / self._sizes[path].bytes if self._known and path in self._sizes else 0
        )

    def seeded(self, share: float) -> None:
        self._advance(self._seeding * share)

    def _advance(self, seconds: float) -> None:
        with self._lock:
            self._done += seconds
            self.report(min(self._done / (self._seeding + sum(self._parsing.values())), 1) if self._known else None)
