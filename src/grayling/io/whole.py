"""A whole file in memory.

A mapping changes, or ends in a bus error, if its file is overwritten. A copy is safe, but takes time to fill, and jobs
on one node cannot share it. So only a file as large as the index of a mammal's genome is mapped.
"""

import mmap
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from grayling._guard import Guard
from grayling.errors import GraylingError
from grayling.threads import map_threads

LARGEST_COPY = 1 << 30

_PAGE = 4096
_PIECE = 1 << 24


def read_whole(path: Path, threads: int = 1) -> memoryview:
    """The bytes start at a page boundary."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size > LARGEST_COPY:
            mapping = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ)
            with suppress(AttributeError, OSError):  # not every system has huge pages
                mapping.madvise(mmap.MADV_HUGEPAGE)
            return memoryview(mapping)
        memory = np.empty(size + _PAGE, np.uint8)  # NumPy asks for huge pages, which are quicker to fill
        data = memory[-memory.ctypes.data % _PAGE :][:size].data

        def read(start: int) -> None:
            end = min(start + _PIECE, size)
            while start < end:
                if not (count := os.preadv(file.fileno(), [data[start:end]], start)):
                    raise _overwritten(path)
                start += count

        map_threads(read, range(0, size, _PIECE), threads)
    return data.toreadonly()


@contextmanager
def guarding(path: Path) -> Iterator[Callable[[], None]]:
    """If a file that `read_whole` maps changes during the block, that is the error, whatever came of it.

    Yields the check that ends the block, for output that appears before then.
    """
    if not path.is_file() or path.stat().st_size <= LARGEST_COPY:
        yield lambda: None
        return
    last_words = f"error: {_overwritten(path)}\nAny earlier result is still in place, unchanged.\n"
    with path.open("rb") as file, closing(Guard(file.fileno(), os.fsencode(last_words))) as guard:

        def confirm() -> None:
            if guard.changed():
                raise _overwritten(path) from None

        try:
            yield confirm
        except Exception:
            confirm()
            raise
        confirm()


def _overwritten(path: Path) -> GraylingError:
    return GraylingError(f"{path} was overwritten while it was in use. Run again once it is whole.")
