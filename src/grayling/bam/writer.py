"""Placements on transcripts as BAM, in the order of the reads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling import _bam
from grayling.bam import bgzf
from grayling.data.index import Index
from grayling.io.atomic import replacing
from grayling.place.cpu import AlignmentSink
from grayling.place.placed import Placed
from grayling.place.waiting_reads import rows_of
from grayling.reads import ReadBatch

_AT_ONCE = 512  # fragments, whose records are then still in the cache when they are compressed


@contextmanager
def writing_bam(path: Path, index: Index) -> Iterator[AlignmentSink]:
    """Yield a function to which any thread gives placed batches. The file appears if the block succeeds."""
    waiting: dict[int, list[bytes]] = {}  # batches that came before their turn
    turn, lock = 0, threading.Lock()

    def write(batch: ReadBatch, placed: Placed, alignments: NDArray[Any]) -> None:
        nonlocal turn
        parts = np.split(np.arange(len(batch)), range(_AT_ONCE, len(batch), _AT_ONCE))
        blocks = [
            bgzf.compressed(_bam.transcript_records(index, rows_of(batch, rows).mates, placed.only(rows), alignments))
            for rows in parts
        ]
        with lock:
            waiting[batch.number] = blocks
            while turn in waiting:
                file.writelines(waiting.pop(turn))
                turn += 1

    count = index.tables.transcript_count
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(bgzf.header("SO:unsorted\tGO:query", index.names[:count], index.tables.lengths[:count].tolist()))
        yield write
        file.write(bgzf.END_BLOCK)
