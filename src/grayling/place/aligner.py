"""The two steps that a device runs, and the CPU's way of running them."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.data.index import SeedTables
from grayling.io.spool import Spool
from grayling.model.tables import Model
from grayling.place.loci import EASY_LOCI, NO_LOCI, Loci, LociSink
from grayling.place.placed import HELD, MATE_ALIGNMENT, Placed
from grayling.place.probe import Probe
from grayling.place.rules import Rules
from grayling.place.survey import Intake, new_base_counts, spooled
from grayling.place.traits import Traits, learn_traits
from grayling.place.unplaced_origins import LostReads
from grayling.place.waiting_reads import HeldReads, rows_of
from grayling.reads import BatchSource, Lane, ReadBatch, ReadSource
from grayling.threads import map_threads, repeat_on_threads

# Called from any thread, with the fragments just placed and the share of the input read, where that is known.
Progress = Callable[[int, float | None], None]
# Called from any thread, with a batch, its placements and their MATE_ALIGNMENT array, by placement and mate.
AlignmentSink = Callable[[ReadBatch, Placed, NDArray[Any]], None]
Aligned = tuple[Placed, NDArray[Any]]


def no_progress(fragments: int, share: float | None) -> None:
    pass


@dataclass(frozen=True)
class Weighed:
    wrong_strand: int  # fragments that lost all their placements to the library's strandedness
    lone: int  # assigned fragments that rest on one read
    foreign: int  # fragments that fit only in part, where too many do


class Aligner(Protocol):
    name: str

    def place(
        self, tables: SeedTables, lanes: Sequence[Lane], rules: Rules, survey: Intake, progress: Progress
    ) -> Traits:
        """Place every fragment, and hand the batches to `survey`. Returns what the reads told about the library."""

    def weigh(self, model: Model, spool: Spool, table: _align.ClassTable) -> Weighed:
        """Weigh every spooled fragment, and merge the rows into `table`."""


@dataclass
class CpuAligner:
    threads: int = 1
    batch_size: int = 16384  # large, so that threads seldom need the interpreter lock
    alignment_sinks: Sequence[AlignmentSink] = ()
    loci_sink: LociSink | None = None
    name: str = "cpu"

    def place(
        self, tables: SeedTables, lanes: Sequence[Lane], rules: Rules, survey: Intake, progress: Progress
    ) -> Traits:
        with ReadSource(lanes, self.batch_size, self.threads) as source:
            traits = self.place_from(tables, source, rules, survey, progress)
        return replace(traits, warnings=source.warnings() + traits.warnings)

    def place_from(
        self, tables: SeedTables, source: BatchSource, rules: Rules, survey: Intake, progress: Progress
    ) -> Traits:
        """A sink takes whole batches in the order of the reads, so with one, all reads wait for the second pass."""
        sinks, loci_sink, probe = self.alignment_sinks, self.loci_sink, Probe()
        survey.paired = source.paired

        def run(placer: _align.Placer, batch: ReadBatch, base_counts: NDArray[np.int64]) -> Aligned:
            *parts, alignments = placer.place(batch.mates, survey.lowest_tier, base_counts, batch.hits)
            placed = replace(Placed.from_bytes(*parts), umis=batch.umis)
            return placed, alignments.view(MATE_ALIGNMENT).reshape(-1, len(batch.mates))

        def first_pass(thread: int) -> bool:
            if (batch := source.next_batch()) is None:
                return False
            base_counts = new_base_counts()
            placed, _ = run(first[thread], batch, base_counts)
            probe.add(batch, placed.fragments["hash"])
            waits = placed.fragments["outcome"] == HELD
            if loci_sink:
                loci_sink.add(batch, Loci.from_bytes(*first[thread].take_loci()), np.flatnonzero(waits))
            if sinks:
                held.add(batch, np.arange(len(batch)), with_names=True)
            else:
                held.add(batch, np.flatnonzero(waits))
                lost.add(batch, placed.fragments["outcome"])
                survey.add(next(numbers), placed.only(np.flatnonzero(~waits)), base_counts)
            progress(len(batch), source.progress())
            return True

        def second_pass(thread: int) -> bool:
            if (batch := held.next_batch()) is None:
                return False
            base_counts = new_base_counts()
            placed, alignments = run((first if sinks else second)[thread], batch, base_counts)
            if sinks:
                rows = np.flatnonzero(placed.fragments["outcome"] == HELD)
                late, late_alignments = run(second[thread], rows_of(batch, rows), base_counts)
                placed = placed.replacing(rows, late)
                alignments = np.concatenate([alignments, late_alignments])
                for sink in sinks:
                    sink(batch, placed, alignments)
            if loci_sink:
                loci_sink.add_held(batch.number, Loci.from_bytes(*second[thread].take_loci()))
            lost.add(batch, placed.fragments["outcome"])
            survey.add(next(numbers), placed, base_counts)
            return True

        numbers, kept = itertools.count(), (bool(sinks), EASY_LOCI if loci_sink else NO_LOCI)
        with HeldReads() as held, LostReads() as lost:
            first = [_align.Placer(tables, rules.for_first_pass(), *kept) for _ in range(self.threads)]
            repeat_on_threads(first_pass, self.threads)
            traits = learn_traits(tables, probe.mates(), rules)
            if loci_sink:
                loci_sink.rules = traits.rules
            second = [_align.Placer(tables, traits.rules, *kept) for _ in range(self.threads)]
            repeat_on_threads(second_pass, self.threads)
            return replace(traits, lost=lost.summary())

    def weigh(self, model: Model, spool: Spool, table: _align.ClassTable) -> Weighed:
        counts = map_threads(lambda number: table.weigh(model, spooled(spool, number)), spool.numbers, self.threads)
        return Weighed(*map(sum, zip((0, 0, 0), *counts, strict=True)))
