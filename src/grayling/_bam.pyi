from collections.abc import Callable, Sequence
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

class Merger:
    def __init__(self, runs: int, next_bytes: Callable[[int], _Bytes], /) -> None: ...
    def take(self, size: int, /) -> _Bytes: ...

class Coverage:
    reads: int
    def __init__(self, strands: int, /) -> None: ...
    def add(self, records: _Bytes, /) -> _Bytes: ...
