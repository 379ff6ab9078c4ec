"""Arrays parked in the temporary folder between steps, so that memory does not grow with the reads."""

import os
import tempfile
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from grayling.errors import GraylingError


class Spool(AbstractContextManager["Spool"]):
    """Any thread may write or read. The file has no name, so nothing is left behind even after a kill."""

    def __init__(self) -> None:
        # Left to itself, `tempfile` would pass over a TMPDIR that it cannot use, and fill /tmp.
        self._folder = os.environ.get("TMPDIR") or tempfile.gettempdir()
        try:
            self._file = tempfile.TemporaryFile(prefix="grayling-", dir=self._folder, buffering=0)  # noqa: SIM115
        except OSError as error:
            raise self._unwritable(error) from error
        self._lock = threading.Lock()
        self._entries: dict[int, list[tuple[int, int]]] = {}
        self._size = 0

    def __exit__(self, *error: object) -> None:
        self._file.close()

    def __contains__(self, number: int) -> bool:
        return number in self._entries

    @property
    def file(self) -> IO[bytes]:
        """The arrays end to end, in the order in which they were written."""
        return self._file

    @property
    def numbers(self) -> list[int]:
        return sorted(self._entries)

    def write(self, number: int, arrays: Sequence[NDArray[Any]]) -> None:
        places = []
        with self._lock:
            for array in arrays:
                places.append((self._size, array.nbytes))
                self._size += array.nbytes
            self._entries.pop(number, None)  # so that they stay in the order of the file
            self._entries[number] = places
        try:
            for array, (offset, size) in zip(arrays, places, strict=True):
                data, done = array.reshape(-1).view(np.uint8).data, 0
                while done < size:
                    done += os.pwrite(self._file.fileno(), data[done:], offset + done)
        except OSError as error:
            raise self._unwritable(error) from error

    def read(self, number: int) -> list[NDArray[np.uint8]]:
        """The arrays that were written under this number, as bytes."""
        return [self.read_part(number, array) for array in range(len(self._entries[number]))]

    def read_part(self, number: int, array: int = 0, start: int = 0, end: int | None = None) -> NDArray[np.uint8]:
        """These bytes of one of the arrays that were written under this number."""
        offset, size = self._entries[number][array]
        return np.frombuffer(
            os.pread(self._file.fileno(), (size if end is None else end) - start, offset + start), np.uint8
        )

    def drop(self, number: int) -> None:
        """The file shrinks to the last arrays that are left, so room comes back if the latest are dropped first."""
        with self._lock:
            del self._entries[number]
            self._size = sum(next(reversed(self._entries.values()), [(0, 0)])[-1])
            self._file.truncate(self._size)

    def _unwritable(self, error: OSError) -> GraylingError:
        return GraylingError(
            f"Cannot write to the temporary folder {self._folder}: {error.strerror}. "
            "Set TMPDIR to a folder with about 300 bytes free for each fragment, or 500 if reads are written."
        )
