"""The bytes of a file or pipe, decompressed into the caller's memory."""

import io
import re
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from grayling.errors import GraylingError
from grayling.io.compressed import GZIP_MAGIC, check_bgzf_end, decompressing, ends_in_gzip_header
from grayling.io.text import DAMAGE_SEARCH_BYTES
from grayling.reads.pipe import PipeReader
from grayling.threads import memory_limits

GZIP_INPUT_BYTES = 1 << 20
STEP_BYTES = 1 << 23  # of one library call, which neither Ctrl-C nor `close` can interrupt
PIPE_READ_AHEAD = 1 << 26

_BCL2FASTQ_HEADER = re.compile(rb"^@[^\s:]+:\d+:[^\s:]+(:\d+){4}(:\S+)? \d:[YN]:\d+:\S*$", re.MULTILINE)


class ByteStream:
    """Plain, gzip, bzip2, xz or Zstandard data, told apart by content. Nothing blocks before the first read.

    With `threads` above 1, a gzip file (not a pipe) is inflated on that many threads of its own, unless a limit
    is set on address space.
    """

    def __init__(self, path: Path, threads: int = 1, read_ahead: int = PIPE_READ_AHEAD) -> None:
        self.path = path
        self.consumed = 0  # bytes of a regular file as it is stored
        self.compressed = False
        self.unended = False  # BGZF without its end block, from a program that writes none
        self._threads = threads
        self._pipe = None if path.is_file() else PipeReader(path, read_ahead)
        self._resources = ExitStack()
        self._decoder: Any = None
        self._parallel: Any = None
        self._ahead = 0  # bytes that were inflated in parallel, and that the serial reader has not passed
        self._error: GraylingError | None = None
        self._ended = False
        self._lock = threading.Lock()

    def readinto(self, target: memoryview) -> int:
        """Fill `target`. A smaller count means that the data have ended, and that their checksums were right."""
        filled = 0
        while filled < len(target) and not self._ended:
            filled += self._step(target[filled : filled + STEP_BYTES])
        return filled

    def damage(self) -> GraylingError | None:
        """Read on a little, for the cause of malformed content: damaged gzip gives garbage first and fails later."""
        if self.compressed and not self._pipe:
            scratch = memoryview(bytearray(STEP_BYTES))
            try:
                for _ in range(DAMAGE_SEARCH_BYTES // STEP_BYTES):
                    self.readinto(scratch)
            except GraylingError as error:
                return error
        return None

    @property
    def verified(self) -> bool:
        """Whether all that was read is known to be what was stored."""
        return self._ended or not self.compressed

    def close(self) -> None:
        if self._pipe:
            self._pipe.close()
        with self._lock:
            self._error = self._error or GraylingError(f"{self.path} was closed before its end.")
            self._resources.close()

    def _step(self, target: memoryview) -> int:
        with self._lock:
            if self._error:
                raise self._error
            try:
                if self._decoder is None:
                    self._open()
                return self._inflate_in_parallel(target) if self._parallel else self._read_serially(target)
            except MemoryError:
                raise
            except Exception as error:  # each library has exceptions of its own
                self._error = self._explain(error)
                raise self._error from error

    def _open(self) -> None:
        self._stored = self._resources.enter_context(io.BufferedReader(self._pipe or io.FileIO(self.path)))
        self._decoder = decompressing(self._stored, self._excuse)
        self.compressed = self._decoder is not self._stored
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

    def _read_serially(self, target: memoryview) -> int:
        if self._ahead:
            if not (passed := len(self._decoder.read(min(self._ahead, STEP_BYTES)))):
                raise EOFError("its compressed data end too soon")
            self._ahead -= passed
            return 0
        count: int = self._decoder.readinto(target)
        self._ended = count == 0
        if not self._pipe:
            self.consumed = self._stored.tell()
        return count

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

    def _explain(self, error: Exception) -> GraylingError:
        if isinstance(error, OSError) and error.strerror:
            return GraylingError(f"{self.path} cannot be read: {error.strerror}.")
        if isinstance(error, EOFError):
            cause = f"is cut short ({error})"
        else:
            cause = f"is corrupt or cut short: it cannot be decompressed ({str(error).strip()})"
        return GraylingError(f"{self.path} {cause}.\nCopy or download it again, and compare checksums.")
