"""A large file in memory of its own. A mapping would change, or end in a bus error, if the file were overwritten."""

import os
from pathlib import Path

import numpy as np

from grayling.errors import GraylingError
from grayling.threads import map_threads

_PAGE = 4096
_PIECE = 1 << 24


def read_whole(path: Path, threads: int = 1) -> memoryview:
    """The bytes start at a page boundary."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        memory = np.empty(size + _PAGE, np.uint8)  # NumPy asks for huge pages, which are quicker to fill
        data = memory[-memory.ctypes.data % _PAGE :][:size].data

        def read(start: int) -> None:
            end = min(start + _PIECE, size)
            while start < end:
                if not (count := os.preadv(file.fileno(), [data[start:end]], start)):
                    raise GraylingError(f"{path} was overwritten while it was read. Run again once it is whole.")
                start += count

        map_threads(read, range(0, size, _PIECE), threads)
    return data.toreadonly()
