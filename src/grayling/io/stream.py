"""The bytes of a file or pipe, decompressed, so that whatever goes wrong names the file."""

import io
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from grayling.errors import GraylingError
from grayling.io.compressed import decompressing
from grayling.io.pipe import PipeReader

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

STEP_BYTES = 1 << 21  # of one library call, which neither Ctrl-C nor `close` can interrupt

_DAMAGE_SEARCH_BYTES = 1 << 26


class Stream(io.RawIOBase):
    """Nothing blocks before the first read, and any thread may close it."""

    def __init__(self, path: Path, read_ahead: int = 0) -> None:
        self.path = path
        self.consumed = 0  # bytes of a regular file as it is stored
        self._compressed = self._ended = False
        self._resources = ExitStack()
        self._decoder: Any = None
        self._error: GraylingError | None = None
        self._lock = threading.Lock()
        self._pipe: PipeReader | None = None
        if not path.is_file():
            self._pipe = PipeReader(path, read_ahead)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        """Fill the buffer. A smaller count means that the data have ended, and that their checksums were right."""
        target, filled = memoryview(buffer), 0
        while filled < len(target) and not self._ended:
            filled += self._step(target[filled : filled + STEP_BYTES])
        return filled

    def damage(self) -> GraylingError | None:
        """Read on a little, for the cause of malformed content: damaged gzip gives garbage first and fails later."""
        if self._compressed and not self._pipe:
            scratch = bytearray(STEP_BYTES)
            try:
                for _ in range(_DAMAGE_SEARCH_BYTES // STEP_BYTES):
                    self.readinto(scratch)
            except GraylingError as error:
                return error
        return None

    @property
    def verified(self) -> bool:
        """Whether all that was read is known to be what was stored."""
        return self._ended or not self._compressed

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
                return self._read(target)
            except MemoryError:
                raise
            except Exception as error:  # each library has exceptions of its own
                self._error = self._explain(error)
                raise self._error from error

    def _open(self) -> None:
        self._stored = self._resources.enter_context(io.BufferedReader(self._pipe or io.FileIO(self.path)))
        self._decoder = decompressing(self._stored, self._excuse)
        self._compressed = self._decoder is not self._stored

    def _excuse(self, last_block: bytes) -> bool:
        return False

    def _read(self, target: memoryview) -> int:
        count: int = self._decoder.readinto(target)
        self._ended = count == 0
        if not self._pipe:
            self.consumed = self._stored.tell()
        return count

    def _explain(self, error: Exception) -> GraylingError:
        if isinstance(error, OSError) and error.strerror:
            return GraylingError(f"{self.path} cannot be read: {error.strerror}.")
        if isinstance(error, EOFError):
            cause = f"is cut short ({error})"
        else:
            cause = f"is corrupt or cut short: it cannot be decompressed ({str(error).strip()})"
        return GraylingError(f"{self.path} {cause}.\nCopy or download it again, and compare checksums.")


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """If the block refuses what a compressed file holds, damage close behind that is reported instead."""
    with io.BufferedReader(stream := Stream(path), 1 << 16) as reader:
        try:
            yield reader
        except GraylingError as error:
            raise stream.damage() or error  # noqa: B904 (each has its cause already)
