"""Read-ahead for pipes.

One program may write two files, turn by turn. While we wait for the first, it blocks on the second unless someone
empties that pipe too; and it may open the two in either order.
"""

import io
import threading
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_CHUNK_BYTES = 1 << 18


class PipeReader(io.RawIOBase):
    """A pipe that a thread opens and empties, at least `limit` bytes ahead of the reader."""

    def __init__(self, path: Path, limit: int) -> None:
        self._chunks: SimpleQueue[bytes | Exception] = SimpleQueue()  # full ones, then the rest, then an empty one
        self._room = threading.Semaphore(limit // _CHUNK_BYTES + 2)
        self._chunk, self._ended = io.BytesIO(), False
        # A daemon, since nothing can wake a thread that waits on a silent pipe.
        threading.Thread(target=self._drain, args=(path,), daemon=True).start()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        while not (count := self._chunk.readinto(buffer)) and not self._ended:
            if isinstance(chunk := self._chunks.get(), Exception):
                raise chunk
            self._chunk, self._ended = io.BytesIO(chunk), not chunk
            self._room.release()
        return count

    def close(self) -> None:
        """Also wakes a reader that is waiting, with an error, so that it cannot take this for the end of the data."""
        super().close()
        self._chunks.put(InterruptedError("reading was stopped"))
        self._room.release()

    def _drain(self, path: Path) -> None:
        try:
            with path.open("rb") as pipe:
                while self._room.acquire() and not self.closed:
                    self._chunks.put(chunk := pipe.read(_CHUNK_BYTES))
                    if not chunk:
                        break
        except Exception as error:
            self._chunks.put(error)
