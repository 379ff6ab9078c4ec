"""Reads that wait in the temporary folder until the library's traits are known, since their source is read once."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from heapq import heappop, heappush
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.io.spool import Spool
from grayling.reads import ReadBatch, Reads
from grayling.reads.batch import LENGTH, NAME, QUALITY, SEQUENCE, Umis


class WaitingReads(AbstractContextManager["WaitingReads"]):
    """Any thread may add or take. Batches come back in the order of their numbers."""

    def __init__(self) -> None:
        self._spool = Spool()
        self._lock = Lock()
        self._numbers: list[int] = []
        self._umis: Umis | None = None  # of any batch, since only their rows differ

    def __exit__(self, *error: object) -> None:
        self._spool.__exit__(*error)

    def add(self, batch: ReadBatch, rows: NDArray[np.intp], with_names: bool = False) -> None:
        if not len(rows):
            return
        arrays: list[NDArray[Any]] = [_align.pack_reads(reads, rows, with_names) for reads in batch.mates]
        arrays += [batch.umis.codes[rows], batch.umis.numbers[rows]] if batch.umis else []
        self._spool.write(batch.number, arrays)
        with self._lock:
            self._umis = batch.umis
            heappush(self._numbers, batch.number)

    def next_batch(self) -> ReadBatch | None:
        with self._lock:
            if not self._numbers:
                return None
            number = heappop(self._numbers)
        return self.batch(number)

    def batch(self, number: int) -> ReadBatch:
        arrays = self._spool.read(number)
        if umis := self._umis:
            *arrays, codes, numbers = arrays
            umis = replace(umis, codes=codes.reshape(-1, len(umis.origins)), numbers=numbers.view(np.uint64))
        return ReadBatch(number, tuple(reads_from(*_align.unpack_reads(each)) for each in arrays), umis=umis)

    def drop(self, number: int) -> None:
        self._spool.drop(number)


def rows_of(batch: ReadBatch, rows: NDArray[np.intp]) -> ReadBatch:
    """Shares the batch's text."""
    mates = tuple(Reads(reads.text, reads.records[rows]) for reads in batch.mates)
    return replace(batch, mates=mates, umis=batch.umis and batch.umis.only(rows))


def copied(reads: Reads, rows: NDArray[np.intp]) -> Reads:
    """With a text of their own."""
    return reads_from(*_align.unpack_reads(_align.pack_reads(reads, rows, False)))


def joined(parts: Sequence[Reads]) -> Reads:
    records = np.concatenate([part.records for part in parts])
    starts = np.cumsum([0, *(len(part.text) for part in parts[:-1])], dtype=np.uint32)
    records[:, [NAME, SEQUENCE, QUALITY]] += np.repeat(starts, [len(part) for part in parts])[:, None]
    return Reads(np.concatenate([part.text for part in parts]), records)


def reads_from(text: NDArray[np.uint8], records: NDArray[np.uint8]) -> Reads:
    return Reads(text, records.view(np.uint32).reshape(-1, LENGTH + 1))
