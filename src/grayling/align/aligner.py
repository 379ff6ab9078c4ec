"""The two steps that a device runs, and the CPU's way of running them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from grayling import _align
from grayling.align.model import Model
from grayling.align.placed import MATE_ALIGNMENT, Placed
from grayling.align.rules import Rules
from grayling.align.spool import Spool
from grayling.align.survey import Survey, new_base_counts
from grayling.index import SeedTables
from grayling.reads import BatchSource, Lane, ReadBatch, ReadSource
from grayling.threads import map_threads, repeat_on_threads

# Called from any thread, with the fragments just placed and the share of the input read, where that is known.
Progress = Callable[[int, float | None], None]
# Called from any thread, with a batch, its placements and their MATE_ALIGNMENT array, by placement and mate.
AlignmentSink = Callable[[ReadBatch, Placed, NDArray[Any]], None]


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
        self, tables: SeedTables, lanes: Sequence[Lane], rules: Rules, survey: Survey, progress: Progress
    ) -> None:
        """Place every fragment, and hand the batches to `survey`."""

    def weigh(self, model: Model, spool: Spool, table: _align.ClassTable) -> Weighed:
        """Weigh every spooled fragment, and merge the rows into `table`."""


@dataclass
class CpuAligner:
    threads: int = 1
    batch_size: int = 8192
    alignment_sink: AlignmentSink | None = None
    name: str = "cpu"

    def place(
        self, tables: SeedTables, lanes: Sequence[Lane], rules: Rules, survey: Survey, progress: Progress
    ) -> None:
        with ReadSource(lanes, self.batch_size, self.threads) as source:
            self.place_from(tables, source, rules, survey, progress)

    def place_from(
        self, tables: SeedTables, source: BatchSource, rules: Rules, survey: Survey, progress: Progress
    ) -> None:
        placers = [_align.Placer(tables, rules, self.alignment_sink is not None) for _ in range(self.threads)]
        survey.paired = source.paired

        def step(thread: int) -> bool:
            batch = source.next_batch()
            if batch is None:
                return False
            base_counts = new_base_counts()
            *parts, alignments = placers[thread].place(batch.mates, survey.lowest_tier, base_counts, batch.hits)
            placed = Placed.from_bytes(*parts)
            survey.add(batch.number, placed, base_counts)
            if self.alignment_sink:
                self.alignment_sink(batch, placed, alignments.view(MATE_ALIGNMENT).reshape(-1, len(batch.mates)))
            progress(len(batch), source.progress())
            return True

        repeat_on_threads(step, self.threads)

    def weigh(self, model: Model, spool: Spool, table: _align.ClassTable) -> Weighed:
        counts = map_threads(
            lambda number: table.weigh(model, Placed.from_bytes(*spool.read(number))), spool.numbers, self.threads
        )
        return Weighed(*map(sum, zip((0, 0, 0), *counts, strict=True)))
