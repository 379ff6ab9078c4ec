"""Holds placed fragments back from the survey until all are seen, and then hands it one of each molecule."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from grayling import _align, _umi
from grayling.data.index import Index, SeedTables
from grayling.io.spool import Spool
from grayling.options import MAX_UMI_BASES
from grayling.place.placed import OUTCOMES, TIERS, Placed
from grayling.place.survey import Survey, new_base_counts
from grayling.place.umi import buckets
from grayling.place.umi.buckets import BUCKETS, Buckets, Rows
from grayling.place.umi.diagnose import Chances, saturation_warning, source_warning
from grayling.threads import map_threads

MOLECULE = np.dtype([("fragment", "u8"), ("target", "u4"), ("hidden", "u4")])
_ROW_BITS = 32  # a fragment's number is its batch's, above its row
_LETTERS = _umi.UNKNOWN + 1


@dataclass(frozen=True)
class Molecules:
    count: int = 0
    copies: int = 0  # the placed fragments that were dropped
    warnings: list[str] = field(default_factory=list)

    @property
    def duplication(self) -> float:
        return self.copies / max(self.count + self.copies, 1)


@contextmanager
def filtering_copies(index: Index) -> Iterator["CopyFilter"]:
    with Spool() as batches, Spool() as sightings, Spool() as kept:
        yield CopyFilter(index, batches, Buckets(sightings, _umi.SIGHTING_WORDS), Buckets(kept, 1))


class CopyFilter:
    """Stands in for the survey during the place step."""

    def __init__(self, index: Index, batches: Spool, sightings: Buckets, kept: Buckets) -> None:
        self.paired = False
        self.lowest_tier = 0  # the survey's is not known until the copies are gone
        self._index, self._starts = index, _starts(index.tables)
        self._batches, self._sightings, self._kept = batches, sightings, kept
        self._lock = threading.Lock()  # guards all that follows
        self._length = self._placed = self._compared = self._templated = 0
        self._letters = np.zeros(MAX_UMI_BASES * _LETTERS, np.int64)
        self._base_counts = new_base_counts()
        self._tier_bases = np.zeros(TIERS, np.int64)

    def add(self, number: int, placed: Placed, base_counts: NDArray[np.int64]) -> None:
        """Take batch `number`, from any thread."""
        with self._lock:
            self._base_counts += base_counts
        if not len(placed.fragments):
            return
        assert placed.umis is not None
        self._batches.write(number, [placed.fragments, placed.placements, placed.edits])
        found, compared, templated = _umi.sight(self._index.tables.text, self._starts, placed, placed.umis, number)
        sightings = _as_sightings(found)
        self._sightings.add(sightings, sightings[:, 0] % BUCKETS)
        codes = placed.umis.codes[placed.fragments["placement_count"] > 0]
        letters = np.bincount((codes + _LETTERS * np.arange(codes.shape[1])).ravel(), minlength=len(self._letters))
        tier_bases = _tier_bases(placed)
        with self._lock:
            self.paired, self._length = placed.umis.paired, codes.shape[1]
            self._placed += len(codes)
            self._compared += compared
            self._templated += templated
            self._letters += letters
            self._tier_bases += tier_bases

    def release(self, survey: Survey, threads: int) -> Molecules:
        """Give `survey` one fragment of each molecule, and every fragment that has no placement."""
        survey.paired = self.paired
        numbers = np.array(self._batches.numbers, np.uint64)
        batch_count = int(numbers.max(initial=0)) + 1
        molecules = self._find_molecules(batch_count, threads) if self._placed else Molecules()
        kept_bases = np.zeros(TIERS, np.int64)
        homes = numbers * BUCKETS // batch_count
        for part in self._kept.finish():
            batches = numbers[(part.start <= homes) & (homes < part.stop)].tolist()
            kept_bases += self._release_batches(batches, part, survey, threads)
        # The reads are gone, so the kept fragments are taken to have their share of each quality and base.
        shares = kept_bases / np.maximum(self._tier_bases, 1)
        survey.add(batch_count, Placed.joined([]), np.rint(self._base_counts * shares[:, None, None]).astype(np.int64))
        return molecules

    def _find_molecules(self, batch_count: int, threads: int) -> Molecules:
        chances = Chances.of(self._letters.reshape(-1, _LETTERS)[: self._length])
        transcripts = self._index.tables.transcript_count
        kept, hidden = np.zeros((2, transcripts + 1), np.int64)  # the last is for all that is no transcript

        def find(part: range) -> None:
            sightings = _gathered(self._sightings.read(part))
            found = _umi.find_molecules(sightings, self._length, chances.same, chances.adjacent).view(MOLECULE)
            fragments = found["fragment"].copy()
            self._kept.add(fragments[:, None], (fragments >> _ROW_BITS) * BUCKETS // batch_count)
            targets = np.minimum(found["target"], transcripts)
            with self._lock:
                np.add.at(kept, targets, 1)
                np.add.at(hidden, targets, found["hidden"].astype(np.int64))

        map_threads(find, self._sightings.finish(), threads)
        count = int(kept.sum())
        warning = source_warning(count, chances, self._templated / max(self._compared, 1)) or saturation_warning(
            kept[:-1], hidden[:-1] / _umi.WHOLE, self._index.names, self._length
        )
        return Molecules(count, self._placed - count, [warning] if warning else [])

    def _release_batches(self, numbers: list[int], part: range, survey: Survey, threads: int) -> NDArray[np.int64]:
        """Returns the kept fragments' bases, by tier."""
        kept = np.sort(np.concatenate([np.zeros((0, 1), np.uint64), *self._kept.read(part)]).ravel())
        no_bases = new_base_counts()

        def release(number: int) -> NDArray[np.int64]:
            placed = Placed.from_bytes(*self._batches.read(number))
            bounds = np.array([number, number + 1], np.uint64) << _ROW_BITS
            first, last = np.searchsorted(kept, bounds)
            wanted = placed.fragments["placement_count"] == 0
            wanted[kept[first:last] - bounds[0]] = True
            placed = _only(placed, wanted)
            survey.add(number, placed, no_bases)
            return _tier_bases(placed)

        return sum(map_threads(release, numbers, threads), np.zeros(TIERS, np.int64))


def _starts(tables: SeedTables) -> NDArray[np.int64]:
    """Where each target that a placement can have starts in the text: the transcripts, then the genome's pieces."""
    pieces = np.arange(0, 64 * len(tables.text), 1 << _align.PIECE_BITS)
    return np.concatenate([tables.sequences["start"][: tables.transcript_count], pieces])


def _as_sightings(data: NDArray[np.uint8]) -> Rows:
    return data.view(np.uint64).reshape(-1, _umi.SIGHTING_WORDS)


def _gathered(pieces: Iterator[Rows]) -> Rows:
    """Merges as it goes, since one tag can have a good share of a library's fragments."""
    held = [np.zeros((0, _umi.SIGHTING_WORDS), np.uint64)]
    added = 0
    for piece in pieces:
        held.append(piece)
        added += len(piece)
        if added > max(2 * buckets.HELD_ROWS, len(held[0])):
            held, added = [_as_sightings(_umi.merge(np.concatenate(held)))], 0
    return np.concatenate(held)


def _only(placed: Placed, wanted: NDArray[np.bool_]) -> Placed:
    """The edits stay as they are, since placements share them."""
    fragments = placed.fragments.compress(wanted)
    counts = fragments["placement_count"].astype(np.int64)
    firsts = np.cumsum(counts) - counts
    rows = np.repeat(fragments["first_placement"] - firsts, counts) + np.arange(counts.sum())
    fragments["first_placement"] = firsts
    return Placed(fragments, placed.placements.take(rows), placed.edits)


def _tier_bases(placed: Placed) -> NDArray[np.int64]:
    """The bases of the fragments whose bases the place step counts."""
    fragments = placed.fragments
    tiers = np.bitwise_count(~fragments["hash"] & (fragments["hash"] - 1))  # trailing zeros
    bases = fragments["bases"] * (fragments["outcome"] == OUTCOMES.index("assigned"))
    return np.bincount(tiers, bases, TIERS).astype(np.int64)
