"""Another aligner's transcriptome BAM, as batches of reads with the places where each was found.

The places stand in for seeds. Scores, gaps and pairs are then worked out as for FASTQ, so one model serves both.
"""

import io
import threading
from pathlib import Path
from typing import Self

import numpy as np

from grayling._bam import RecordFault, RecordGrouper
from grayling.bam.file import read_header
from grayling.bam.header import REGROUP, match_header
from grayling.data.index import Index
from grayling.errors import GraylingError
from grayling.place.waiting_reads import reads_from
from grayling.reads import FASTA_QUALITY, MAX_READ_LENGTH, ReadBatch, Reads
from grayling.reads.batch import TEXT_PADDING, Hits
from grayling.reads.file import quoted
from grayling.reads.stream import ByteStream

_BATCH_BYTES = 1 << 23
_EXAMPLE_SIZE = 1024
_SCATTERED = f"Is the file sorted by position, or filtered?\n{REGROUP}"
_CAUSES = {
    RecordFault.MIXED: "mixes paired and single reads. Quantify the two kinds separately.",
    RecordFault.LONG_READ: f"is longer than the limit of {MAX_READ_LENGTH:,} bases.",
    RecordFault.NO_BASES: "is stored without its bases, which the model needs.",
    RecordFault.BAD_QUALITY: "has qualities that are not from 0 to 93.",
    RecordFault.SAME_NAME: "has the name of the read before it, but other bases. Names must be unique.",
}
_MISSING = {RecordFault.LONE_MATE: "its mate", RecordFault.LONE_SECONDARY: "its primary alignment"}


class BamSource:
    """Like ReadSource. One thread at a time decodes, while the others place."""

    def __init__(self, path: Path, index: Index) -> None:
        self._path, self._stream, self._lock = path, ByteStream(path), threading.Lock()
        self._stored_bytes = path.stat().st_size if path.is_file() else 0
        self._file = io.BufferedReader(self._stream)
        self._bytes, self._held = bytearray(_BATCH_BYTES), 0  # which start with what is left of the last batch
        self._batches, self._ended = 0, False
        self.examples: list[ReadBatch] = []  # from all along the file
        try:
            try:
                header = read_header(path, self._file)
            except GraylingError as error:
                raise self._stream.damage() or error from None
            self.transcripts, self.warnings = match_header(path, header, index)
            given = header.is_binary, header.references, self.transcripts, MAX_READ_LENGTH, FASTA_QUALITY
            self._grouper = RecordGrouper(*given)
            self._first = self._decode()
        except BaseException:
            self._stream.close()
            raise
        self.paired = self._grouper.paired

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.close()

    def progress(self) -> float | None:
        return self._stream.consumed / self._stored_bytes if self._stored_bytes else None

    def next_batch(self) -> ReadBatch | None:
        with self._lock:
            batch, self._first = self._first or self._decode(), None
            return batch

    def _decode(self) -> ReadBatch | None:
        while not self._ended:
            self._refuse_fault()
            if self._held == len(self._bytes):
                self._bytes += bytes(_BATCH_BYTES)
            end = self._held + self._file.readinto(memoryview(self._bytes)[self._held :])
            used = self._grouper.add(memoryview(self._bytes)[:end], is_last := end < len(self._bytes))
            self._refuse_fault()
            self._bytes[: end - used], self._held, self._ended = self._bytes[used:end], end - used, is_last
            texts, counts, hits = self._grouper.take(TEXT_PADDING)
            if len(counts):
                mates = tuple(reads_from(*each) for each in texts)
                offsets = np.cumsum(np.r_[0, counts.view(np.uint32)], dtype=np.uint32)
                rows = hits.view(np.int32).reshape(-1, 3)
                batch = ReadBatch(self._batches, mates, Hits(offsets, rows))
                if self._batches.bit_count() <= 1:
                    few = tuple(Reads(reads.text, reads.records[:_EXAMPLE_SIZE]) for reads in mates)
                    own = Hits(offsets[: len(few) * len(few[0]) + 1], rows)
                    self.examples.append(ReadBatch(self._batches, few, own))
                self._batches += 1
                return batch
        return None

    def _refuse_fault(self) -> None:
        fault, taken, name = self._grouper.fault, self._grouper.taken, quoted(self._grouper.culprit)
        if fault is RecordFault.NONE:
            return
        if fault in _CAUSES:
            rest = f": record {taken:,} ({name}) {_CAUSES[fault]}"
        elif fault in _MISSING:
            rest = f": near record {taken:,}, {name} is not next to {_MISSING[fault]}. {_SCATTERED}"
        else:
            rest = f" is corrupt or cut short after record {taken:,}."
        raise self._stream.damage() or GraylingError(f"{self._path}{rest}")
