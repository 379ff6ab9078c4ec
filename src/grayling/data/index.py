"""The index in memory. The layouts are those of kernels/text.h."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grayling.data.arrays import merged
from grayling.kernels.source import layout
from grayling.kernels.structs import HostStruct, host_struct

SEED_TABLES = layout("kernels/text.h", "Reference")
END = layout("kernels/text.h", "TranscriptEnd")
# These are stored, so they must not change with the kernels.
PLANES = np.dtype([("low", "<u8"), ("high", "<u8")])
EXTENT = np.dtype([("start", "<i8"), ("end", "<i8")])
SPAN = np.dtype([("start", "<i8"), ("end", "<i8"), ("reach", "<i8"), ("target", "<u4"), ("reverse", "<u4")])
EXON = np.dtype([("start", "<i8"), ("end", "<i8"), ("transcript", "<u4"), ("reverse", "<u4")])
AMBIGUOUS = np.dtype([("start", "<i8"), ("length", "<u4"), ("letter", "<u4")])
_BLOCK = 1024
_REGION = 8192

_NEAR_SHIFT, _LONGEST_JUNCTION = 28, 2**25 - 1  # a junction is one number, as in kernels/splice/junctions.h


def junction_fields(junctions: NDArray[np.uint64]) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """Each one's start, its length, and its strand: 1 for +, 2 for -, and 0 for a deletion."""
    bits = junctions.view(np.int64)
    strands = np.where(bits >> _NEAR_SHIFT - 1 & 1, 0, 1 + (bits >> 1 & 1))
    return (junctions >> _NEAR_SHIFT).view(np.int64), bits >> 2 & _LONGEST_JUNCTION, strands


def extents_of(starts: ArrayLike, ends: ArrayLike) -> NDArray[Any]:
    return np.stack([starts, ends], axis=1).astype(np.int64).view(EXTENT).ravel()


def blocks_of(sequences: NDArray[Any], words: int) -> NDArray[np.uint32]:
    """For each block of a text of so many words, the first sequence that ends after its start."""
    passed = -(-np.r_[0, sequences["end"], 64 * words] // _BLOCK)
    return np.repeat(np.arange(len(sequences) + 1, dtype=np.uint32), np.diff(passed))


@dataclass(frozen=True)
class SeedTables:
    """What the kernels read."""

    text: NDArray[Any]  # PLANES
    sequences: NDArray[Any]  # EXTENT
    blocks: NDArray[np.uint32]
    buckets: NDArray[np.uint32]
    seeds: NDArray[np.uint64]  # as in kernels/place/seed_table.h
    spans: NDArray[Any]  # SPAN, by start
    exons: NDArray[Any]  # EXON, by transcript and start; none without a genome
    transcript_count: int
    seed_length: int
    minimizer_length: int
    seed_bytes: int
    check_bits: int
    found_junctions: NDArray[np.uint64] = field(default_factory=lambda: np.zeros(0, np.uint64))  # in one sample

    @cached_property
    def struct(self) -> HostStruct:
        return host_struct(self, SEED_TABLES)

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.asarray(self.sequences["end"] - self.sequences["start"])

    @property
    def chromosome_lengths(self) -> list[int]:
        return list(self.lengths[self.transcript_count :].tolist())

    def outside_genes(self, positions: NDArray[np.int64]) -> NDArray[np.bool_]:
        edges = np.stack(merged(self.spans["start"], self.spans["end"]), axis=1).ravel()
        return np.asarray(np.searchsorted(edges, positions, "right") % 2 == 0)

    @property
    def span_count(self) -> int:
        return len(self.spans)

    @cached_property
    def ends(self) -> NDArray[Any]:
        """END: both ends of each transcript that has exons, by position."""
        firsts, lasts = (
            self.exons[np.diff(self.exons["transcript"], **{side: -1}) != 0] for side in ("prepend", "append")
        )
        ends = np.zeros(2 * len(firsts), END)
        ends["position"], ends["inner"] = np.r_[firsts["start"], lasts["end"]], np.r_[firsts["end"], lasts["start"]]
        ends["transcript"], ends["reverse"] = np.tile(firsts["transcript"], 2), np.tile(firsts["reverse"], 2)
        return ends[np.argsort(ends["position"], kind="stable")]

    @cached_property
    def first_ends(self) -> NDArray[np.uint32]:
        return self._firsts_by_region(self.ends["position"])

    @property
    def end_count(self) -> int:
        return len(self.ends)

    @cached_property
    def borders(self) -> NDArray[np.int64]:
        """The kernels' `Border`: the edges of exons and chromosomes."""
        chromosomes = self.sequences[self.transcript_count :]
        edges = self.exons["start"], self.exons["end"]
        positions = _distinct(np.r_[*edges, chromosomes["start"], chromosomes["end"]])
        borders = positions << 2
        for reverse in 0, 1:
            own = self.exons["reverse"] == reverse
            begun, ended = (np.searchsorted(np.sort(each[own]), positions, "right") for each in edges)
            borders |= (begun > ended) << reverse
        return np.asarray(borders)

    @cached_property
    def first_borders(self) -> NDArray[np.uint32]:
        return self._firsts_by_region(self.borders >> 2)

    @property
    def border_count(self) -> int:
        return len(self.borders)

    def _firsts_by_region(self, positions: NDArray[np.int64]) -> NDArray[np.uint32]:
        counts = np.bincount(positions // _REGION, minlength=64 * len(self.text) // _REGION + 1)
        return np.cumsum(np.r_[0, counts], dtype=np.uint32)

    @cached_property
    def first_exons(self) -> NDArray[np.uint32]:
        counts = np.bincount(self.exons["transcript"], minlength=self.transcript_count)
        return np.cumsum(np.r_[0, counts], dtype=np.uint32)

    @cached_property
    def annotated_junctions(self) -> NDArray[np.uint64]:
        lefts, rights = self.exons[:-1], self.exons[1:]
        lengths = rights["start"] - lefts["end"]
        inner = (lefts["transcript"] == rights["transcript"]) & (lengths <= _LONGEST_JUNCTION)
        return _distinct((lefts["end"] << _NEAR_SHIFT | lengths << 2 | lefts["reverse"] << 1)[inner].view(np.uint64))

    @cached_property
    def junctions(self) -> NDArray[np.uint64]:
        by_start = _distinct(np.r_[self.annotated_junctions, self.found_junctions])
        by_end = by_start + (junction_fields(by_start)[1].view(np.uint64) << _NEAR_SHIFT)
        return np.concatenate([by_start, np.sort(by_end)])

    @property
    def junction_count(self) -> int:
        return len(self.junctions) // 2

    def seed_words(self, entries: int) -> int:
        return -(-entries * self.seed_bytes // 8)

    @property
    def bucket_shift(self) -> int:
        return 64 - (len(self.buckets) - 2).bit_length()


def _distinct(numbers: NDArray[Any]) -> NDArray[Any]:
    """Several times as fast as `np.unique`, which hashes."""
    ordered = np.sort(numbers)
    return np.delete(ordered, np.flatnonzero(ordered[1:] == ordered[:-1]))


@dataclass(frozen=True)
class Index:
    tables: SeedTables
    ambiguous: NDArray[Any]  # AMBIGUOUS: the runs of other letters than A, C, G and T, which the text cannot hold
    # For each target: the transcripts in input order, then the spans in the order of `tables.spans`.
    names: list[str]
    genes: list[str | None]
    categories: list[str | None]
    chromosomes: list[str]
    hashes: dict[str, str]
    symbols: dict[str, str] = field(default_factory=dict)  # by gene, where the annotation or the headers tell
    biotypes: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, int] = field(default_factory=dict)  # the annotation's rows that no transcript has, by kind
    references: list[str | None] = field(default_factory=list)  # each target's genome, if there are several

    def sequence(self, number: int) -> bytes:
        """A transcript or, after those, a chromosome, in upper case."""
        start, end = self.tables.sequences[number].item()
        words = self.tables.text[start // 64 : end // 64 + 1]
        low, high = (np.unpackbits(words[plane].copy().view(np.uint8), bitorder="little") for plane in ("low", "high"))
        letters: NDArray[np.uint8] = np.frombuffer(b"ACTG", np.uint8)[(low + 2 * high)[: end - start]]
        first, last = np.searchsorted(self.ambiguous["start"], [start, end])
        for run_start, length, letter in self.ambiguous[first:last].tolist():
            letters[run_start - start : run_start - start + length] = letter
        return letters.tobytes()
