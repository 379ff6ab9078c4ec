"""Keeps every read until the sample's junctions are known, and then gives each its loci on the genome."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.data.arrays import merged
from grayling.data.index import SeedTables, extents_of
from grayling.io.spool import Spool
from grayling.place.loci import ALL_LOCI, FINAL_LOCI, WITH_FUSIONS, Loci
from grayling.place.placed import TIERS
from grayling.place.rules import RULES, GenomeUse
from grayling.place.survey import new_base_counts
from grayling.place.waiting_reads import WaitingReads, rows_of
from grayling.reads import ReadBatch
from grayling.threads import map_threads

# A pair that is too diverged to count is still worth seeing, as at an immune locus or a pseudogene.
_PAIR_PERCENT, _RESCUE_WORDS = 50, 16
_SURE_GAIN = 8  # bits by which one fragment has to pay for a new junction, before that serves other reads


class Relocator(AbstractContextManager["Relocator"]):
    """A `LociSink`."""

    def __init__(self, tables: SeedTables, fusions: bool = False) -> None:
        self.rules, self._fusions = RULES["full"], fusions
        self._tables, self._resources = tables, ExitStack()
        self._reads = self._resources.enter_context(WaitingReads())
        # Each batch's loci from the first pass, those that two later ones replace, and its copies.
        self._first, self._late, self._found, self._copies = (self._resources.enter_context(Spool()) for _ in range(4))

    def __exit__(self, *error: object) -> None:
        self._resources.close()

    def add(self, batch: ReadBatch, loci: Loci, waiting: NDArray[np.intp]) -> None:
        self._reads.add(batch, np.arange(len(batch)), with_names=True)
        self._first.write(batch.number, [*loci.arrays(), waiting])

    def add_late(self, number: int, loci: Loci) -> None:
        self._late.write(number, [*loci.arrays(), self._first.read_part(number, -1)])

    def add_copies(self, number: int, rows: NDArray[np.intp]) -> None:
        self._copies.write(number, [rows])

    def for_each(self, work: Callable[[ReadBatch, Loci, NDArray[np.bool_]], None], threads: int) -> None:
        """Calls `work` on any thread with each batch, its final loci, and which of its fragments are copies."""

        def discover(number: int) -> tuple[NDArray[np.uint8], ...]:
            loci = self._loci_of(number)
            rows = np.flatnonzero(loci.runs["count"] == 0)
            late = self._locate(self._tables, rows_of(self._reads.batch(number), rows), ALL_LOCI)
            self._found.write(number, [*late.arrays(), rows])
            return _align.list_new_junctions(loci.replacing(rows, late))

        def finish(number: int) -> None:
            batch, loci = self._reads.batch(number), self._loci_of(number)
            self._reads.drop(number)
            self._first.drop(number)
            rows = _align.list_improvable(tables, loci, shadows, self._fusions).view(np.int64)
            final = self._locate(tables, rows_of(batch, rows), WITH_FUSIONS if self._fusions else FINAL_LOCI)
            copies = np.zeros(len(batch), np.bool_)
            if number in self._copies:
                copies[self._copies.read(number)[0].view(np.intp)] = True
            work(batch, loci.replacing(rows, final), copies)

        shown = map_threads(discover, self._first.numbers, threads)
        junctions, gains, extents = (
            np.concatenate([np.zeros(0, np.uint8), *(each[at] for each in shown)]) for at in range(3)
        )
        shadows = extents_of(*merged(*extents.view(np.int64).reshape(-1, 2).T))
        tables = replace(self._tables, found_junctions=junctions.view(np.uint64)[gains.view(np.int32) >= _SURE_GAIN])
        map_threads(finish, self._first.numbers[::-1], threads)  # so that the spools shrink

    def _loci_of(self, number: int) -> Loci:
        loci = Loci.from_bytes(*self._first.read(number)[:3])
        for *later, rows in (spool.read(number) for spool in (self._late, self._found) if number in spool):
            loci = loci.replacing(rows.view(np.intp), Loci.from_bytes(*later))
        return loci

    def _locate(self, tables: SeedTables, batch: ReadBatch, kept: int) -> Loci:
        rules = replace(self.rules, whole_reads=False, genome_use=GenomeUse.DECOY, quick_round=False)
        rules = replace(rules, pair_percent=min(rules.pair_percent, _PAIR_PERCENT), rescue_words=_RESCUE_WORDS)
        placer = _align.Placer(tables, rules, False, kept)
        placer.place(batch.mates, TIERS, new_base_counts())
        return Loci.from_bytes(*placer.take_loci())
