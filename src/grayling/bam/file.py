"""The records of a BAM or SAM file.

htslib decodes them from a pipe of decompressed bytes. Left to decompress, it would take a stream that is cut between
two blocks for whole, and refuse a file with padding.
"""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pysam

from grayling.errors import GraylingError
from grayling.reads.stream import ByteStream
from grayling.threads import repeat_on_threads

_CHUNK_BYTES = 1 << 18


class BamFile:
    """`open` comes first, then `records` for one thread at a time. Any thread may `close`, which wakes the others."""

    def __init__(self, path: Path) -> None:
        self.taken = 0  # records
        self._path, self._stream = path, ByteStream(path)
        self._stored_bytes = path.stat().st_size if path.is_file() else 0
        self._error: Exception | None = None  # which ended the bytes early
        self._file: pysam.AlignmentFile | None = None
        self._lock = threading.Lock()  # htslib's file must not be freed under a reader

    def open(self) -> pysam.AlignmentHeader:
        repeat_on_threads(self._open, 1)  # no signal ends htslib's wait for a header
        assert self._file is not None
        if self._file.is_cram:
            raise GraylingError(f"{self._path} is CRAM. Convert it with `samtools view -b`.")
        if not (self._file.is_bam or self._file.is_sam):
            raise GraylingError(f"{self._path} is not a BAM file. Give FASTQ or FASTA reads with -1 and -2.")
        try:
            self._file.references, str(self._file.header)  # pysam decodes them on each use
        except UnicodeError:
            raise self.fault(" has a header that is not UTF-8 text. Replace it with `samtools reheader`.") from None
        return self._file.header

    def records(self) -> Iterator[pysam.AlignedSegment]:
        assert self._file is not None
        try:
            while True:
                with self._lock:
                    if (record := next(self._file, None)) is None:
                        break
                self.taken += 1
                yield record
        except (OSError, ValueError) as error:
            raise self.fault(f" is corrupt or cut short after record {self.taken:,} ({error}).") from error
        if self._error:
            raise self._error

    def fault(self, rest: str) -> Exception:
        """The error that has this after the file's name, unless damage explains it."""
        return self._error or self._stream.damage() or GraylingError(f"{self._path}{rest}")

    def progress(self) -> float | None:
        return self._stream.consumed / self._stored_bytes if self._stored_bytes else None

    def close(self) -> None:
        self._stream.close()
        with self._lock, suppress(OSError):  # a read error again
            if self._file is not None:
                self._file.close()

    def _open(self, _: int) -> bool:
        pysam.set_verbosity(0)  # htslib would print its own version of each error
        reading, writing = os.pipe()
        threading.Thread(target=self._feed, args=(writing,), daemon=True).start()
        with self._lock, os.fdopen(reading, "rb") as pipe:
            try:
                self._file = pysam.AlignmentFile(pipe, check_sq=False)
            except (OSError, ValueError, NotImplementedError) as error:
                raise self.fault(" is not a BAM file, or its header is damaged or cut short.") from error
        return False

    def _feed(self, descriptor: int) -> None:
        with suppress(BrokenPipeError), os.fdopen(descriptor, "wb") as pipe:
            try:
                shutil.copyfileobj(self._stream, pipe, _CHUNK_BYTES)
            except BrokenPipeError:
                raise
            except Exception as error:
                self._error = error
