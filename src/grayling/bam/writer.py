"""Placements on transcripts as BAM, in the order of the reads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pysam
from numpy.typing import NDArray

from grayling import _bam
from grayling.align.aligner import AlignmentSink
from grayling.align.placed import Placed
from grayling.bam.file import QuietFile
from grayling.bam.header import sam_header
from grayling.errors import GraylingError
from grayling.formats.atomic import replacing
from grayling.index import Index
from grayling.reads import ReadBatch


@contextmanager
def writing_bam(path: Path, index: Index, threads: int = 1) -> Iterator[AlignmentSink]:
    """Yield a function to which any thread gives placed batches. The file appears if the block succeeds."""
    with replacing(path) as scratch:
        writer = _Writer(path, scratch, index, threads)
        try:
            yield writer.write
        except BaseException:
            with suppress(GraylingError):
                writer.close()
            raise
        writer.close()


class _Writer:
    def __init__(self, path: Path, scratch: Path, index: Index, threads: int) -> None:
        self._path, self._index = path, index
        names = [name.encode() for name in index.names[: index.tables.transcript_count]]
        self._names = b"".join(names)
        self._name_offsets = np.cumsum([0, *map(len, names)], dtype=np.int64)
        self._waiting: dict[int, str] = {}  # batches that came before their turn
        self._turn = 0
        self._closing = False
        self._lock = threading.Lock()
        with self._explaining():
            # Level 1, as STAR: htslib's default takes longer than all of alignment.
            options: list[Any] = [b"level=1"]
            self._file = QuietFile(
                str(scratch), "wb", header=sam_header(index), threads=threads, format_options=options
            )

    def write(self, batch: ReadBatch, placed: Placed, alignments: NDArray[Any]) -> None:
        text = _bam.sam_lines(self._index, self._names, self._name_offsets, batch.mates, placed, alignments)
        with self._lock, self._explaining():
            self._waiting[batch.number] = text
            while self._turn in self._waiting and not self._closing:
                write, parse, header = self._file.write, pysam.AlignedSegment.fromstring, self._file.header
                for line in self._waiting.pop(self._turn).split("\n")[:-1]:
                    write(parse(line, header))
                self._turn += 1

    def close(self) -> None:
        self._closing = True
        with self._lock, self._explaining():
            self._file.close()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # htslib's threads lose the system's reason.
            raise GraylingError(f"Cannot write {self._path}. Is the disk full, or over its quota?") from error
