"""Rows dealt into buckets on disk, so that all of a bucket can be seen together in bounded memory."""

import threading
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from grayling.io.spool import Spool

BUCKETS = 1024
HELD_ROWS = 1 << 18  # in a run, and about as many in a range of buckets

Rows = NDArray[np.uint64]


class Buckets:
    """Rows are written in runs, each in the order of its buckets. Any thread may add, and after `finish` read."""

    def __init__(self, spool: Spool, width: int) -> None:
        self._spool, self._width = spool, width
        self._lock = threading.Lock()
        self._waiting: list[tuple[Rows, NDArray[np.uint16]]] = []
        self._waiting_rows = 0
        self._runs: list[NDArray[np.uint32]] = []  # the row at which each bucket starts, and the last one ends

    def add(self, rows: Rows, buckets: NDArray[np.uint64]) -> None:
        with self._lock:
            self._waiting.append((rows, buckets.astype(np.uint16)))
            self._waiting_rows += len(rows)
        self._write_run(HELD_ROWS)

    def finish(self) -> list[range]:
        """All the buckets, in ranges of about HELD_ROWS rows, or of one bucket if that has more."""
        self._write_run(1)
        starts = sum(self._runs, np.zeros(BUCKETS + 1, np.int64))
        firsts = np.unique(starts[:-1] // HELD_ROWS, return_index=True)[1].tolist()
        return [range(first, last) for first, last in zip(firsts, [*firsts[1:], BUCKETS], strict=True)]

    def read(self, buckets: range) -> Iterator[Rows]:
        """Their rows, in pieces and in no particular order."""
        for number, starts in enumerate(self._runs):
            first, last = (8 * self._width * int(starts[bucket]) for bucket in (buckets.start, buckets.stop))
            yield self._spool.read_part(number, 0, first, last).view(np.uint64).reshape(-1, self._width)

    def _write_run(self, fewest_rows: int) -> None:
        starts = np.zeros(BUCKETS + 1, np.uint32)
        with self._lock:
            if self._waiting_rows < fewest_rows:
                return
            waiting, self._waiting, self._waiting_rows = self._waiting, [], 0
            number = len(self._runs)
            self._runs.append(starts)
        rows, buckets = (np.concatenate(parts) for parts in zip(*waiting, strict=True))
        del waiting
        starts[1:] = np.cumsum(np.bincount(buckets, minlength=BUCKETS))
        self._spool.write(number, [rows.take(np.argsort(buckets, kind="stable"), axis=0)])
