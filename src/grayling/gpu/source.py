"""Reads for the device: inflated into pinned memory, with plain FASTQ records found and checked there.

At the first batch that holds anything else, a file goes over to the host's scanner, which reads or refuses it.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grayling._reads import MAX_READ_LENGTH, MAX_RECORD_BYTES
from grayling.gpu import device
from grayling.reads import FASTA_QUALITY, Lane, Reads, ReadSource
from grayling.reads.batch import TEXT_PADDING, TEXT_START, TextPool
from grayling.reads.file import HEAD_BYTES, MIN_READ_BYTES, ReadFile
from grayling.reads.lane import refuse_copies, refuse_unannounced_pairs
from grayling.reads.stream import PIPE_READ_AHEAD, ByteStream

RECORD_BYTES = 2560  # what a batch allows for each read: the greatest length, and a long name

# Inflating in parallel is about five times the work for plain gzip, and 1.4 times for BGZF, whose blocks are marked.
_FEWEST_INFLATERS, _FEWEST_BGZF_INFLATERS = 6, 2
_SPARE = 1.02  # a text that falls short of its records has to be copied and scanned again
_COLUMNS = 5


@dataclass(frozen=True)
class DeviceReads(Reads):
    """Reads that are on the device as well. The host still compares the mates' names."""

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
            device_text = device.upload(text[: end + TEXT_PADDING])
            feeds = device.positions_of(device_text[TEXT_START:end], ord("\n"))
            count = min(feeds.size // 4, wanted)
            if count == wanted or self._ended or end > wanted * RECORD_BYTES + HEAD_BYTES:
                break
            text, end = self._extend(text, end, max(end // 4, MIN_READ_BYTES))

        records, scanned = device.empty(count * _COLUMNS, np.uint32), device.zeros(2, np.uint64)
        limits = MAX_READ_LENGTH, MAX_RECORD_BYTES
        device.kernels_of("scan").launch(
            "find_records", count, device_text, TEXT_START, feeds, *limits, records, scanned
        )
        refused, position = device.download(scanned).tolist()
        whole = count == wanted or (self._ended and position == end)
        if refused or not whole:
            self._rest = text[TEXT_START:end].tobytes()
            return None
        self._rest = text[position:end].tobytes()
        self._record_bytes = (position - TEXT_START) / count
        self.taken += count
        return DeviceReads(text, device.download(records).reshape(-1, _COLUMNS), device_text, records)


class DeviceSource(ReadSource):
    """A batch is scanned on the stream of the thread that asks for it."""

    def _open(self, lane: Lane) -> list[ReadFile]:
        threads = self._threads // len(lane.paths)  # they have little else to do
        read_ahead = max(PIPE_READ_AHEAD, 3 * MAX_READ_LENGTH * self._batch_size)
        streams = [ByteStream(path, _inflaters(path, threads), read_ahead) for path in lane.paths]
        self._streams += streams
        files: list[ReadFile] = [_DeviceFile(stream, _PinnedPool()) for stream in streams]
        if len(files) == 2:
            refuse_copies(*files)
        elif not lane.interleaved:
            refuse_unannounced_pairs(files[0])
        return files


def _inflaters(path: Path, threads: int) -> int:
    start = b""
    if path.is_file():
        with suppress(OSError), path.open("rb") as file:  # the stream reports a file that cannot be read
            start = file.read(14)
    is_bgzf = start.startswith(b"\x1f\x8b\x08\x04") and start.endswith(b"BC")
    return threads if threads >= (_FEWEST_BGZF_INFLATERS if is_bgzf else _FEWEST_INFLATERS) else 1
