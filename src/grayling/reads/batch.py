"""Reads as the kernels take them: the file's own text, and a table of offsets into it."""

import weakref
from collections import deque
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

FASTA_QUALITY = 30  # the Phred quality of every base that comes without one

# A text starts with a run of that quality, which FASTA records point at, and ends in bytes that a kernel may overread.
TEXT_START = 1024
TEXT_PADDING = 64
ROW_BITS = 32

NAME, NAME_LENGTH, SEQUENCE, QUALITY, LENGTH = range(5)


@dataclass(frozen=True)
class Reads:
    """One mate of each fragment. Bases are letters in any case, or dots; qualities are Phred+33."""

    text: NDArray[np.uint8]
    records: NDArray[np.uint32]  # a row a read, with the columns above

    def __len__(self) -> int:
        return len(self.records)

    def name(self, row: int) -> bytes:
        return self._field(row, NAME, NAME_LENGTH)

    def sequence(self, row: int) -> bytes:
        return self._field(row, SEQUENCE, LENGTH)

    def quality(self, row: int) -> bytes:
        return self._field(row, QUALITY, LENGTH)

    def deinterleave(self) -> tuple["Reads", "Reads"]:
        return Reads(self.text, self.records[0::2].copy()), Reads(self.text, self.records[1::2].copy())

    def without_first(self, counts: NDArray[np.uint32]) -> "Reads":
        """Each read loses this many bases from its start."""
        records = self.records.copy()
        records[:, SEQUENCE] += counts
        records[:, QUALITY] += counts
        records[:, LENGTH] -= counts
        return Reads(self.text, records)

    def _field(self, row: int, offset: int, length: int) -> bytes:
        record = self.records[row]
        return self.text[record[offset] : record[offset] + record[length]].tobytes()


@dataclass(frozen=True)
class Hits:
    """Where another aligner found each read, in the layout of native/bam/hits.h."""

    offsets: NDArray[np.uint32]  # into `rows`, by fragment * mates + mate
    rows: NDArray[np.int32]  # transcript, start, reverse


@dataclass(frozen=True)
class Umis:
    """Each fragment's UMI, with the parts from its two mates joined."""

    codes: NDArray[np.uint8]  # a row a fragment: A 0, C 1, T 2, G 3, and 4 for an unknown base
    # For each column: the aligned mate that it was cut from, or -1; and how far before that read's start it was.
    origins: NDArray[np.int32]
    paired: bool  # not if one mate held nothing else
    numbers: NDArray[np.uint64]  # of the fragments: their batch's, above ROW_BITS of their row

    def only(self, rows: NDArray[np.integer]) -> "Umis":
        return replace(self, codes=self.codes[rows], numbers=self.numbers[rows])


@dataclass(frozen=True)
class ReadBatch:
    number: int  # 0, 1, ... in file order
    mates: tuple[Reads, ...]
    hits: Hits | None = None  # only from a BAM file
    umis: Umis | None = None

    def __len__(self) -> int:
        return len(self.mates[0])


class BatchSource(Protocol):
    paired: bool

    def next_batch(self) -> ReadBatch | None: ...
    def progress(self) -> float | None: ...


class TextPool:
    """Memory for texts, taken back when the last view of one is dropped: fresh pages would cost more than scanning."""

    def __init__(self) -> None:
        self._free: deque[NDArray[np.uint8]] = deque()

    def take(self, size: int) -> NDArray[np.uint8]:
        """A text of at least `size` bytes. One thread at a time may call this."""
        memory = self._free.pop() if self._free else None
        if memory is None or len(memory) < size:
            memory = np.zeros(size + size // 8, np.uint8)
            memory[:TEXT_START] = FASTA_QUALITY + 33
        # Through a memoryview, so that slices of the text keep the text alive, and not just its memory.
        text = np.frombuffer(memory.data, np.uint8)
        weakref.finalize(text, self._free.append, memory)
        return text
