from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.bam.levels import Levels
from grayling.data.index import Index
from grayling.place.loci import Loci
from grayling.place.placed import Placed
from grayling.reads import Reads

_Bytes = NDArray[np.uint8]

def transcript_records(index: Index, mates: Sequence[Reads], placed: Placed, alignments: NDArray[Any], /) -> _Bytes: ...
def genome_records(
    index: Index, mates: Sequence[Reads], loci: Loci, levels: Levels, read_group: str, /
) -> tuple[_Bytes, _Bytes]:
    """The records by position, and each CROSSING of a junction."""

class Merger:
    def __init__(self, runs: int, next_bytes: Callable[[int], _Bytes], /) -> None: ...
    def take(self, size: int, /) -> _Bytes: ...

class Coverage:
    reads: int
    def __init__(self, reverse: bool, /) -> None: ...
    def add(self, records: _Bytes, /) -> _Bytes: ...
