"""Coverage of each strand as bigWig, in reads per million primary alignments."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pybigtools
from numpy.typing import NDArray

from grayling import _bam
from grayling.align.spool import Spool
from grayling.index import Index
from grayling.options import Strandedness


class Tracks:
    """The forward and the reverse strand. The scale is known only at the end, so the depths wait in `spool`."""

    def __init__(self, spool: Spool, strandedness: Strandedness) -> None:
        self._spool, self._parts = spool, 0
        self._strands = [_bam.Coverage(reverse != (strandedness == "reverse")) for reverse in (False, True)]

    def add(self, records: NDArray[np.uint8]) -> None:
        """In the order of their positions."""
        for strand, coverage in enumerate(self._strands):
            self._spool.write(2 * self._parts + strand, [coverage.add(records)])
        self._parts += 1

    def write(self, paths: Sequence[Path], index: Index) -> None:
        self.add(np.zeros(0, np.uint8))
        lengths = dict(zip(index.chromosomes, index.tables.chromosome_lengths, strict=True))
        for strand, path in enumerate(paths):
            pybigtools.open(str(path), "w").write(lengths, self._values(strand, index.chromosomes))

    def _values(self, strand: int, names: list[str]) -> Iterator[tuple[str, int, int, float]]:
        scale = 1e6 / max(sum(coverage.reads for coverage in self._strands), 1)
        if not self._strands[strand].reads:
            yield names[0], 0, 1, 0.0  # a bigWig cannot be empty
        for number in self._spool.numbers[strand::2]:
            homes, starts, ends, depths = self._spool.read(number)[0].view(np.uint32).reshape(-1, 4).T
            columns = map(names.__getitem__, homes.tolist()), starts.tolist(), ends.tolist(), (depths * scale).tolist()
            yield from zip(*columns, strict=True)
