"""The place and weigh steps on the GPU, with the host's threads for the few fragments that would hold it up."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.align.aligner import CpuAligner
from grayling.data.index import SEED_TABLES, SeedTables
from grayling.errors import GraylingError
from grayling.gpu import device
from grayling.gpu.place import COUNTER_COPIES, BatchPlacer, DevicePlaced
from grayling.gpu.source import READ_AHEAD, RECORD_BYTES, DeviceReads, DeviceSource, ReadFault
from grayling.gpu.store import PlacedStore, Room, WaitingStore
from grayling.gpu.weigh import Weigher
from grayling.io.spool import Spool
from grayling.kernels.structs import Struct, fields_of
from grayling.model.tables import MODEL, Model
from grayling.model.weigh import Tally
from grayling.place.cpu import place_batch
from grayling.place.driver import Done, Progress, place_twice
from grayling.place.placed import HANDED
from grayling.place.rules import Rules
from grayling.place.survey import Intake, new_base_counts, spooled
from grayling.place.traits import Traits
from grayling.place.waiting_reads import WaitingReads, rows_of
from grayling.reads import Lane, ReadBatch, ReadSource
from grayling.threads import map_threads, repeat_on_threads

WORKERS = 4  # some wait for kernels, while the others are with the host's fragments
LARGEST_BATCH = 1 << 18  # about the threads that the largest cards run at once
HANDED_SHARE = 0.03  # of all fragments, for their many hits, unless memory is short

_FIRST_HANDED = HANDED_SHARE / 3  # in each of the first pass's two rounds
_HANDED_AT_ONCE = 1024
_FEWEST_TO_WEIGH = 2 * _HANDED_AT_ONCE
_LEAST_WORK_SPACE = 1 << 28
# Of the free memory. The rest is for the gaps between the blocks of CuPy's pool.
_WORKING, _KEEPING = 0.45, 0.25
_FRAGMENT_BYTES = 2 * (RECORD_BYTES + 1536)  # two reads of the greatest length, with their planes and line feeds
_LARGEST_SHARE = 1 << 31  # which keeps offsets within 32 bits


class GpuAligner:
    """Holds the index on the device. Half of the work space is for batches, and each worker has three shares."""

    name = "gpu"

    def __init__(self, tables: SeedTables, threads: int) -> None:
        fields = fields_of(tables, SEED_TABLES)
        index_bytes = sum(value.nbytes for value in fields.values() if isinstance(value, np.ndarray))
        with device.explained():
            self.sizes = device.kernels_of("place").sizes("read", "search", "seed", "candidate")
            device.require_memory(index_bytes + _LEAST_WORK_SPACE, "This index")
            self.reference = device.upload_fields(fields)
            free = device.free_memory()
        half = int(free * _WORKING) // 2
        self.threads, self.workers, self.room = threads, WORKERS, int(free * _KEEPING)
        self.batch_size = min(half // (WORKERS + READ_AHEAD) // _FRAGMENT_BYTES, LARGEST_BATCH)
        self.share = min(half // WORKERS // 3, _LARGEST_SHARE)
        self.handed: list[int] = []  # the fragments of each batch that the host placed
        self._kept: list[DevicePlaced] = []

    def place(
        self, tables: SeedTables, lanes: Sequence[Lane], rules: Rules, survey: Intake, progress: Progress
    ) -> Traits:
        """`tables` must be those that the aligner was made for. Placements that stay on the card wait for `weigh`."""
        with device.explained(), WaitingReads() as overflow:
            try:
                with DeviceSource(lanes, self.batch_size, self.threads) as source:
                    survey.paired = source.paired
                    passes = _Passes(self, tables, source, survey, overflow)
                    traits = place_twice(tables, rules, passes, progress, self.threads)
            except ReadFault as fault:
                raise _as_on_cpu(lanes, self.threads) or fault.error from None
            self._kept, self.handed = passes.finish(), passes.handed
        return replace(traits, warnings=source.warnings() + traits.warnings)

    def weigh(self, model: Model, spool: Spool, table: _align.ClassTable) -> Tally:
        kept, self._kept = self._kept, []  # held to the end, since other streams than theirs read them
        parts, numbers = iter(kept), iter(spool.numbers)
        with device.explained():
            device.free_memory()  # the place step's blocks belong to its own streams
            fields = fields_of(model, MODEL, text=self.reference["text"])
            fields["patches"] = device.upload_fields(fields["patches"])
            struct, totals = Struct(MODEL).set(**device.upload_fields(fields)), device.zeros(2, np.uint64)
            weighers = [Weigher(struct, totals, table, self.share) for _ in range(self.workers)]
            on_host = []

            def step(worker: int) -> bool:
                if (placed := next(parts, None)) is not None:
                    weighers[worker].weigh(placed)
                elif (number := next(numbers, None)) is None:
                    weighers[worker].merge()
                    return False
                elif len((batch := spooled(spool, number)).fragments) >= _FEWEST_TO_WEIGH:
                    weighers[worker].weigh(DevicePlaced.of(batch))
                else:  # too few to fill the card, and mostly those with many placements
                    on_host.append(table.weigh(model, batch))
                return True

            device.on_streams(step, self.workers)
            return Tally(*map(sum, zip(device.download(totals).tolist(), *on_host, strict=True)))


class _Passes:
    def __init__(
        self, card: GpuAligner, tables: SeedTables, source: DeviceSource, survey: Intake, overflow: WaitingReads
    ) -> None:
        self.source, self._card, self._tables, self._survey = source, card, tables, survey
        self._base_counts, room = device.zeros(COUNTER_COPIES * new_base_counts().size, np.uint64), Room(card.room)
        self._store, self._waiting = PlacedStore(survey, card.reference, room), WaitingStore(overflow, room)
        self._sizes: list[tuple[int, int]] = []  # of each batch, and of its part that waits
        self.handed: list[int] = []

    def first(self, rules: Rules, done: Done) -> None:
        self.source.feed(lambda batch: self._place(batch, rules, _FIRST_HANDED, done), self._card.workers)

    def keep(self, batch: ReadBatch, rows: NDArray[np.intp]) -> None:
        self._waiting.add(batch, rows)
        self._sizes.append((len(batch), len(rows)))

    def second(self, rules: Rules, done: Done) -> None:
        def step(_: int) -> bool:
            if (batch := self._waiting.next_batch()) is not None:
                self._place(batch, rules, share, done)
            return batch is not None

        # The fragments that waited are the hard ones, and get what is left of the host's share.
        total, waiting = map(sum, zip((0, 1), *self._sizes, strict=True))
        rounds = rules.quick_round + 1 + bool(rules.deep_percent)
        share = min(max(HANDED_SHARE * total - sum(self.handed), 0) / waiting / rounds, 1)
        device.free_memory()  # the first pass's blocks belong to its own streams
        device.on_streams(step, self._card.workers)

    def finish(self) -> list[DevicePlaced]:
        self._store.finish(self._base_counts)
        return self._store.kept

    def _place(self, batch: ReadBatch, rules: Rules, handed_share: float, done: Done) -> None:
        def on_host(rows: NDArray[np.intp]) -> None:
            bases = new_base_counts()
            placed, _ = place_batch(_align.Placer(self._tables, rules, False), rows_of(batch, rows), tier, bases)
            self._store.add_from_host(placed, bases)
            fragments[rows] = placed.fragments

        card, tier, mates = self._card, self._survey.lowest_tier, tuple(map(DeviceReads.of, batch.mates))
        placer = BatchPlacer(card.reference, card.sizes, rules, mates, card.share)
        fragments = self._store.add(batch, placer.place(tier, handed_share, self._base_counts), placer.fragments)
        heavy = np.flatnonzero(fragments["outcome"] == HANDED)
        self.handed.append(len(heavy))
        map_threads(on_host, np.split(heavy, range(0, len(heavy), _HANDED_AT_ONCE))[1:], card.threads)
        done(replace(batch, mates=mates), fragments)


def _as_on_cpu(lanes: Sequence[Lane], threads: int) -> GraylingError | None:
    """Which of several faults shows first depends on the size of batches, so files are read again in the CPU's."""
    if not all(path.is_file() for lane in lanes for path in lane.paths):
        return None
    try:
        with ReadSource(lanes, CpuAligner.batch_size, threads) as source:
            repeat_on_threads(lambda _: source.next_batch() is not None, threads)
    except GraylingError as error:
        return error
    return None
