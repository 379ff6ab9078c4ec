"""The place and weigh steps on the GPU. A few threads each take a batch from its file to its placements."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grayling import _align
from grayling.align.aligner import CpuAligner, Progress, Weighed
from grayling.align.held import HeldReads
from grayling.align.model import Model
from grayling.align.placed import HELD, Placed
from grayling.align.probe import Probe
from grayling.align.rules import Rules
from grayling.align.spool import Spool
from grayling.align.survey import Intake, new_base_counts, spooled
from grayling.align.traits import Traits, learn_traits
from grayling.errors import GraylingError
from grayling.gpu import device
from grayling.gpu.layouts import MODEL, PATCHES, REFERENCE, Struct, fields_of
from grayling.gpu.place import COUNTER_COPIES, BatchPlacer
from grayling.gpu.source import RECORD_BYTES, DeviceReads, DeviceSource
from grayling.gpu.weigh import Weigher
from grayling.index import SeedTables
from grayling.reads import Lane, ReadBatch, ReadSource
from grayling.threads import repeat_on_threads

WORKERS = 4  # two inflate a mate each, while one waits for kernels and one spools
LARGEST_BATCH = 1 << 18  # about the threads that the largest cards run at once

_LEAST_WORK_SPACE = 1 << 28
_USABLE = 0.6  # of the free memory; the rest is for the gaps between the blocks of CuPy's pool
_FRAGMENT_BYTES = 2 * (RECORD_BYTES + 1536)  # two reads of the greatest length, with their planes and line feeds
_LARGEST_SHARE = 1 << 31  # which keeps offsets within 32 bits


class GpuAligner:
    """Holds the index on the device. Half of a worker's memory is for its batch, and the rest is in four shares."""

    name = "gpu"

    def __init__(self, tables: SeedTables, threads: int) -> None:
        fields = fields_of(tables, REFERENCE)
        index_bytes = sum(value.nbytes for value in fields.values() if isinstance(value, np.ndarray))
        with device.explained():
            self._sizes = device.kernels_of("place").sizes("read", "search", "seed", "candidate")
            device.require_memory(index_bytes + _LEAST_WORK_SPACE, "This index")
            self._reference = device.upload_fields(fields)
            room = int(device.free_memory() * _USABLE) // WORKERS
        self.threads, self.workers = threads, WORKERS
        self.batch_size = min(room // 2 // _FRAGMENT_BYTES, LARGEST_BATCH)
        self.share = min(room // 8, _LARGEST_SHARE)

    def place(
        self, tables: SeedTables, lanes: Sequence[Lane], rules: Rules, survey: Intake, progress: Progress
    ) -> Traits:
        """`tables` must be those that the aligner was made for."""
        with device.explained():
            try:
                return self._place(tables, lanes, rules, survey, progress)
            except _ReadFault as fault:
                raise _as_on_cpu(lanes, self.threads) or fault.error from None

    def _place(
        self, tables: SeedTables, lanes: Sequence[Lane], rules: Rules, survey: Intake, progress: Progress
    ) -> Traits:
        no_bases = new_base_counts()
        base_counts = device.zeros(COUNTER_COPIES * no_bases.size, np.uint64)
        numbers, probe = itertools.count(), Probe()

        def run(batch: ReadBatch, chosen: Rules) -> BatchPlacer:
            mates = [DeviceReads.of(reads) for reads in batch.mates]
            placer = BatchPlacer(self._reference, self._sizes, chosen, mates, self.share)
            for placed in placer.place(batch.umis):
                survey.add(next(numbers), placed, no_bases)
            placer.count_bases(survey.lowest_tier, base_counts)
            return placer

        def first_pass(_: int) -> bool:
            try:
                batch = source.next_batch()
            except GraylingError as error:
                raise _ReadFault(error) from error
            if batch is None:
                return False
            fragments = run(batch, rules.for_first_pass()).fragments()
            probe.add(batch, fragments["hash"])
            held.add(batch, np.flatnonzero(fragments["outcome"] == HELD))
            progress(len(batch), source.progress())
            return True

        def second_pass(_: int) -> bool:
            if (batch := held.next_batch()) is None:
                return False
            run(batch, traits.rules)
            return True

        with HeldReads() as held:
            with DeviceSource(lanes, self.batch_size, self.threads) as source:
                survey.paired = source.paired
                device.on_streams(first_pass, self.workers)
            traits = learn_traits(tables, probe.mates(), rules)
            device.free_memory()  # the first pass's blocks belong to its own streams
            device.on_streams(second_pass, self.workers)
        bases = device.download(base_counts).view(np.int64).reshape(-1, *no_bases.shape).sum(axis=0)
        survey.add(next(numbers), Placed.joined([]), bases)
        return replace(traits, warnings=source.warnings() + traits.warnings)

    def weigh(self, model: Model, spool: Spool, table: _align.ClassTable) -> Weighed:
        numbers = iter(spool.numbers)
        with device.explained():
            device.free_memory()  # the place step's blocks belong to its own streams
            fields = fields_of(model, MODEL) | {"text": self._reference["text"]}
            fields["patches"] = device.upload_fields(fields_of(model.patches, PATCHES))
            struct, totals = Struct(MODEL).set(**device.upload_fields(fields)), device.zeros(3, np.uint64)
            weighers = [Weigher(struct, totals, table, self.share) for _ in range(self.workers)]

            def step(worker: int) -> bool:
                if (number := next(numbers, None)) is None:
                    weighers[worker].merge()
                    return False
                weighers[worker].weigh(spooled(spool, number))
                return True

            device.on_streams(step, self.workers)
            return Weighed(*device.download(totals).tolist())


class _ReadFault(Exception):
    def __init__(self, error: GraylingError) -> None:
        self.error = error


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
