"""All the lanes of a sample as one run of batches, read by the threads that ask for them."""

import threading
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from grayling._reads import MAX_READ_LENGTH
from grayling.errors import GraylingError
from grayling.reads.batch import ReadBatch, Reads, TextPool
from grayling.reads.file import ReadFile
from grayling.reads.lane import (
    Lane,
    check_lanes,
    pair_files,
    pair_interleaved,
    refuse_copies,
    refuse_unannounced_pairs,
)
from grayling.reads.stream import PIPE_READ_AHEAD, ByteStream
from grayling.reads.umi import UmiReader

# Inflating one gzip stream in parallel is nearly four times the work, which pays only above this many threads.
SERIAL_INFLATE_THREADS = 12


class ReadSource:
    """Each caller of `next_batch` does its own reading, and holds each mate's lock only while it reads that mate.

    So one thread inflates second mates while the next inflates first mates, and all checking is done outside the locks.
    A batch has `batch_size` fragments, except that the last of each lane may have fewer.
    """

    def __init__(self, lanes: Sequence[Lane], batch_size: int, threads: int) -> None:
        check_lanes(lanes)
        self.paired = lanes[0].paired
        self._lanes = list(lanes)
        self._umis = UmiReader(lanes[0].umi, lanes[0]) if lanes[0].umi else None
        self._batch_size = batch_size
        self._threads = threads
        paths = [path for lane in lanes for path in lane.paths]
        self._stored_bytes = sum(path.stat().st_size for path in paths) if all(p.is_file() for p in paths) else None
        self._streams: list[ByteStream] = []
        self._pools = TextPool(), TextPool()
        self._second_lock = threading.Lock()

        self._first_lock = threading.Lock()  # guards the next four
        self._lane_number = 0
        self._files: list[ReadFile] = []  # of that lane, once it is open
        self._turns = 0
        self._batches = 0

        self._settled = threading.Condition()  # guards the next two
        self._open_turns: set[int] = set()
        self._failures: dict[int, GraylingError] = {}
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lane_number, self._closed = len(self._lanes), True
        for stream in self._streams:
            stream.close()

    def progress(self) -> float | None:
        """The share of the stored bytes that has been read; None if any come from a pipe."""
        if not self._stored_bytes:
            return None
        return min(1.0, sum(stream.consumed for stream in self._streams) / self._stored_bytes)

    def warnings(self) -> list[str]:
        """Known after the last batch. Two files of mates need none, since each shows that the other is whole."""
        alone = {lane.paths[0] for lane in self._lanes if len(lane.paths) == 1}
        return [
            f"{stream.path.name} lacks the end-of-file block of BGZF. That is usual for a file from bcl2fastq, but "
            "would also hide that it was cut short. Compare its checksum with the sequencing center's."
            for stream in self._streams
            if stream.unended and stream.path in alone
        ]

    def next_batch(self) -> ReadBatch | None:
        """The next batch, never empty, or None after the last. It stays valid for as long as it is held."""
        while (batch := self._take_turn()) is not None and len(batch) == 0:
            pass
        return batch

    def _take_turn(self) -> ReadBatch | None:
        with ExitStack() as held:
            held.enter_context(self._first_lock)
            with self._settled:
                failed = bool(self._failures)
                turn = self._turns
                self._turns += 1
                self._open_turns.add(turn)
            try:
                if not failed:
                    return self._read(held) if self._lane_number < len(self._lanes) else None
            except GraylingError as error:
                with self._settled:
                    self._failures[turn] = error
            finally:
                with self._settled:
                    self._open_turns.remove(turn)
                    self._settled.notify_all()
        # A fault makes later batches fail too, perhaps sooner. Every thread reports the first in the file.
        with self._settled:
            self._settled.wait_for(lambda: all(other > turn for other in self._open_turns))
            raise self._failures[min(self._failures)]

    def _read(self, held: ExitStack) -> ReadBatch:
        """Called with the first lock in `held`, which is closed as soon as the next thread can go on."""
        lane = self._lanes[self._lane_number]
        files = self._files = self._files or self._open(lane)
        if self._umis and not files[0].taken:
            self._umis.judge(lane, files)
        wanted = self._fragments_at_once(lane, files) * (2 if lane.interleaved else 1)
        before, number = files[0].taken, self._batches
        mates: tuple[Reads, ...] = (files[0].take(wanted),)
        self._batches += len(mates[0]) > 0
        if last := len(mates[0]) < wanted:
            self._lane_number += 1
            self._files = []

        if len(files) == 2:
            with self._second_lock:
                held.close()
                mates += (files[1].take(wanted),)
        held.close()

        for file, reads in zip(files, mates, strict=True):
            file.check(reads, before)
        if len(files) == 2:
            mates = self._paired(files, mates[0], mates[1], before)
        elif lane.interleaved:
            mates = pair_interleaved(files[0], mates[0], before)
        umis = None
        if self._umis and len(mates[0]):
            mates, umis = self._umis.take(lane, mates, before, number)
        if last:
            for file in files:
                file.stream.close()
        return ReadBatch(number, mates, umis=umis)

    def _paired(self, files: Sequence[ReadFile], first: Reads, second: Reads, before: int) -> tuple[Reads, Reads]:
        return pair_files(files, first, second, before)

    def _fragments_at_once(self, lane: Lane, files: Sequence[ReadFile]) -> int:
        return self._batch_size

    def _inflaters(self, path: Path, lane: Lane) -> int:
        return self._threads // len(lane.paths) if self._threads > SERIAL_INFLATE_THREADS else 1

    def _file(self, stream: ByteStream, pool: TextPool) -> ReadFile:
        return ReadFile(stream, pool)

    def _open(self, lane: Lane) -> list[ReadFile]:
        # One mate's pipe must hold a whole batch of the longest reads while we wait for the other's.
        read_ahead = max(PIPE_READ_AHEAD, 3 * MAX_READ_LENGTH * self._batch_size)
        streams = [ByteStream(path, self._inflaters(path, lane), read_ahead) for path in lane.paths]
        self._streams += streams
        if self._closed:  # while they were being opened
            self.__exit__()
        files = [self._file(stream, pool) for stream, pool in zip(streams, self._pools, strict=False)]
        if len(files) == 2:
            with self._second_lock:  # the lane before may still be using the second mate's pool
                refuse_copies(*files)
        elif not lane.interleaved:
            refuse_unannounced_pairs(files[0])
        return files
