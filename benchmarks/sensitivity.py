"""The share of a set's pairs from a transcript that have that transcript among their placements."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from script import new_parser, run, show
from sets.folder import reads_of

from grayling.align.aligner import CpuAligner
from grayling.io.spool import Spool
from grayling.place.placed import Placed
from grayling.place.rules import RULES
from grayling.place.survey import Survey
from grayling.reads import Lane, ReadBatch
from grayling.store.index import open_index


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("set", type=Path, help="after side_by_side.py has indexed it")
    folder = parser.parse_args().set
    index, (first, second) = open_index(folder / "runs/grayling"), reads_of(folder)
    numbers = {name: number for number, name in enumerate(index.names)}
    origins = np.array([-1, *(numbers.get(name, -1) for name in (folder / "sources.txt").read_text().split())])
    totals: list[tuple[int, int]] = []

    def check(batch: ReadBatch, placed: Placed, alignments: NDArray[Any]) -> None:
        truth = origins[[int(batch.mates[0].name(row).split(b"_")[2]) for row in range(len(batch))]]
        in_order = np.argsort(placed.fragments["first_placement"], kind="stable")
        owners = np.repeat(in_order, placed.fragments["placement_count"][in_order])
        totals.append((len(np.unique(owners[placed.placements["target"] == truth[owners]])), int(np.sum(truth >= 0))))

    with Spool() as spool:
        survey = Survey(spool, index.tables)
        aligner = CpuAligner(alignment_sinks=[check])
        aligner.place(index.tables, [Lane(first, second)], RULES["full"], survey, lambda *_: None)
        spooled = sum(array.nbytes for number in spool.numbers for array in spool.read(number))
    found, pairs = np.sum(totals, axis=0)
    show(
        folder.name,
        pairs=pairs,
        missed_percent=100 - 100 * found / pairs,
        spool_bytes_a_pair=spooled / survey.outcomes.sum(),
    )


if __name__ == "__main__":
    run(main)
