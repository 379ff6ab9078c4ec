"""The place and weigh steps on the GPU, with the host's threads for the few fragments that would hold it up."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.data.index import SeedTables
from grayling.errors import GraylingError
from grayling.gpu import device
from grayling.gpu.layouts import MODEL, PATCHES, REFERENCE, Struct, fields_of
from grayling.gpu.place import COUNTER_COPIES, BatchPlacer, DevicePlaced
from grayling.gpu.source import READ_AHEAD, RECORD_BYTES, DeviceReads, DeviceSource, ReadFault
from grayling.gpu.store import HeldStore, PlacedStore, Room
from grayling.gpu.weigh import Weigher
from grayling.io.spool import Spool
from grayling.model.tables import Model
from grayling.place.aligner import CpuAligner, Progress, Weighed
from grayling.place.placed import HANDED, HELD, Placed
from grayling.place.probe import Probe
from grayling.place.rules import Rules
from grayling.place.survey import Intake, new_base_counts, spooled
from grayling.place.traits import Traits, learn_traits
from grayling.place.unplaced_origins import LostReads
from grayling.place.waiting_reads import HeldReads, rows_of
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
        fields = fields_of(tables, REFERENCE)
        index_bytes = sum(value.nbytes for value in fields.values() if isinstance(value, np.ndarray))
        with device.explained():
            self._sizes = device.kernels_of("place").sizes("read", "search", "seed", "candidate")
            device.require_memory(index_bytes + _LEAST_WORK_SPACE, "This index")
            self._reference = device.upload_fields(fields)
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
        with device.explained():
            try:
                return self._place(tables, lanes, rules, survey, progress)
            except ReadFault as fault:
                raise _as_on_cpu(lanes, self.threads) or fault.error from None

    def _place(
        self, tables: SeedTables, lanes: Sequence[Lane], rules: Rules, survey: Intake, progress: Progress
    ) -> Traits:
        base_counts = device.zeros(COUNTER_COPIES * new_base_counts().size, np.uint64)
        probe, room, self.handed = Probe(), Room(self.room), []
        store = PlacedStore(survey, self._reference, room)
        sizes: list[tuple[int, int]] = []  # of each batch, and of its held part

        def run(batch: ReadBatch, mates: list[DeviceReads], chosen: Rules, handed: float) -> tuple[NDArray[Any], int]:
            """Returns each FRAGMENT, and the longest read."""

            def on_host(rows: NDArray[np.intp]) -> None:
                some, bases = rows_of(batch, rows), new_base_counts()
                *arrays, _ = _align.Placer(tables, chosen, False).place(some.mates, survey.lowest_tier, bases)
                placed = replace(Placed.from_bytes(*arrays), umis=some.umis)
                store.add_from_host(placed, bases)
                fragments["outcome"][rows] = placed.fragments["outcome"]

            placer = BatchPlacer(self._reference, self._sizes, chosen, mates, self.share)
            fragments = store.add(batch, placer.place(survey.lowest_tier, handed, base_counts), placer.fragments)
            heavy = np.flatnonzero(fragments["outcome"] == HANDED)
            self.handed.append(len(heavy))
            map_threads(on_host, np.split(heavy, range(0, len(heavy), _HANDED_AT_ONCE))[1:], self.threads)
            lost.add(batch, fragments["outcome"])
            return fragments, placer.longest

        def first_pass(batch: ReadBatch) -> None:
            mates = list(map(DeviceReads.of, batch.mates))
            fragments, longest = run(batch, mates, rules.for_first_pass(), _FIRST_HANDED)
            probe.add(batch, fragments["hash"])
            held.add(batch, mates, rows := np.flatnonzero(fragments["outcome"] == HELD), longest)
            sizes.append((len(batch), len(rows)))
            progress(len(batch), source.progress())

        def second_pass(_: int) -> bool:
            if (batch := held.next_batch()) is not None:
                run(batch, list(map(DeviceReads.of, batch.mates)), traits.rules, late_share)
            return batch is not None

        with HeldReads() as overflow, LostReads() as lost:
            held = HeldStore(overflow, room)
            with DeviceSource(lanes, self.batch_size, self.threads) as source:
                survey.paired = source.paired
                source.feed(first_pass, self.workers)
            traits = learn_traits(tables, probe.mates(), rules)
            # The held fragments are the hard ones, and get what is left of the host's share.
            total, waiting = map(sum, zip((0, 1), *sizes, strict=True))
            rounds = traits.rules.quick_round + 1 + bool(traits.rules.deep_percent)
            late_share = min(max(HANDED_SHARE * total - sum(self.handed), 0) / waiting / rounds, 1)
            device.free_memory()  # the first pass's blocks belong to its own streams
            device.on_streams(second_pass, self.workers)
            traits = replace(traits, lost=lost.summary())
        store.finish(base_counts)
        self._kept = store.kept
        return replace(traits, warnings=source.warnings() + traits.warnings)

    def weigh(self, model: Model, spool: Spool, table: _align.ClassTable) -> Weighed:
        kept, self._kept = self._kept, []  # held to the end, since other streams than theirs read them
        parts, numbers = iter(kept), iter(spool.numbers)
        with device.explained():
            device.free_memory()  # the place step's blocks belong to its own streams
            fields = fields_of(model, MODEL) | {"text": self._reference["text"]}
            fields["patches"] = device.upload_fields(fields_of(model.patches, PATCHES))
            struct, totals = Struct(MODEL).set(**device.upload_fields(fields)), device.zeros(3, np.uint64)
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
            return Weighed(*map(sum, zip(device.download(totals).tolist(), *on_host, strict=True)))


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
