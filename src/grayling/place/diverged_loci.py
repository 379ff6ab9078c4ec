"""Stretches of transcripts where the sample has an allele far from the reference's, as at an HLA gene.

Fragments with many mismatches are common, but most are miscalled, or come from other copies of a repeat. Only those of
one allele have the same mismatches.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import merged
from grayling.data.index import SeedTables, extents_of
from grayling.place.placed import LONE, MISMATCH, OVERHANG, RIGHT_READ, WAITING
from grayling.place.probe import Probe, align_all, edits_of
from grayling.place.rules import Rules
from grayling.reads import ReadBatch, Reads

_MOST_WITNESSES, _MOST_IN_CELL = 1 << 15, 24
_REACH = 300  # bases beyond its witnesses that a stretch holds, since the fragments that differ most have no seed
_TRUSTED_QUALITY = 15
_FEWEST_TESTED = 16  # mismatches that two other witnesses lie over
_ALLELE_SHARE = 0.25  # of those witnesses, which must have it too
_AGREED_SHARE = 0.75  # of the tested mismatches
_MOST_DIVERGENCE = 0.1  # as the witnesses show it; they have seeds, so the true figure is about a fifth higher
_LEAST_COVERED = 400  # bases; one copy of a short repeat, such as an Alu in an intron, agrees with itself over fewer
_USUAL_LOCI = 200  # many more are a second species, whose conserved genes look like alleles


class Witnesses(Probe):
    """The distinct fragments with the lowest hashes in each cell of the text; see kernels/place/diverged.h."""

    size = _MOST_WITNESSES

    def add(self, batch: ReadBatch, fragments: NDArray[Any]) -> None:
        cells = fragments["first_placement"]
        rows = np.flatnonzero((fragments["outcome"] == WAITING) & (fragments["placement_count"] == 0) & (cells > 0))
        rows = rows[fragments["hash"][rows] <= self._bound]
        self._take(batch, rows, fragments["hash"][rows].astype(np.uint64) << 32 | cells[rows])

    def _wanted(self, keys: NDArray[np.uint64]) -> NDArray[np.intp]:
        order = np.argsort(keys.astype(np.uint32), kind="stable")
        cells = keys.astype(np.uint32)[order]
        return np.sort(order[np.arange(len(keys)) - np.searchsorted(cells, cells) < _MOST_IN_CELL])


def diverged_stretches(tables: SeedTables, mates: Sequence[Reads], lenient: Rules, threads: int) -> NDArray[Any]:
    """EXTENT, in ascending order."""
    if not mates:
        return extents_of([], [])
    placed, alignments = align_all(tables, mates, replace(lenient, quick_round=False, rescue_words=0), threads)
    placements, leaders = placed.placements, placed.fragments["first_placement"]
    unfit = OVERHANG | LONE * (len(mates) == 2)
    rows = np.flatnonzero((placements["target"] < tables.transcript_count) & (placements["flags"] & unfit == 0))
    rows = rows[~_like_retrocopies(tables)[placements["target"][rows]]]
    leads = np.isin(rows, leaders[placed.fragments["placement_count"] > 0])
    placements, alignments = placements[rows], alignments[rows]
    homes = tables.sequences[placements["target"]]
    lefts = homes["start"] + placements["start"]
    rights = lefts + placements["length"]
    starts, ends = merged(np.maximum(lefts - _REACH, homes["start"] + 1), np.minimum(rights + _REACH, homes["end"]))
    stretches = np.searchsorted(ends, lefts, "right")

    owners, kinds, values, places = edits_of(placements, placed.edits)
    sure = (kinds == MISMATCH) & (values >> 4 >= _TRUSTED_QUALITY)
    owners, values, places = owners[sure], values[sure], places[sure]
    on_right = places >= RIGHT_READ
    positions = np.where(on_right, rights[owners] - 1 - (places - RIGHT_READ), lefts[owners] + places)
    variants = 4 * positions + (values & 3 ^ 2 * on_right)
    owners, variants = np.unique(np.stack([owners, variants]), axis=1)  # overlapping mates are one witness

    read_starts = homes["start"][:, None] + alignments["start"]
    read_starts, read_ends = _without_overlap(read_starts, read_starts + alignments["end"] - alignments["begin"])
    begun, ended = (np.searchsorted(np.sort(each, None), variants >> 2, "right") for each in (read_starts, read_ends))
    _, kind, carriers = np.unique(variants, return_inverse=True, return_counts=True)
    others = begun - ended - 1
    tested = others >= 2
    agreed = tested & (carriers[kind] - 1 >= _ALLELE_SHARE * others)

    def total(members: NDArray[np.intp], weights: NDArray[Any] | None = None) -> NDArray[Any]:
        return np.bincount(members, weights, len(starts))

    tests = total(stretches[owners], tested)
    alleles = (tests >= _FEWEST_TESTED) & (total(stretches[owners], agreed) >= _AGREED_SHARE * tests)
    loci = int(np.sum(alleles & (total(stretches, leads) > 0)))  # so that isoforms count about once
    allowed = _MOST_DIVERGENCE * (_USUAL_LOCI / max(loci, _USUAL_LOCI)) ** 0.5
    alleles &= total(stretches[owners]) <= allowed * total(stretches, (read_ends - read_starts).sum(axis=1))
    firsts, lasts = merged(read_starts.ravel(), read_ends.ravel())
    alleles &= total(np.searchsorted(ends, firsts, "right"), lasts - firsts) >= _LEAST_COVERED
    return extents_of(starts[alleles], ends[alleles])


def _like_retrocopies(tables: SeedTables) -> NDArray[np.bool_]:
    """The transcripts without introns, where most have some. Reads that differ from one are mostly its parent's."""
    exons = np.diff(tables.first_exons)
    return np.asarray((exons == 1) & (np.mean(exons > 1) > 0.5))


def _without_overlap(starts: NDArray[np.int64], ends: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Of the reads of each fragment, which are in a row."""
    starts, ends = np.sort(starts), np.sort(ends)
    starts[:, 1:] = np.maximum(starts[:, 1:], ends[:, :-1])
    return starts, ends
