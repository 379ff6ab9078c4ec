"""The bytes of a file or pipe, decompressed into the caller's memory."""

import io
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from xopen import xopen

from grayling.errors import GraylingError
from grayling.reads.pipe import PipeReader

GZIP_MAGIC = b"\x1f\x8b"
GZIP_INPUT_BYTES = 1 << 20
STEP_BYTES = 1 << 23  # of one library call, which neither Ctrl-C nor `close` can interrupt
PIPE_READ_AHEAD = 1 << 26
DAMAGE_SEARCH_BYTES = 1 << 26


class ByteStream:
    """Plain, gzip, bzip2, xz or Zstandard data, told apart by content. Nothing blocks before the first read.

    With `threads` above 1, a gzip file (not a pipe) is inflated on that many threads of its own.
    """

    def __init__(self, path: Path, threads: int = 1, read_ahead: int = PIPE_READ_AHEAD) -> None:
        self.path = path
        self.consumed = 0  # bytes of a regular file as it is stored
        self.compressed = False
        self._threads = threads
        self._pipe = None if path.is_file() else PipeReader(path, read_ahead)
        self._resources = ExitStack()
        self._decoder: Any = None
        self._error: GraylingError | None = None
        self._ended = False
        self._lock = threading.Lock()

    def readinto(self, target: memoryview) -> int:
        """Fill `target`. A smaller count means that the data have ended, and that their checksums were right."""
        filled = 0
        while filled < len(target) and (count := self._step(target[filled : filled + STEP_BYTES])):
            filled += count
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
            if self._ended:
                return 0
            if self._error:
                raise self._error
            try:
                if self._decoder is None:
                    self._open()
                count: int = self._decoder.readinto(target)
                if not self._pipe:
                    self.consumed = self._stored_position()
                    # rapidgzip ends quietly on some files that are cut short.
                    if count == 0 and self.compressed and self.consumed < self.path.stat().st_size:
                        raise EOFError
            except MemoryError:
                raise
            except Exception as error:  # each library has exceptions of its own
                self._error = self._explain(error)
                raise self._error from error
            self._ended = count == 0
            return count

    def _open(self) -> None:
        raw = self._pipe or io.FileIO(self.path)
        raw.name = ""  # type: ignore[union-attr]  # or xopen would trust the extension
        stored = self._resources.enter_context(io.BufferedReader(raw))
        self._stored_position = stored.tell
        if self._threads > 1 and not self._pipe and stored.peek(2).startswith(GZIP_MAGIC):
            import rapidgzip

            self._decoder = rapidgzip.RapidgzipFile(
                str(self.path), parallelization=self._threads, chunk_size=GZIP_INPUT_BYTES
            )
            self._stored_position = lambda: int(self._decoder.tell_compressed()) // 8
        else:
            self._decoder = xopen(stored, "rb", threads=0)
        self._resources.callback(self._decoder.close)
        self.compressed = self._decoder is not stored

    def _explain(self, error: Exception) -> GraylingError:
        if isinstance(error, OSError) and error.strerror:
            return GraylingError(f"{self.path} cannot be read: {error.strerror}.")
        if isinstance(error, EOFError):
            cause = "is cut short: its compressed data end too soon"
        else:
            cause = f"is corrupt or cut short: it cannot be decompressed ({str(error).strip()})"
        return GraylingError(f"{self.path} {cause}.\nCopy or download it again, and compare checksums.")
