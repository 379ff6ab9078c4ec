"""Coverage of each strand and of both as bigWig, in reads per million primary alignments."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grayling import _bam
from grayling.bam.child import write_in_child
from grayling.bam.listed import Listed
from grayling.errors import GraylingError
from grayling.io.spool import Spool
from grayling.options import Strandedness
from grayling.threads import map_threads

MOST_CHROMOSOMES = 65_535  # the time that the library takes grows with the square of their number


class Tracks:
    """The forward strand, the reverse one, and both. The scale is known only at the end, so depths wait in `spools`."""

    def __init__(self, spools: Sequence[Spool], listed: Listed, strandedness: Strandedness) -> None:
        self._spools, self._sequences, self._parts = spools, listed, 0
        self._strands = list(map(_bam.Coverage, (2, 1, 3) if strandedness == "reverse" else (1, 2, 3)))
        self._sizes = np.zeros((len(spools), len(listed.names)), np.int64)  # stretches, by strand and chromosome

    def add(self, records: NDArray[np.uint8]) -> None:
        """In the order of their positions."""
        for coverage, spool, sizes in zip(self._strands, self._spools, self._sizes, strict=True):
            stretches = coverage.add(records)
            np.add.at(sizes, stretches.view(np.uint32)[::4], 1)
            spool.write(self._parts, [stretches])
        self._parts += 1

    def write(self, paths: Sequence[Path], threads: int) -> None:
        self.add(np.zeros(0, np.uint8))
        names, lengths, listed = self._sequences.names, self._sequences.lengths, self._listed()
        scale = 1e6 / max(self._strands[-1].reads, 1)

        def write_track(track: int) -> None:
            path, spool, sizes = paths[track], self._spools[track], self._sizes[track]
            rows = np.cumsum(np.r_[0, sizes]).tolist()
            chromosomes = json.dumps([(names[at], lengths[at], rows[at], rows[at + 1]) for at in listed]).encode()
            spool.write(self._parts, [np.frombuffer(chromosomes + rows[-1].to_bytes(8, "little"), np.uint8)])
            write_in_child(path.name, Path(__file__).with_name("bigwig.py"), path, repr(scale), given=spool.file)

        map_threads(write_track, reversed(range(len(paths))), threads)  # the largest first

    def _listed(self) -> list[int]:
        """Every chromosome, since readers fail on one that a file lacks; or of too many, those that have reads."""
        if (count := len(self._sequences.names)) <= MOST_CHROMOSOMES:
            return list(range(count))
        if len(covered := np.flatnonzero(self._sizes.any(axis=0))) > MOST_CHROMOSOMES:
            raise GraylingError(
                f"Reads cover {len(covered):,} sequences of the genome, and a coverage track can list "
                f"{MOST_CHROMOSOMES:,}. Leave out --coverage, or index the genome without its shortest contigs."
            )
        return covered.tolist() or [0]
