"""The genome as kernels/tally.h counts it: cut into cells, and at the edges of exons and chromosomes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling._align import CELL_BITS
from grayling.data.arrays import Indices, Mask, merged, ranges
from grayling.data.index import SeedTables

CELL = 1 << CELL_BITS


class Parts:
    """Each array has an entry for every part. Those of the transcripts' text are there too, and stay empty."""

    def __init__(self, tables: SeedTables) -> None:
        self.borders = tables.borders >> 2
        cells = np.arange(0, 64 * len(tables.text) + CELL + 1, CELL)
        edges = np.insert(cells, self.borders // CELL + 1, self.borders)
        self.starts, self.ends = edges[:-1], edges[1:]
        self.after_borders = self.borders // CELL + np.arange(len(self.borders)) + 1
        self.exonic = self.spread(tables.borders & 3 > 0)
        chromosomes = tables.sequences[tables.transcript_count :]
        self.chromosome_count = len(chromosomes)
        self.chromosomes = self.spread(
            np.searchsorted(chromosomes["start"], self.borders, "right").astype(np.int32) - 1
        )

    def __len__(self) -> int:
        return len(self.starts)

    def bases_in(self, starts: Indices, ends: Indices) -> NDArray[np.float32]:
        """Those of each part that lie in any of these intervals."""
        starts, ends = merged(starts.clip(0, self.ends[-1]), ends.clip(0, self.ends[-1]))
        firsts, lasts = (np.searchsorted(self.starts, edges, "right") - 1 for edges in (starts, ends))
        covered = np.zeros(len(self) + 1, np.int8)
        np.add.at(covered, firsts, 1)
        np.add.at(covered, lasts, -1)
        bases = np.multiply(np.cumsum(covered[:-1], dtype=np.int8), self.ends - self.starts, dtype=np.float32)
        np.add.at(bases, np.r_[firsts, lasts], np.r_[self.starts[firsts] - starts, ends - self.starts[lasts]])
        return np.asarray(bases)

    def spread(self, by_border: NDArray[Any]) -> NDArray[Any]:
        """For each part, the value of the last border before it; zero before the first."""
        values = np.concatenate([np.zeros(1, by_border.dtype), by_border])
        return np.repeat(values, np.diff(self.after_borders, prepend=0, append=len(self)))

    def border_at(self, positions: Indices) -> Indices:
        return np.searchsorted(self.borders, positions)

    def between(self, starts: Indices, ends: Indices) -> tuple[Indices, Indices]:
        """The parts of these intervals, each after the number of its interval. They start and end at borders."""
        return ranges(*(self.after_borders[self.border_at(edges)] for edges in (starts, ends)))

    def inside(self, starts: Indices, ends: Indices) -> Mask:
        """Whether a part lies in any of these intervals, which start and end at borders."""
        edges = np.stack(merged(starts, ends), axis=1).ravel()
        return self.spread(np.searchsorted(edges, self.borders, "right") % 2 == 1)
