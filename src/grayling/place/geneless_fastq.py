"""The reads that align nowhere, or only outside genes, as FASTQ in their order."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xopen import xopen

from grayling import _align
from grayling.data.index import SeedTables
from grayling.io.atomic import replacing
from grayling.io.spool import Spool
from grayling.place.cpu import AlignmentSink
from grayling.place.placed import OUTCOMES, Placed
from grayling.place.unplaced_origins import is_unplaced
from grayling.reads import ReadBatch


@contextmanager
def writing_geneless_fastq(path: Path, tables: SeedTables) -> Iterator[AlignmentSink]:
    """Yield a function to which any thread gives placed batches. The file appears if the block succeeds."""

    def write(batch: ReadBatch, placed: Placed, _: NDArray[Any]) -> None:
        fragments = placed.fragments
        lost = is_unplaced(fragments["outcome"]) | (fragments["outcome"] == OUTCOMES.index("genome"))
        located = np.flatnonzero(lost & (fragments["placement_count"] > 0))
        places = placed.placements[fragments["first_placement"][located]]
        pieces = places["target"].astype(np.int64) - tables.transcript_count
        lost[located] = tables.outside_genes((pieces << _align.PIECE_BITS) + places["start"] + places["length"] // 2)
        spool.write(batch.number, [_align.format_fastq(batch.mates, np.flatnonzero(lost))])

    with Spool() as spool:
        yield write
        with replacing(path) as scratch, xopen(scratch, "wb", compresslevel=1, threads=0) as file:
            for number in spool.numbers:
                file.write(spool.read(number)[0].data)
