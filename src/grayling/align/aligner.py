"""The two steps that a device runs, and the CPU's way of running them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from grayling import _align
from grayling.data.index import SeedTables
from grayling.io.spool import Spool
from grayling.model.tables import Model
from grayling.model.weigh import Tally
from grayling.place.cpu import AlignmentSink, CpuPasses
from grayling.place.driver import Progress, place_twice
from grayling.place.loci import LociSink
from grayling.place.rules import Rules
from grayling.place.survey import Intake, spooled
from grayling.place.traits import Traits
from grayling.place.waiting_reads import WaitingReads
from grayling.reads import BatchSource, Lane, ReadSource
from grayling.threads import map_threads


class Aligner(Protocol):
    name: str

    def place(
        self, tables: SeedTables, lanes: Sequence[Lane], rules: Rules, survey: Intake, progress: Progress
    ) -> Traits:
        """Place every fragment, and hand the batches to `survey`. Returns what the reads told about the library."""

    def weigh(self, model: Model, spool: Spool, table: _align.ClassTable) -> Tally:
        """Weigh every spooled fragment, and merge the rows into `table`."""


@dataclass
class CpuAligner:
    threads: int = 1
    batch_size: int = 8192  # enough that threads seldom need the interpreter lock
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
        with WaitingReads() as waiting:
            passes = CpuPasses(tables, source, survey, waiting, self.threads, self.alignment_sinks, self.loci_sink)
            return place_twice(tables, rules, passes, progress, self.threads)

    def weigh(self, model: Model, spool: Spool, table: _align.ClassTable) -> Tally:
        counts = map_threads(lambda number: table.weigh(model, spooled(spool, number)), spool.numbers, self.threads)
        return Tally(*map(sum, zip((0, 0), *counts, strict=True)))
