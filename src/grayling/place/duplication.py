"""The share of placed fragments that have the very bases of another, from a sketch of their hashes."""

import threading

import numpy as np

from grayling.place.placed import Placed

SKETCH_SIZE = 1 << 17  # which gives a standard error of 0.3%
_HASHES = 1 << 32


class Duplication:
    """Keeps the lowest distinct hashes, which depend on the set of reads alone. Any thread may add."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._fragments = self._unsorted = 0
        self._highest = _HASHES - 1  # that can still be among them
        self._parts = [np.zeros(0, np.uint32)]

    def add(self, placed: Placed) -> None:
        is_placed = placed.fragments["placement_count"] > 0
        hashes = placed.fragments["hash"]
        low = hashes[is_placed & (hashes <= self._highest)]
        with self._lock:
            self._fragments += int(np.count_nonzero(is_placed))
            self._parts.append(low)
            self._unsorted += len(low)
            if self._unsorted > SKETCH_SIZE:
                self._settle()

    def share(self) -> float:
        self._settle()
        distinct = len(self._parts[0]) * _HASHES / (self._highest + 1)
        # Reads are hashed to 32 bits, and their fragment again. Each time, some that differ get one hash.
        distinct *= 1 + distinct / _HASHES
        return max(1 - distinct / self._fragments, 0.0) if self._fragments else 0.0

    def _settle(self) -> None:
        hashes = np.sort(np.concatenate(self._parts))
        lowest = np.concatenate([hashes[:1], hashes[1:][hashes[1:] != hashes[:-1]]])[:SKETCH_SIZE]
        self._parts, self._unsorted = [lowest], 0
        if len(lowest) == SKETCH_SIZE:
            self._highest = int(lowest[-1])
