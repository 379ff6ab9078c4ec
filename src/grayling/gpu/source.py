"""Reads for the device: inflated into pinned memory, with plain FASTQ records found and checked there.

At the first batch that holds anything else, a file goes over to the host's scanner, which reads or refuses it.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, Queue

import numpy as np
from numpy.typing import NDArray

from grayling._reads import MAX_READ_LENGTH, MAX_RECORD_BYTES
from grayling.errors import GraylingError
from grayling.gpu import device
from grayling.gpu.layouts import SCAN_CHUNK
from grayling.io.compressed import is_bgzf
from grayling.reads import FASTA_QUALITY, Lane, ReadBatch, Reads, ReadSource
from grayling.reads.batch import TEXT_PADDING, TEXT_START, TextPool
from grayling.reads.file import HEAD_BYTES, MIN_READ_BYTES, ReadFile
from grayling.reads.stream import ByteStream

RECORD_BYTES = 2560  # what a batch allows for each read: the greatest length, and a long name
READ_AHEAD = 4  # batches that are being read, or wait for a worker

_READERS = 2  # one inflates first mates while the other inflates second mates
_PATIENCE = 0.02  # seconds
# Inflating in parallel is about five times the work for plain gzip, and 1.4 times for BGZF, whose blocks are marked.
_FEWEST_INFLATERS, _FEWEST_BGZF_INFLATERS = 6, 2
_SPARE = 1.02  # a text that falls short of its records has to be copied and scanned again
_SHORTEST_RECORD = 4  # its line feeds
COLUMNS = 5
# CuPy rounds pinned memory up to a power of two. A batch's text stays just under one, however long its reads are.
PINNED_BYTES, _FILLED = 1 << 26, 0.9


@dataclass(frozen=True)
class DeviceReads(Reads):
    """Reads that are on the device as well."""

    device_text: device.Array
    device_records: device.Array

    @classmethod
    def of(cls, reads: Reads) -> "DeviceReads":
        if isinstance(reads, cls):
            return reads
        return cls(reads.text, reads.records, device.upload(reads.text), device.upload(reads.records))

    def deinterleave(self) -> tuple[Reads, Reads]:
        first, second = (
            DeviceReads(self.text, mate.records, self.device_text, device.upload(mate.records))
            for mate in super().deinterleave()
        )
        return first, second

    def without_first(self, counts: NDArray[np.uint32]) -> Reads:
        records = super().without_first(counts).records
        return DeviceReads(self.text, records, self.device_text, device.upload(records))


class ReadFault(Exception):
    def __init__(self, error: GraylingError) -> None:
        self.error = error


class _PinnedPool(TextPool):
    def take(self, size: int) -> NDArray[np.uint8]:
        text = device.pinned(size)
        text[:TEXT_START] = FASTA_QUALITY + 33
        return text


class _DeviceFile(ReadFile):
    _plain = True

    def take(self, wanted: int) -> Reads:
        _ = self.head
        if self._plain and (reads := self._take_plain(wanted)) is not None:
            return reads
        self._plain = False
        return super().take(wanted)

    def check(self, reads: Reads, before: int) -> None:
        if not isinstance(reads, DeviceReads):
            super().check(reads, before)

    def _take_plain(self, wanted: int) -> DeviceReads | None:
        """Whatever it has read but does not return is left in `_rest`."""
        size = int(self._bytes_for(wanted) * _SPARE)
        text, end = self._text_with_rest(max(size - len(self._rest), 0))
        if not self._ended and size > end - TEXT_START:
            text, end = self._extend(text, end, size - (end - TEXT_START))
        while True:
            reads, refused, position = _scanned(text, end, wanted)
            if (count := len(reads)) == wanted or self._ended or end > wanted * RECORD_BYTES + HEAD_BYTES:
                break
            text, end = self._extend(text, end, max(end // 4, MIN_READ_BYTES))

        whole = count == wanted or (self._ended and position == end)
        if refused or not whole:
            self._rest = text[TEXT_START:end].tobytes()
            return None
        self._rest = text[position:end].tobytes()
        self._record_bytes = (position - TEXT_START) / count
        self.taken += count
        return reads


def _scanned(text: NDArray[np.uint8], end: int, wanted: int) -> tuple[DeviceReads, int, int]:
    """Up to `wanted` records, how many of them are not plain, and where the last one ends. It waits once."""
    launch, device_text = device.kernels_of("scan").launch, device.send(text[: end + TEXT_PADDING])
    chunks, wanted = (end - TEXT_START) // SCAN_CHUNK + 1, min(wanted, (end - TEXT_START) // _SHORTEST_RECORD + 1)
    sizes, feeds = device.empty(chunks, np.int64), device.empty(4 * wanted, np.uint32)
    launch("count_feeds", chunks, device_text, TEXT_START, end, sizes)
    ends = device.prefix_sums(sizes)
    launch("list_feeds", chunks, device_text, TEXT_START, end, ends, feeds.size, feeds)
    records, scanned = device.empty(wanted * COLUMNS, np.uint32), device.zeros(3, np.uint64)
    limits = MAX_READ_LENGTH, MAX_RECORD_BYTES
    launch("find_records", wanted, device_text, TEXT_START, ends[-1:], feeds, *limits, records, scanned)
    found, totals = device.download_all([records, scanned])
    refused, position, count = totals.tolist()
    return (
        DeviceReads(text, found.reshape(-1, COLUMNS)[:count], device_text, records[: count * COLUMNS]),
        refused,
        position,
    )


class DeviceSource(ReadSource):
    """A batch is scanned on the stream of the thread that asks for it."""

    def _paired(self, files: Sequence[ReadFile], first: Reads, second: Reads, before: int) -> tuple[Reads, Reads]:
        """UMIs may come from the names, which then have to lose their mate suffixes on the host."""
        if (
            isinstance(first, DeviceReads)
            and isinstance(second, DeviceReads)
            and len(first) == len(second)
            and not self._umis
        ):
            mates = first.device_text, first.device_records, second.device_text, second.device_records
            doubts = device.zeros(1, np.uint64)
            device.kernels_of("scan").launch("compare_names", len(first), *mates, doubts)
            if not device.download(doubts)[0]:
                return first, second
        return super()._paired(files, first, second, before)

    def feed(self, consume: Callable[[ReadBatch], None], workers: int) -> None:
        """Reading is a stage of its own, which keeps batches ready while `workers` threads consume them."""
        ready: Queue[ReadBatch] = Queue()  # a SimpleQueue with several takers can outwait its timeout for good
        room = threading.Semaphore(READ_AHEAD)
        ended: list[int] = []

        def step(thread: int) -> bool:
            """No wait is long, so that an error on another thread ends this one."""
            if thread >= _READERS:
                is_last = len(ended) == _READERS
                try:
                    batch = ready.get(not is_last, _PATIENCE)
                except Empty:
                    return not is_last
                room.release()
                consume(batch)
            elif room.acquire(timeout=_PATIENCE):
                try:
                    read = self.next_batch()
                except GraylingError as error:
                    raise ReadFault(error) from error
                if read is None:
                    room.release()
                    ended.append(thread)
                    return False
                ready.put(read)
            return True

        device.on_streams(step, _READERS + workers)

    def _fragments_at_once(self, lane: Lane, files: Sequence[ReadFile]) -> int:
        records = min(file.records_in(int(_FILLED * PINNED_BYTES)) for file in files)
        return min(self._batch_size, records // (2 if lane.interleaved else 1))

    def _inflaters(self, path: Path, lane: Lane) -> int:
        threads = self._threads // len(lane.paths)  # they have little else to do
        return threads if threads >= (_FEWEST_BGZF_INFLATERS if is_bgzf(path) else _FEWEST_INFLATERS) else 1

    def _file(self, stream: ByteStream, pool: TextPool) -> ReadFile:
        return _DeviceFile(stream, _PinnedPool())
