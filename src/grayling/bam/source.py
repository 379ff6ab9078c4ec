"""Another aligner's transcriptome BAM, as batches of reads with the places where each was found.

The places stand in for seeds. Scores, gaps and pairs are then worked out as for FASTQ, so one model serves both.
"""

import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Self

import numpy as np
import pysam

from grayling.bam.file import BamFile
from grayling.bam.header import REGROUP, match_header
from grayling.data.index import Index
from grayling.errors import GraylingError
from grayling.reads import FASTA_QUALITY, MAX_READ_LENGTH, ReadBatch, Reads
from grayling.reads.batch import LENGTH, QUALITY, SEQUENCE, TEXT_PADDING, Hits

PAIRED, UNALIGNED, MATE_UNALIGNED, REVERSE, SECOND, SECONDARY, SUPPLEMENTARY = 1, 4, 8, 16, 128, 256, 2048

_FARTHEST = 2**31 - 1
_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_PHRED = bytes(range(33, 127)).ljust(256, b"\xff")
_MATE_SUFFIX = re.compile(r"[/._][1-4]$")


@dataclass(slots=True)
class _Read:
    """What the adjacent records of one read say. A mate that has none stays empty."""

    name: str | None = None
    bases: str | None = None  # as sequenced, from the primary record
    qualities: str = ""
    hits: list[int] = field(default_factory=list)  # three numbers each: the columns of `Hits.rows`
    mate_aligned: bool = False


class BamSource:
    """Like ReadSource. Decoding holds the interpreter lock, so further threads only help with what follows it."""

    def __init__(self, path: Path, index: Index, batch_size: int) -> None:
        self._batch_size = batch_size
        self._lock = threading.Lock()
        self._batches = 0
        self._error: GraylingError | None = None
        self.examples: list[ReadBatch] = []  # from all along the file
        self._file = BamFile(path)
        try:
            self.transcripts, self.warnings = match_header(path, self._file.open(), index)
            records = self._file.records()
            first = list(islice(records, 1))
        except BaseException:
            self._file.close()
            raise
        self.paired = any(record.flag & PAIRED for record in first)
        self._fragments = self._grouped(chain(first, records))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def progress(self) -> float | None:
        return self._file.progress()

    def next_batch(self) -> ReadBatch | None:
        with self._lock:
            if self._error:
                raise self._error
            try:
                fragments = list(islice(self._fragments, self._batch_size))
            except GraylingError as error:
                self._error = error
                raise
            number = self._batches
            self._batches += 1
        if not fragments:
            return None
        mates = tuple(_as_reads([fragment[mate] for fragment in fragments]) for mate in range(1 + self.paired))
        hits = [read.hits for fragment in fragments for read in fragment]
        offsets = np.cumsum([0, *map(len, hits)], dtype=np.uint32) // 3
        batch = ReadBatch(number, mates, Hits(offsets, np.fromiter(chain.from_iterable(hits), np.int32).reshape(-1, 3)))
        if number.bit_count() <= 1:
            self.examples.append(batch)
        return batch

    def _grouped(self, records: Iterator[pysam.AlignedSegment]) -> Iterator[list[_Read]]:
        paired, transcripts = self.paired, self.transcripts
        fragment: list[_Read] = []
        for record in records:
            flag = record.flag
            try:
                name = record.query_name or ""
            except UnicodeError:
                raise self._fault("?", "has a name that is not text.") from None
            if flag & SUPPLEMENTARY:
                continue
            if flag & PAIRED != paired:
                raise self._fault(name, "mixes paired and single reads. Quantify the two kinds separately.")
            mate = 1 if paired and flag & SECOND else 0
            if not fragment or (fragment[mate].name != name and not _is_awaited_mate(fragment, mate, name)):
                if fragment:
                    yield self._completed(fragment)
                fragment = [_Read(), _Read()] if paired else [_Read()]
            read = fragment[mate]
            read.name = name
            if not flag & SECONDARY:
                self._take_bases(read, record)
            if not flag & UNALIGNED and (transcript := record.reference_id) >= 0:
                start = record.reference_start + _diagonal_shift(record.cigarstring)
                read.hits += transcripts[transcript], max(min(start, _FARTHEST), -_FARTHEST), flag & REVERSE > 0
        if fragment:
            yield self._completed(fragment)

    def _take_bases(self, read: _Read, record: pysam.AlignedSegment) -> None:
        name, flag, bases = read.name or "", record.flag, record.query_sequence or ""
        if len(bases) > MAX_READ_LENGTH:
            raise self._fault(name, f"is longer than the limit of {MAX_READ_LENGTH:,} bases.")
        if not bases and not flag & UNALIGNED:
            raise self._fault(name, "is stored without its bases, which the model needs.")
        try:
            # Not pysam's `query_qualities_str`: for one base, it overwrites an object that all of Python shares.
            qualities = bytes(record.query_qualities or [FASTA_QUALITY] * len(bases)).translate(_PHRED).decode("ascii")
        except UnicodeError:
            raise self._fault(name, "has qualities above 93.") from None
        if flag & REVERSE:
            bases, qualities = bases.translate(_COMPLEMENT)[::-1], qualities[::-1]
        if read.bases not in (None, bases):
            raise self._fault(name, "has the name of the read before it, but other bases. Names must be unique.")
        read.bases, read.qualities = bases, qualities
        read.mate_aligned = flag & (PAIRED | MATE_UNALIGNED) == PAIRED

    def _completed(self, fragment: list[_Read]) -> list[_Read]:
        for read, other in zip(fragment, reversed(fragment), strict=True):
            if read.bases is None and (read.name is not None or other.mate_aligned):
                missing = "its mate" if read.name is None else "its primary alignment"
                raise self._file.fault(
                    f": near record {self._file.taken:,}, {read.name or other.name!r} is not next to "
                    f"{missing}. Is the file sorted by position, or filtered?\n{REGROUP}"
                )
        return fragment

    def _fault(self, name: str, cause: str) -> Exception:
        return self._file.fault(f": record {self._file.taken:,} ({name!r}) {cause}")


def _is_awaited_mate(fragment: list[_Read], mate: int, name: str) -> bool:
    if fragment[mate].name is not None:
        return False
    other = fragment[1 - mate].name or ""
    return name == other or _MATE_SUFFIX.sub("", name) == _MATE_SUFFIX.sub("", other)


@lru_cache(maxsize=1 << 14)
def _diagonal_shift(cigar: str | None) -> int:
    """From the first aligned base to where the read would start, if all of it lay as its longest match does."""
    shift = best_shift = stretch = longest = 0
    for digits, code in re.findall(r"(\d+)(\D)", cigar or ""):
        size = int(digits)
        stretch = stretch + size if code in "M=X" else 0
        shift += size if code in "DN" else -size if code in "IS" else 0
        if stretch > longest:
            longest, best_shift = stretch, shift
    return max(best_shift, -MAX_READ_LENGTH)


def _as_reads(reads: list[_Read]) -> Reads:
    text = "".join([(read.bases or "") + read.qualities for read in reads]).encode("ascii") + bytes(TEXT_PADDING)
    records = np.zeros((len(reads), 5), np.uint32)  # without names, which nothing needs from here on
    lengths = records[:, LENGTH] = np.array([len(read.qualities) for read in reads])
    records[:, QUALITY] = 2 * np.cumsum(lengths) - lengths
    records[:, SEQUENCE] = records[:, QUALITY] - lengths
    return Reads(np.frombuffer(text, np.uint8), records)
