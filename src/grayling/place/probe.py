"""A few of the library's fragments, and how they align under trial rules.

The probe is the distinct fragments with the lowest hashes, so it depends on the set of reads alone, and copies of one
abundant sequence do not fill it.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.data.index import SeedTables
from grayling.place.placed import CLIP, EDIT_VALUES, LONE, MATE_ALIGNMENT, MISMATCH, TIERS, Placed
from grayling.place.rules import PROBE_SIZE, Rules
from grayling.place.survey import new_base_counts
from grayling.place.waiting_reads import copied, joined
from grayling.reads import ReadBatch, Reads
from grayling.threads import map_threads


class Probe:
    size = PROBE_SIZE

    def __init__(self) -> None:
        self._bound = 2**32 - 1  # only falls; no fragment with a higher hash is in the probe
        self._keys: list[NDArray[np.uint64]] = []  # with the hash in their upper half
        self._parts: list[list[Reads]] = []
        self._held = 0
        self._lock = threading.Lock()

    def add(self, batch: ReadBatch, fragments: NDArray[Any]) -> None:
        """From any thread."""
        hashes = fragments["hash"]
        rows = np.flatnonzero(hashes <= self._bound)
        if len(rows) > 2 * self.size:  # as in a first batch, of which most need no copy
            ordered = np.sort(hashes[rows])
            rows = rows[hashes[rows] <= ordered[np.append(True, ordered[1:] != ordered[:-1])][: self.size][-1]]
        self._take(batch, rows, hashes[rows].astype(np.uint64) << np.uint64(32))

    def _take(self, batch: ReadBatch, rows: NDArray[np.intp], keys: NDArray[np.uint64]) -> None:
        if not len(rows):
            return
        part = [copied(reads, rows) for reads in batch.mates]
        with self._lock:
            self._keys.append(keys)
            self._parts.append(part)
            self._held += len(rows)
            if self._held > 2 * self.size:
                self._prune()

    def _wanted(self, keys: NDArray[np.uint64]) -> NDArray[np.intp]:
        """Among distinct keys in ascending order."""
        return np.arange(len(keys))

    def mates(self) -> list[Reads]:
        """In the order of their hashes; none at all if there were no reads."""
        if not self._parts:
            return []
        self._prune()
        return self._parts[0]

    def _prune(self) -> None:
        mates, keys = [joined(parts) for parts in zip(*self._parts, strict=True)], np.concatenate(self._keys)
        order = np.argsort(keys)
        # Fragments with one hash may differ in their qualities, and a digest of both picks the one that stays.
        same = keys[order[1:]] == keys[order[:-1]]
        tied = np.append(same, False) | np.append(False, same)
        rows = order[tied]
        digests = np.zeros(len(rows), np.uint64)
        for reads in mates:
            _align.digest_reads(Reads(reads.text, reads.records[rows]), digests)
        order[tied] = rows[np.lexsort((digests, keys[rows]))]
        distinct = order[np.append(True, ~same)]
        kept = distinct[self._wanted(keys[distinct])][: self.size]
        self._parts, self._keys, self._held = [[copied(reads, kept) for reads in mates]], [keys[kept]], len(kept)
        if len(kept) == self.size:
            self._bound = int(keys[kept[-1]]) >> 32


@dataclass(frozen=True)
class Tried:
    """The best placement of each fragment that has one."""

    rows: NDArray[np.intp]  # of those fragments
    placements: NDArray[Any]  # PLACEMENT
    alignments: NDArray[Any]  # MATE_ALIGNMENT, by fragment and mate
    bases: NDArray[np.int64]  # of the reads, inside the fragment
    aligned: NDArray[np.int64]  # those of them that are not clipped
    mismatch_owners: NDArray[np.intp]  # for each mismatch, its fragment's place in `rows`
    mismatch_qualities: NDArray[np.int64]

    @property
    def lone(self) -> NDArray[np.bool_]:
        return np.asarray(self.placements["flags"] & LONE != 0)


def align_all(
    tables: SeedTables, mates: Sequence[Reads], rules: Rules, threads: int = 1
) -> tuple[Placed, NDArray[Any]]:
    """With the MATE_ALIGNMENT array, by placement and mate."""

    def align(first: int) -> tuple[NDArray[np.uint8], ...]:
        some = [Reads(reads.text, reads.records[first : first + PROBE_SIZE]) for reads in mates]
        return _align.Placer(tables, rules, True).place(some, TIERS, new_base_counts())

    parts = map_threads(align, range(0, max(len(mates[0]), 1), PROBE_SIZE), threads)
    alignments = np.concatenate([part[3] for part in parts]).view(MATE_ALIGNMENT)
    return Placed.joined([Placed.from_bytes(*part[:3]) for part in parts]), alignments.reshape(-1, len(mates))


def edits_of(placements: NDArray[Any], edits: NDArray[Any]) -> tuple[NDArray[np.int64], ...]:
    """For each edit of these placements: the row of its placement, its kind, its value and its place."""
    counts = placements["edit_count"].astype(np.int64)
    owners = np.repeat(np.arange(len(placements)), counts)
    own = edits[np.arange(len(owners)) + (placements["first_edit"] - np.cumsum(counts) + counts)[owners]]
    return owners, *np.divmod(own["code"].astype(np.int64), EDIT_VALUES), own["place"].astype(np.int64)


def try_rules(tables: SeedTables, mates: Sequence[Reads], rules: Rules) -> Tried:
    """Where `rules` have a margin, the first placement stands in for the best."""
    placed, alignments = align_all(tables, mates, rules)
    rows = np.flatnonzero(placed.fragments["placement_count"])
    firsts = placed.fragments["first_placement"][rows]
    best, bases = placed.placements[firsts], placed.fragments["bases"][rows].astype(np.int64)
    owners, kinds, values, _ = edits_of(best, placed.edits)
    clipped = np.bincount(owners, values * (kinds == CLIP), len(rows)).astype(np.int64)
    return Tried(
        rows=rows,
        placements=best,
        alignments=alignments[firsts],
        bases=bases,
        aligned=bases - clipped,
        mismatch_owners=owners[kinds == MISMATCH],
        mismatch_qualities=values[kinds == MISMATCH] >> 4,
    )
