"""The fragments across fusions, as STAR's Chimeric.out.junction."""

import threading
from pathlib import Path

import numpy as np

from grayling import __version__
from grayling.io.cells import as_texts
from grayling.io.spool import Spool

_COLUMNS = (
    "chr_donorA brkpt_donorA strand_donorA chr_acceptorB brkpt_acceptorB strand_acceptorB junction_type "
    "repeat_left_lenA repeat_right_lenB read_name start_alnA cigar_alnA start_alnB cigar_alnB num_chim_aln "
    "max_poss_aln_score non_chim_aln_score this_chim_aln_score bestall_chim_aln_score PEmerged_bool readgrp"
)


class ChimeraTable:
    """Lines wait in `spool`, so that they are written in the order of the reads."""

    def __init__(self, spool: Spool, read_group: str) -> None:
        self._spool, self._lock, self._totals = spool, threading.Lock(), np.zeros(3, np.int64)
        self._read_group = read_group or "grayling"  # STAR-Fusion drops a line whose last cell is empty

    def add(self, number: int, lines: str, totals: tuple[int, int, int]) -> None:
        """From any thread. The lines lack their last column."""
        rows = ("\t".join(as_texts([*line.split("\t"), self._read_group])) + "\n" for line in lines.split("\n")[:-1])
        self._spool.write(number, [np.frombuffer("".join(rows).encode(), np.uint8)])
        with self._lock:
            self._totals += totals

    def write(self, path: Path) -> None:
        _, unique, several = self._totals
        with path.open("wb") as file:
            file.write(_COLUMNS.replace(" ", "\t").encode() + b"\n")
            for number in self._spool.numbers:
                file.write(self._spool.read(number)[0].data)
            totals = f"Nreads {self._totals.sum()}\tNreadsUnique {unique}\tNreadsMulti {several}"
            file.write(f"# grayling {__version__}\n# {totals}\n".encode())
