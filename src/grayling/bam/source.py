"""Another aligner's transcriptome BAM, as batches of reads with the places where each was found.

The places stand in for seeds. Scores, gaps and pairs are then worked out as for FASTQ, so one model serves both.
"""

import io
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from grayling._bam import RecordFault, RecordGrouper
from grayling.bam.file import read_header
from grayling.bam.header import REGROUP, match_header
from grayling.data.index import Index
from grayling.errors import GraylingError
from grayling.place.waiting_reads import reads_from
from grayling.reads import FASTA_QUALITY, MAX_READ_LENGTH, ReadBatch, Reads
from grayling.reads.batch import TEXT_PADDING, Hits, TextPool
from grayling.reads.file import quoted
from grayling.reads.stream import ByteStream

_BATCH_BYTES, _REST_BYTES = 1 << 23, 1 << 16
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
    """Like ReadSource. One thread inflates and one decodes, while the others place."""

    def __init__(self, path: Path, index: Index) -> None:
        self._path, self._stream, self._pool = path, ByteStream(path), TextPool()
        self._reading, self._decoding = threading.Lock(), threading.Lock()
        self._stored_bytes = path.stat().st_size if path.is_file() else 0
        self._file = io.BufferedReader(self._stream)
        self._rest = np.zeros(0, np.uint8)  # of the last batch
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
        with self._decoding:
            if self._first:
                batch, self._first = self._first, None
                return batch
        return self._decode()

    def _decode(self) -> ReadBatch | None:
        while True:
            with ExitStack() as reading:
                reading.enter_context(self._reading)
                if self._ended:
                    return None
                text = self._pool.take(_REST_BYTES + _BATCH_BYTES)[: _REST_BYTES + _BATCH_BYTES]
                end = _REST_BYTES + self._file.readinto(text.data[_REST_BYTES:])
                is_last = self._ended = end < len(text)
                with self._decoding:
                    reading.close()
                    if batch := self._grouped(text[:end], is_last):
                        return batch

    def _grouped(self, text: NDArray[np.uint8], is_last: bool) -> ReadBatch | None:
        """The new bytes start at _REST_BYTES."""
        self._refuse_fault()
        if (start := _REST_BYTES - len(self._rest)) < 0:
            text = np.concatenate([self._rest, text[_REST_BYTES:]])
        else:
            text = text[start:]
            text[: len(self._rest)] = self._rest
        self._rest = text[self._grouper.add(text.data, is_last) :].copy()
        self._refuse_fault()
        texts, counts, hits = self._grouper.take(TEXT_PADDING)
        if not len(counts):
            return None
        mates = tuple(reads_from(*each) for each in texts)
        offsets = np.cumsum(np.r_[0, counts.view(np.uint32)], dtype=np.uint32)
        rows = hits.view(np.int32).reshape(-1, 3)
        if self._batches.bit_count() <= 1:
            few = tuple(Reads(reads.text, reads.records[:_EXAMPLE_SIZE]) for reads in mates)
            self.examples.append(ReadBatch(self._batches, few, Hits(offsets[: len(few) * len(few[0]) + 1], rows)))
        self._batches += 1
        return ReadBatch(self._batches - 1, mates, Hits(offsets, rows))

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
