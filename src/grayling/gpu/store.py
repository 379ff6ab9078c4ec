"""What stays on the card from one pass or step to the next. Once its room is full, the rest goes to the spools."""

import threading
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.data.index import SEED_TABLES
from grayling.gpu import device
from grayling.gpu.device import Array
from grayling.gpu.layouts import TABLES
from grayling.gpu.place import DevicePlaced, Part
from grayling.gpu.source import COLUMNS, DeviceReads
from grayling.kernels.structs import Struct
from grayling.place.placed import FRAGMENT, OUTCOMES, Placed
from grayling.place.survey import Intake, Survey, new_base_counts
from grayling.place.waiting_reads import WaitingReads
from grayling.reads import ReadBatch
from grayling.reads.batch import LENGTH, TEXT_PADDING


class Room:
    def __init__(self, size: int) -> None:
        self._left, self._lock = size, threading.Lock()

    def take(self, size: int) -> bool:
        with self._lock:
            fits = size <= self._left
            self._left -= size * fits
            return fits


class PlacedStore:
    """Takes placements from any thread. UMIs are compared on the host, so with those none stay on the card."""

    def __init__(self, intake: Intake, reference: dict[str, Any], room: Room) -> None:
        self.kept: list[DevicePlaced] = []
        self._intake, self._room, self._numbers = intake, room, count()
        self._reference, self._no_bases = Struct(SEED_TABLES).set(**reference), new_base_counts()
        tables = intake.tallies if isinstance(intake, Survey) else []
        fits = room.take(sum(4 * table.size for table in tables))
        self._tallies = [device.zeros(table.size, np.uint32) for table in tables if fits]

    def add(self, batch: ReadBatch, parts: list[Part], fragments: Array) -> NDArray[Any]:
        """Returns `fragments`, which come to the host in the same wait."""
        survey, size = self._intake, sum(array.nbytes for part in parts for array in part.placed.arrays())
        if isinstance(survey, Survey) and self._tallies and self._room.take(size):
            tables = Struct(TABLES).set(counts=self._tallies)
            launch = device.kernels_of("place").launch
            for placed in (part.placed for part in parts):
                launch("tally_fragments", len(placed), self._reference, placed.struct(), int(survey.paired), tables)
                self.kept.append(placed)
            whole, *arrays = device.download_all(
                [fragments, *(each for part in parts for each in part.subset.arrays())]
            )
            for at in range(0, len(arrays), 3):
                survey.add_to_subset(Placed.from_bytes(*arrays[at : at + 3]), self._no_bases)
        else:
            wanted = [each for part in parts for each in (*part.placed.arrays(), part.rows)]
            whole, *arrays = device.download_all([fragments, *wanted])
            for at in range(0, len(arrays), 4):
                copy = Placed.from_bytes(*arrays[at : at + 3])
                self.add_from_host(replace(copy, umis=batch.umis and batch.umis.only(arrays[at + 3])), self._no_bases)
        return whole.view(FRAGMENT)

    def add_from_host(self, placed: Placed, base_counts: NDArray[np.int64]) -> None:
        finished = placed.only(np.flatnonzero(placed.fragments["outcome"] < len(OUTCOMES)))
        self._intake.add(next(self._numbers), finished, base_counts)

    def finish(self, base_counts: Array) -> None:
        """Gives the survey what was counted on the card."""
        bases = device.download(base_counts).view(np.int64).reshape(-1, *self._no_bases.shape).sum(axis=0)
        self.add_from_host(Placed.joined([]), bases)
        if isinstance(self._intake, Survey):
            for table, counts in zip(self._intake.tallies, self._tallies, strict=False):
                table += device.download(counts).reshape(table.shape)
        self._tallies = []


class WaitingStore:
    """The reads that wait for the second pass. Any thread may add or take."""

    def __init__(self, overflow: WaitingReads, room: Room) -> None:
        self._overflow, self._room = overflow, room
        self._kept: list[tuple[int, list[Array]]] = []  # a batch's number, and the text and records of each mate

    def add(self, batch: ReadBatch, rows: NDArray[np.intp]) -> None:
        mates = list(map(DeviceReads.of, batch.mates))
        longest = max(int(reads.records[rows, LENGTH].max(initial=0)) for reads in mates)
        size = len(rows) * 2 * longest + TEXT_PADDING
        if not len(rows) or batch.umis or not self._room.take(len(mates) * (size + 4 * COLUMNS * len(rows))):
            return self._overflow.add(batch, rows)
        narrow = device.pinned(len(rows), np.uint32)
        narrow[:] = rows
        chosen = device.send(narrow)
        arrays: list[Array] = []
        for reads in mates:
            arrays += device.zeros(size, np.uint8), device.empty(len(rows) * COLUMNS, np.uint32)
            given = chosen, reads.device_text, reads.device_records, 2 * longest
            device.kernels_of("scan").launch("copy_reads", len(rows), *given, *arrays[-2:])
        device.synchronize()
        self._kept.append((batch.number, arrays))

    def next_batch(self) -> ReadBatch | None:
        """The host gets a copy too, for the fragments that are handed to it."""
        try:
            number, arrays = self._kept.pop()
        except IndexError:
            return self._overflow.next_batch()
        copies = device.download_all(arrays)
        mates = (
            DeviceReads(copies[at], copies[at + 1].reshape(-1, COLUMNS), *arrays[at : at + 2])
            for at in range(0, len(arrays), 2)
        )
        return ReadBatch(number, tuple(mates))
