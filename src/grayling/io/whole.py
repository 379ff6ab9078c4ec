"""A whole file in memory.

A mapping changes, or ends in a bus error, if its file is overwritten. A copy is safe, but takes time to fill, and jobs
on one node cannot share it. So only a file as large as the index of a mammal's genome is mapped.
"""

import mmap
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling._guard import Guard
from grayling.errors import GraylingError
from grayling.threads import map_threads

LARGEST_COPY = 1 << 30

_PIECE = 1 << 24


def read_whole(path: Path, threads: int = 1) -> memoryview:
    """The bytes start at a page boundary."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size > LARGEST_COPY:
            return _in_huge_pages(mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ))
        data = _in_huge_pages(mmap.mmap(-1, size, mmap.MAP_PRIVATE))

        def read(start: int) -> None:
            end = min(start + _PIECE, size)
            while start < end:
                if not (count := os.preadv(file.fileno(), [data[start:end]], start)):
                    raise _overwritten(path)
                start += count

        map_threads(read, range(0, size, _PIECE), threads)
    return data.toreadonly()


def _in_huge_pages(mapping: mmap.mmap) -> memoryview:
    with suppress(AttributeError, OSError):  # not every system has them
        mapping.madvise(mmap.MADV_HUGEPAGE)
    return memoryview(mapping)


def release(part: NDArray[Any]) -> None:
    """Gives back the memory of an array over what `read_whole` returned. It must not be read again."""
    owner: Any = part
    while not isinstance(owner, mmap.mmap):
        owner = owner.obj if isinstance(owner, memoryview) else owner.base
    start = part.ctypes.data - np.frombuffer(owner, np.uint8).ctypes.data
    first, end = start + -start % mmap.PAGESIZE, (start + part.nbytes) // mmap.PAGESIZE * mmap.PAGESIZE
    if first < end:
        owner.madvise(mmap.MADV_DONTNEED, first, end - first)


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
