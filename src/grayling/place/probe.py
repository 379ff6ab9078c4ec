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


class Probe:
    def __init__(self) -> None:
        self._bound = 2**32 - 1  # only falls; no fragment with a higher hash is in the probe
        self._hashes: list[NDArray[np.uint32]] = []
        self._parts: list[list[Reads]] = []
        self._size = 0
        self._lock = threading.Lock()

    def add(self, batch: ReadBatch, hashes: NDArray[np.uint32]) -> None:
        """From any thread."""
        rows = np.flatnonzero(hashes <= self._bound)
        if not len(rows):
            return
        if len(rows) > 2 * PROBE_SIZE:  # as in a first batch, of which most need no copy
            ordered = np.sort(hashes[rows])
            rows = rows[hashes[rows] <= ordered[np.append(True, ordered[1:] != ordered[:-1])][:PROBE_SIZE][-1]]
        part = [copied(reads, rows) for reads in batch.mates]
        with self._lock:
            self._hashes.append(hashes[rows])
            self._parts.append(part)
            self._size += len(rows)
            if self._size > 2 * PROBE_SIZE:
                self._prune()

    def mates(self) -> list[Reads]:
        """In the order of their hashes; none at all if there were no reads."""
        if not self._parts:
            return []
        self._prune()
        return self._parts[0]

    def _prune(self) -> None:
        mates, hashes = [joined(parts) for parts in zip(*self._parts, strict=True)], np.concatenate(self._hashes)
        order = np.argsort(hashes)
        # Fragments with one hash may differ in their qualities, and a digest of both picks the one that stays.
        same = hashes[order[1:]] == hashes[order[:-1]]
        tied = np.append(same, False) | np.append(False, same)
        rows = order[tied]
        digests = np.zeros(len(rows), np.uint64)
        for reads in mates:
            _align.digest_reads(Reads(reads.text, reads.records[rows]), digests)
        order[tied] = rows[np.lexsort((digests, hashes[rows]))]
        kept = order[np.append(True, ~same)][:PROBE_SIZE]
        self._parts, self._hashes, self._size = [[copied(reads, kept) for reads in mates]], [hashes[kept]], len(kept)
        if len(kept) == PROBE_SIZE:
            self._bound = int(hashes[kept[-1]])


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


def try_rules(tables: SeedTables, mates: Sequence[Reads], rules: Rules) -> Tried:
    """Where `rules` have a margin, the first placement stands in for the best."""
    *parts, alignments = _align.Placer(tables, rules, True).place(mates, TIERS, new_base_counts())
    placed = Placed.from_bytes(*parts)
    rows = np.flatnonzero(placed.fragments["placement_count"])
    firsts = placed.fragments["first_placement"][rows]
    best, bases = placed.placements[firsts], placed.fragments["bases"][rows].astype(np.int64)
    counts = best["edit_count"].astype(np.int64)
    owners = np.repeat(np.arange(len(rows)), counts)
    places = np.arange(len(owners)) + (best["first_edit"] - np.cumsum(counts) + counts)[owners]
    kinds, values = np.divmod(placed.edits["code"][places].astype(np.int64), EDIT_VALUES)
    clipped = np.bincount(owners, values * (kinds == CLIP), len(rows)).astype(np.int64)
    return Tried(
        rows=rows,
        placements=best,
        alignments=alignments.view(MATE_ALIGNMENT).reshape(-1, len(mates))[firsts],
        bases=bases,
        aligned=bases - clipped,
        mismatch_owners=owners[kinds == MISMATCH],
        mismatch_qualities=values[kinds == MISMATCH] >> 4,
    )
