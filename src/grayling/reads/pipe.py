"""Read-ahead for pipes.

One program may write both mates, turn by turn. While we wait for a batch of the first, it blocks on the second unless
someone empties that pipe too; and it may open the two in either order.
"""

import io
import threading
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

CHUNK_BYTES = 1 << 18


class PipeReader(io.RawIOBase):
    """A pipe that a thread opens and empties, up to `limit` bytes ahead of the reader."""

    def __init__(self, path: Path, limit: int) -> None:
        self._limit = limit
        self._chunks: deque[memoryview] = deque()
        self._held = 0
        self._ended = False
        self._error: Exception | None = None
        self._changed = threading.Condition()
        # A daemon, since nothing can wake a thread that waits on a silent pipe.
        threading.Thread(target=self._drain, args=(path,), daemon=True).start()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        """Fill the buffer, unless the pipe ends first."""
        target = memoryview(buffer)
        filled = 0
        with self._changed:
            while filled < len(target):
                self._changed.wait_for(lambda: self._chunks or self._ended)
                if self._error:
                    raise self._error
                if not self._chunks:
                    break
                chunk = self._chunks.popleft()
                size = min(len(chunk), len(target) - filled)
                target[filled : filled + size] = chunk[:size]
                if size < len(chunk):
                    self._chunks.appendleft(chunk[size:])
                filled += size
                self._held -= size
                self._changed.notify_all()
        return filled

    def close(self) -> None:
        """Also wakes a reader that is waiting, with an error, so that it cannot take this for the end of the data."""
        self._end(InterruptedError("reading was stopped"))
        super().close()

    def _drain(self, path: Path) -> None:
        try:
            with path.open("rb", buffering=0) as pipe:
                while not self._ended and (chunk := pipe.read(CHUNK_BYTES)):
                    with self._changed:
                        self._chunks.append(memoryview(chunk))
                        self._held += len(chunk)
                        self._changed.notify_all()
                        self._changed.wait_for(lambda: self._held < self._limit or self._ended)
        except (OSError, MemoryError) as error:
            self._end(error)
        else:
            self._end(None)

    def _end(self, error: Exception | None) -> None:
        with self._changed:
            self._ended = True
            self._error = self._error or error
            self._changed.notify_all()
