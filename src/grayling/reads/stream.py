"""The bytes of a file of reads, inflated on several threads where that is safe."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from grayling.io.compressed import GZIP_INPUT_BYTES, GZIP_MAGIC, check_bgzf_end, ends_in_gzip_header
from grayling.io.stream import STEP_BYTES, Stream
from grayling.threads import memory_limits

PIPE_READ_AHEAD = 1 << 26

_BCL2FASTQ_HEADER = re.compile(rb"^@[^\s:]+:\d+:[^\s:]+(:\d+){4}(:\S+)? \d:[YN]:\d+:\S*$", re.MULTILINE)


class ByteStream(Stream):
    """With `threads` above 1, a gzip file (not a pipe) is inflated on that many threads of its own."""

    def __init__(self, path: Path, threads: int = 1, read_ahead: int = PIPE_READ_AHEAD) -> None:
        super().__init__(path, read_ahead)
        self.unended = False  # BGZF without its end block, from a program that writes none
        self._threads = threads
        self._parallel: Any = None
        self._ahead = 0  # bytes that were inflated in parallel, and that the serial reader has not passed

    def _open(self) -> None:
        super()._open()
        if self._pipe or not self._stored.peek(2).startswith(GZIP_MAGIC):
            return
        check_bgzf_end(self.path, self._excuse)
        # rapidgzip reserves a gigabyte of address space for each thread, and crashes if that is refused.
        # It also takes a file that ends in a header for whole.
        if self._threads > 1 and not memory_limits() and not ends_in_gzip_header(self.path):
            import rapidgzip

            self._parallel = self._resources.enter_context(
                rapidgzip.RapidgzipFile(str(self.path), parallelization=self._threads, chunk_size=GZIP_INPUT_BYTES)
            )

    def _excuse(self, last_block: bytes) -> bool:
        """Illumina's bcl2fastq writes BGZF, but never an end block."""
        self.unended = bool(_BCL2FASTQ_HEADER.search(last_block))
        return self.unended

    def _read(self, target: memoryview) -> int:
        if self._parallel:
            return self._inflate_in_parallel(target)
        if not self._ahead:
            return super()._read(target)
        if not (passed := len(self._decoder.read(min(self._ahead, STEP_BYTES)))):
            raise EOFError("its compressed data end too soon")
        self._ahead -= passed
        return 0

    def _inflate_in_parallel(self, target: memoryview) -> int:
        """rapidgzip fails on padding, and ends quietly on some files that are cut short. The serial reader can tell."""
        with suppress(ValueError, RuntimeError):
            count: int = self._parallel.readinto(target)
            self._ahead += count
            self.consumed = int(self._parallel.tell_compressed()) // 8
            if count or self.consumed == self.path.stat().st_size:
                self._ended = count == 0
                return count
        self._parallel.close()
        self._parallel = None
        return 0
