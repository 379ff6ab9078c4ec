from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.bam.levels import Levels
from grayling.data.index import Index
from grayling.place.loci import Loci
from grayling.place.placed import Placed
from grayling.reads import ReadBatch, Reads

_Bytes = NDArray[np.uint8]

def transcript_records(index: Index, mates: Sequence[Reads], placed: Placed, alignments: NDArray[Any], /) -> _Bytes: ...

class GenomeWriter:
    def __init__(
        self, index: Index, numbers: NDArray[np.int32], names: list[str], levels: Levels, read_group: str, /
    ) -> None: ...
    def write(
        self, batch: ReadBatch, loci: Loci, copies: NDArray[np.bool_], /
    ) -> tuple[_Bytes, _Bytes, str, tuple[int, int, int]]:
        """The records by position; each CROSSING; the lines of chimeras; and the molecules with 0, 1 and more loci."""

class RecordFault(Enum):
    NONE = 0
    CORRUPT = 1
    MIXED = 2
    LONG_READ = 3
    NO_BASES = 4
    BAD_QUALITY = 5
    SAME_NAME = 6
    LONE_MATE = 7
    LONE_SECONDARY = 8

class RecordGrouper:
    taken: int
    paired: bool
    fault: RecordFault
    culprit: bytes
    def __init__(
        self, is_binary: bool, names: list[str], transcripts: list[int], longest_read: int, assumed_quality: int, /
    ) -> None: ...
    def add(self, data: memoryview, is_last: bool, /) -> int: ...
    def take(self, padding: int, /) -> tuple[list[tuple[_Bytes, _Bytes]], _Bytes, _Bytes]:
        """Each mate's text and records, each read's number of hits, and those."""

class Merger:
    def __init__(self, runs: int, next_bytes: Callable[[int], _Bytes], /) -> None: ...
    def take(self, size: int, /) -> _Bytes: ...

class Coverage:
    reads: int
    def __init__(self, strands: int, /) -> None: ...
    def add(self, records: _Bytes, /) -> _Bytes: ...
