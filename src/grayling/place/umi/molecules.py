"""Holds placed fragments back from the survey until all are seen, and then hands it one of each molecule."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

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
from grayling.place.umi.scatter import Frequencies, census_of, learn_scatter, pairs_within_loci, weighted
from grayling.reads.batch import ROW_BITS
from grayling.threads import map_threads

_SITE = np.dtype(
    [("fragment", "u8"), ("rank", "u8"), ("umi", "3u4"), ("cell", "u4"), ("target", "u4"), ("hidden", "u4")]
)
_SITE_WORDS = _SITE.itemsize // 8
_LETTERS = _umi.UNKNOWN + 1

# Called from any thread, once for each batch of the input, with its number and the rows of its copies.
CopySink = Callable[[int, NDArray[np.intp]], None]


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
    with Spool() as batches, Spool() as sightings, Spool() as sites, Spool() as kept:
        dealt = Buckets(sightings, _umi.SIGHTING_WORDS), Buckets(sites, _SITE_WORDS), Buckets(kept, 1)
        yield CopyFilter(index, batches, *dealt)


class CopyFilter:
    """Stands in for the survey during the place step."""

    def __init__(self, index: Index, batches: Spool, sightings: Buckets, sites: Buckets, kept: Buckets) -> None:
        self.paired = False
        self.lowest_tier = 0  # the survey's is not known until the copies are gone
        self._index, self._starts = index, _starts(index.tables)
        self._batches, self._sightings, self._sites, self._kept = batches, sightings, sites, kept
        self._lock = threading.Lock()  # guards all that follows
        self._length = self._placed = self._compared = self._templated = 0
        self._letters = np.zeros(MAX_UMI_BASES * _LETTERS, np.int64)
        self._base_counts = new_base_counts()
        self._tier_bases = np.zeros(TIERS, np.int64)
        self._loci = np.arange(index.tables.transcript_count, dtype=np.uint32)  # each transcript's link toward its own
        self._parts: dict[int, list[int]] = {}  # the numbers under which each batch of the input was taken

    def add(self, number: int, placed: Placed, base_counts: NDArray[np.int64]) -> None:
        """Take batch `number`, from any thread."""
        with self._lock:
            self._base_counts += base_counts
        if not len(placed.fragments):
            return
        assert placed.umis is not None
        self._batches.write(number, [placed.fragments, placed.placements, placed.edits, placed.umis.numbers])
        found, links, compared, templated = _umi.sight(
            self._index.tables.text, self._starts, len(self._loci), placed, placed.umis
        )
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
            self._parts.setdefault(int(placed.umis.numbers[0]) >> ROW_BITS, []).append(number)
            _umi.link_loci(self._loci, links.view(np.uint32))

    def release(self, survey: Survey, threads: int, sink: CopySink | None = None) -> Molecules:
        """Give `survey` one fragment of each molecule, and every fragment that has no placement."""
        survey.paired = self.paired
        numbers = np.array(sorted(self._parts), np.uint64)
        batch_count = int(numbers.max(initial=0)) + 1
        molecules = self._find_molecules(batch_count, threads) if self._placed else Molecules()
        kept_bases = np.zeros(TIERS, np.int64)
        homes = numbers * BUCKETS // batch_count
        for part in self._kept.finish():
            batches = numbers[(part.start <= homes) & (homes < part.stop)].tolist()
            kept_bases += self._release_batches(batches, part, survey, threads, sink)
        # The reads are gone, so the kept fragments are taken to have their share of each quality and base.
        shares = kept_bases / np.maximum(self._tier_bases, 1)
        bases = np.rint(self._base_counts * shares[:, None, None]).astype(np.int64)
        survey.add(max(self._batches.numbers, default=0) + 1, Placed.joined([]), bases)
        return molecules

    def _find_molecules(self, batch_count: int, threads: int) -> Molecules:
        chances = Chances.of(self._letters.reshape(-1, _LETTERS)[: self._length])
        transcripts = self._index.tables.transcript_count
        kept, hidden = np.zeros((2, transcripts + 1), np.int64)  # the last is for all that is no transcript

        frequencies = np.zeros(_umi.UMI_CELLS, np.uint32)
        while not np.array_equal(self._loci, further := self._loci[self._loci]):
            self._loci = further

        def find(part: range) -> None:
            sightings = _gathered(self._sightings.read(part))
            sites = _umi.find_molecules(sightings, self._length, chances.same, chances.adjacent).view(_SITE)
            targets = np.minimum(sites["target"], transcripts)
            sites["target"] = np.where(targets < transcripts, self._loci.take(targets, mode="clip"), sites["target"])
            self._sites.add(sites.view(np.uint64).reshape(-1, _SITE_WORDS), sites["target"].astype(np.uint64) % BUCKETS)
            with self._lock:
                np.add.at(kept, targets, 1)
                np.add.at(hidden, targets, sites["hidden"].astype(np.int64))
                np.add.at(frequencies, sites["cell"], np.uint32(1))

        map_threads(find, self._sightings.finish(), threads)
        count = self._join_scattered(Frequencies(frequencies, float(kept.sum()), chances.same), batch_count, threads)
        warning = source_warning(count, chances, self._templated / max(self._compared, 1)) or saturation_warning(
            kept[:-1], hidden[:-1] / _umi.WHOLE, self._index.names, self._length
        )
        return Molecules(count, self._placed - count, [warning] if warning else [])

    def _join_scattered(self, frequencies: Frequencies, batch_count: int, threads: int) -> int:
        """Returns how many molecules the sites are."""
        parts = self._sites.finish()

        def sites_in(part: range) -> Rows:
            return np.concatenate(list(self._sites.read(part)))

        def summed(count: Callable[[Rows, Frequencies], NDArray[Any]]) -> NDArray[Any]:
            return np.asarray(sum(map_threads(lambda part: count(sites_in(part), frequencies), parts, threads)))

        def keep(part: range) -> int:
            sites = sites_in(part)
            kept = sites[:, 0].copy()
            if scatter:
                kept = _umi.thin_families(sites, frequencies, self._length, scatter).view(np.uint64)
            self._kept.add(kept[:, None], (kept >> ROW_BITS) * BUCKETS // batch_count)
            return len(kept)

        frequencies = weighted(frequencies, summed(pairs_within_loci))
        scatter = learn_scatter(summed(census_of))
        return sum(map_threads(keep, parts, threads))

    def _release_batches(
        self, batches: list[int], part: range, survey: Survey, threads: int, sink: CopySink | None
    ) -> NDArray[np.int64]:
        """Returns the kept fragments' bases, by tier."""
        kept = np.sort(np.concatenate([np.zeros((0, 1), np.uint64), *self._kept.read(part)]).ravel())
        no_bases = new_base_counts()

        def release(batch: int) -> NDArray[np.int64]:
            first, last = np.searchsorted(kept, np.array([batch, batch + 1], np.uint64) << ROW_BITS)
            bases, copies = np.zeros(TIERS, np.int64), []
            for number in self._parts[batch]:
                *arrays, numbers = self._batches.read(number)
                placed, fragments = Placed.from_bytes(*arrays), numbers.view(np.uint64)
                wanted = (placed.fragments["placement_count"] == 0) | np.isin(fragments, kept[first:last])
                copies.append((fragments[~wanted] - (batch << ROW_BITS)).astype(np.intp))
                survey.add(number, placed := _only(placed, wanted), no_bases)
                bases += _tier_bases(placed)
            if sink:
                sink(batch, np.concatenate(copies))
            return bases

        return sum(map_threads(release, batches, threads), np.zeros(TIERS, np.int64))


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
