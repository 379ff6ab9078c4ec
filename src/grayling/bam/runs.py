"""Sorted runs of BAM records, which wait deflated in the temporary folder until they are merged."""

from collections.abc import Iterator

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from grayling import _bam
from grayling.io.spool import Spool

RUN_FRAGMENTS = 16384
_PIECE_BYTES = 1 << 15  # the merge holds one piece of every run
_PART_BYTES = 1 << 21


def write_run(spool: Spool, number: int, records: NDArray[np.uint8]) -> None:
    starts = range(0, len(records), _PIECE_BYTES)
    pieces = [isal_zlib.compress(records.data[start : start + _PIECE_BYTES], 1, wbits=-15) for start in starts]
    ends = np.cumsum([0, *map(len, pieces)], dtype=np.uint32)
    spool.write(number, [np.frombuffer(b"".join(pieces), np.uint8), ends])


def merged_runs(spool: Spool) -> Iterator[NDArray[np.uint8]]:
    """All records in order, a few megabytes at a time."""

    def pieces(number: int) -> Iterator[bytes]:
        ends = spool.read_part(number, 1).view(np.uint32)
        for at in range(len(ends) - 1):
            yield isal_zlib.decompress(
                spool.read_part(number, 0, int(ends[at]), int(ends[at + 1])).data, -15, _PIECE_BYTES
            )

    runs = list(map(pieces, spool.numbers))
    merger = _bam.Merger(len(runs), lambda run: np.frombuffer(next(runs[run], b""), np.uint8))
    while len(records := merger.take(_PART_BYTES)):
        yield records
