"""The sequences that the outputs on the genome list."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grayling.data.index import Index


@dataclass(frozen=True)
class Listed:
    """The chromosomes, and then the transcripts that have no exons on them, such as spike-ins."""

    names: list[str]
    lengths: list[int]
    numbers: NDArray[np.int32]  # each sequence of the index among these, or -1

    @classmethod
    def of(cls, index: Index) -> "Listed":
        tables, taken = index.tables, set(index.chromosomes)
        exonless = np.flatnonzero(np.diff(tables.first_exons) == 0).tolist() if len(tables.exons) else []
        own = [number for number in exonless if index.names[number] not in taken]
        sequences = [*range(tables.transcript_count, len(tables.sequences)), *own]
        numbers = np.full(len(tables.sequences), -1, np.int32)
        numbers[sequences] = np.arange(len(sequences))
        return cls(index.chromosomes + [index.names[at] for at in own], tables.lengths[sequences].tolist(), numbers)
