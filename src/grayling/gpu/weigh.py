"""The weigh step: rows are gathered on the device over many batches, and only their classes go to the host."""

import numpy as np

from grayling import _align
from grayling.gpu import device
from grayling.gpu.device import Array
from grayling.gpu.layouts import ROW_BYTES
from grayling.gpu.place import DevicePlaced
from grayling.kernels.structs import Struct
from grayling.place.placed import PLACEMENT

_MERGE_BYTES = 128  # for each row: itself and its key twice, the sort's space, and three sizes with their sums


class Weigher:
    """One thread's rows. It merges them whenever that takes about `room` bytes."""

    def __init__(self, model: Struct, totals: Array, table: _align.ClassTable, room: int) -> None:
        self._launch = device.kernels_of("weigh").launch
        self._model, self._totals, self._table, self._room = model, totals, table, room
        self._held: list[tuple[Array, Array, Array]] = []  # rows, keys, and the entries that the rows point at
        self._bytes = 0

    def weigh(self, placed: DevicePlaced) -> None:
        count = len(placed)
        if not count:
            return
        sizes = device.empty(count, np.int64)
        self._launch("measure_rows", count, placed.fragments, sizes)
        most_entries = placed.placements.size // PLACEMENT.itemsize + count
        scratch, entries = device.empty(most_entries, np.uint64), device.empty(most_entries, np.uint32)
        rows, keys = device.empty(count * ROW_BYTES), device.empty(count, np.uint64)
        given = self._model, placed.struct(), device.prefix_sums(sizes)
        self._launch("weigh_rows", count, *given, scratch, entries, rows, keys, self._totals)
        self._held.append((rows, keys, entries))
        self._bytes += 2 * entries.nbytes + count * _MERGE_BYTES
        if self._bytes >= self._room:
            self.merge()

    def merge(self) -> None:
        held, self._held, self._bytes = self._held, [], 0
        if not held:
            return
        rows = device.joined([rows for rows, _, _ in held])
        order = device.sorted_order(device.joined([keys for _, keys, _ in held]))
        sizes = device.empty(3 * order.size, np.int64)
        self._launch("measure_classes", order.size, rows, order, sizes)
        ends = device.prefix_sums(sizes)
        classes, entry_count, fragments = device.run_totals(ends, 3)
        offsets, firsts = device.empty(classes, np.int64), device.empty(classes, np.int64)
        entries = device.empty(entry_count, np.uint32)
        self._launch("gather_classes", order.size, rows, order, ends, offsets, entries, firsts)
        counts = np.diff(device.download(firsts), append=fragments).view(np.uint64)
        self._table.add(np.append(device.download(offsets), entry_count), device.download(entries), counts)
