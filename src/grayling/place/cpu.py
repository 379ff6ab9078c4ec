"""The CPU's part in the two passes."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.data.index import SeedTables
from grayling.place.driver import Done
from grayling.place.loci import EASY_LOCI, NO_LOCI, Loci, LociSink
from grayling.place.placed import MATE_ALIGNMENT, WAITING, Placed
from grayling.place.rules import Rules
from grayling.place.survey import Intake, new_base_counts
from grayling.place.waiting_reads import WaitingReads, rows_of
from grayling.reads import BatchSource, ReadBatch
from grayling.threads import repeat_on_threads

# Called from any thread, with a batch, its placements and their MATE_ALIGNMENT array, by placement and mate.
AlignmentSink = Callable[[ReadBatch, Placed, NDArray[Any]], None]


def place_batch(
    placer: _align.Placer, batch: ReadBatch, lowest_tier: int, base_counts: NDArray[np.int64]
) -> tuple[Placed, NDArray[Any]]:
    *parts, alignments = placer.place(batch.mates, lowest_tier, base_counts, batch.hits)
    placed = replace(Placed.from_bytes(*parts), umis=batch.umis)
    return placed, alignments.view(MATE_ALIGNMENT).reshape(-1, len(batch.mates))


@dataclass
class CpuPasses:
    """A sink takes whole batches in the order of the reads, so with one, all reads wait for the second pass."""

    tables: SeedTables
    source: BatchSource
    survey: Intake
    waiting: WaitingReads
    threads: int
    sinks: Sequence[AlignmentSink]
    loci_sink: LociSink | None

    def first(self, rules: Rules, done: Done) -> None:
        def step(thread: int) -> bool:
            if (batch := self.source.next_batch()) is None:
                return False
            base_counts = new_base_counts()
            placed, _ = place_batch(self._first[thread], batch, self.survey.lowest_tier, base_counts)
            waits = placed.fragments["outcome"] == WAITING
            if self.loci_sink:
                self.loci_sink.add(batch, Loci.from_bytes(*self._first[thread].take_loci()), np.flatnonzero(waits))
            if self.sinks:
                placed.fragments["outcome"] = WAITING
            else:
                self.survey.add(next(self._numbers), placed.only(np.flatnonzero(~waits)), base_counts)
            done(batch, placed.fragments)
            return True

        self._first, self._numbers = self._placers(rules), itertools.count()
        self.survey.paired = self.source.paired
        repeat_on_threads(step, self.threads)

    def keep(self, batch: ReadBatch, rows: NDArray[np.intp]) -> None:
        self.waiting.add(batch, rows, with_names=bool(self.sinks))

    def second(self, rules: Rules, done: Done) -> None:
        def step(thread: int) -> bool:
            if (batch := self.waiting.next_batch()) is None:
                return False
            base_counts, placer = new_base_counts(), (self._first if self.sinks else second)[thread]
            placed, alignments = place_batch(placer, batch, self.survey.lowest_tier, base_counts)
            if self.sinks:
                rows = np.flatnonzero(placed.fragments["outcome"] == WAITING)
                late, more = place_batch(second[thread], rows_of(batch, rows), self.survey.lowest_tier, base_counts)
                placed, alignments = placed.replacing(rows, late), np.concatenate([alignments, more])
                for sink in self.sinks:
                    sink(batch, placed, alignments)
            if self.loci_sink:
                self.loci_sink.add_late(batch.number, Loci.from_bytes(*second[thread].take_loci()))
            self.survey.add(next(self._numbers), placed, base_counts)
            done(batch, placed.fragments)
            return True

        if self.loci_sink:
            self.loci_sink.rules = rules
        second = self._placers(rules)
        repeat_on_threads(step, self.threads)

    def _placers(self, rules: Rules) -> list[_align.Placer]:
        loci = EASY_LOCI if self.loci_sink else NO_LOCI
        return [_align.Placer(self.tables, rules, bool(self.sinks), loci) for _ in range(self.threads)]
