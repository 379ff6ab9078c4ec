"""What is gathered while fragments are placed: the spool, totals, and the subset to fit on.

The subset is every placed fragment whose hash has at least `lowest_tier` trailing zeros, at the lowest tier that
keeps it within its limit. So it depends on the set of reads alone, not on their order, threads or batches.
"""

import threading
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.data.index import SeedTables
from grayling.io.spool import Spool
from grayling.place.duplication import Duplication
from grayling.place.placed import OUTCOMES, QUALITIES, TIERS, Placed

SUBSET_LIMIT = 400_000
# Where fragments have many placements, fewer are kept: for time while enough are left to learn from, then for memory.
_TIMELY_PLACEMENTS, _ENOUGH_TO_HALVE = 3_000_000, 45_000
_MOST_PLACEMENTS = 16_000_000
STRAY, SHARED, UNIQUE, AMBIGUOUS = range(4)  # the kernels' `Presence`
ACROSS, ON_EXON, AGAINST = range(3)  # and `Contact`


def new_base_counts() -> NDArray[np.int64]:
    """Bases by tier, quality and base code."""
    return np.zeros((TIERS, QUALITIES, 4), np.int64)


class Intake(Protocol):
    """Where the place step leaves its batches: a survey, or what holds them back from one."""

    paired: bool
    lowest_tier: int

    def add(self, number: int, placed: Placed, base_counts: NDArray[np.int64]) -> None: ...


class Survey:
    def __init__(self, spool: Spool, tables: SeedTables) -> None:
        self.spool = spool
        self.paired = False
        self.lowest_tier = 0  # only rises; bases need counting from here up
        self._outcomes = np.zeros(len(OUTCOMES) + 1, np.int64)
        self.outcomes = self._outcomes[:-1]
        self.duplication = Duplication()
        # Fragments that lie in one orientation alone: by first transcript, and sense or antisense.
        self.transcripts = np.zeros((tables.transcript_count, 2), np.int64)
        # Fragments on the genome: by part and `Presence`, or by border and `Contact`; then by the first mate's strand.
        cells = (64 * len(tables.text) >> _align.CELL_BITS) + 1 if tables.border_count else 0
        self.parts = np.zeros((cells + tables.border_count, 4, 2), np.uint32)
        self.borders = np.zeros((tables.border_count, 3, 2), np.uint32)
        # Fragments that only splicing explains: by the exon left of each junction in a read, and sense or antisense.
        self.junctions = np.zeros((len(tables.exons), 2), np.uint32)
        # Fragments with a junction in a read: by first transcript, and by whether no isoform explains them.
        self.spliced = np.zeros((tables.transcript_count, 2), np.int64)
        self.tallies: list[NDArray[Any]] = [
            self._outcomes,
            self.transcripts,
            self.parts,
            self.borders,
            self.junctions,
            self.spliced,
        ]  # as in kernels/tally.h
        self._tables = tables
        self._tier_sizes = np.zeros((TIERS, 2), np.int64)  # fragments and placements
        self._base_counts = new_base_counts()
        self._kept: list[Placed] = []
        self._lock = threading.Lock()

    @property
    def lone_on_genome(self) -> int:
        return int(self._outcomes[-1])

    def add(self, number: int, placed: Placed, base_counts: NDArray[np.int64]) -> None:
        """Take batch `number`, from any thread."""
        self.spool.write(number, [_align.pack_placed(placed)])
        keys = _align.list_tallies(self._tables, placed, self.paired)
        with self._lock:
            for table, its_keys in zip(self.tallies, keys, strict=True):
                _align.count_keys(table, its_keys)
        self.add_to_subset(placed, base_counts)

    def add_to_subset(self, placed: Placed, base_counts: NDArray[np.int64]) -> None:
        """For a batch that is kept and tallied elsewhere. It needs only the placements from `lowest_tier` up."""
        self.duplication.add(placed)
        part = _thinned([placed], self.lowest_tier)
        with self._lock:
            self._base_counts += base_counts
            _align.count_tiers(part, self._tier_sizes)
            self._kept.append(part)
            while _is_too_large(*self._tier_sizes[self.lowest_tier :].sum(axis=0)):
                self.lowest_tier += 1
                self._kept = [self.subset()]

    def subset(self) -> Placed:
        return _thinned(self._kept, self.lowest_tier)

    def subset_bases(self) -> NDArray[np.int64]:
        """The subset's bases, by quality and base code."""
        counts: NDArray[np.int64] = self._base_counts[self.lowest_tier :].sum(axis=0)
        return counts


def spooled(spool: Spool, number: int) -> Placed:
    """A batch that a survey took."""
    return Placed.from_bytes(*_align.unpack_placed(*spool.read(number)))


def _is_too_large(fragments: int, placements: int) -> bool:
    return fragments > SUBSET_LIMIT or placements > (
        _TIMELY_PLACEMENTS if fragments > _ENOUGH_TO_HALVE else _MOST_PLACEMENTS
    )


def _thinned(parts: list[Placed], lowest_tier: int) -> Placed:
    return Placed.from_bytes(*_align.thin(parts, lowest_tier))
