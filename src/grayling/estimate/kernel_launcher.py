"""The seam for the kernels of kernels/posterior/: each runs on every item, and takes one struct."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from grayling import _solve

Array = Any  # in the device's memory

_FAMILIES = (
    "family_members family_cells family_visits visit_tiles tile_rows row_members row_weights lane_counts lane_noise "
    "inverse_lengths unique_counts"
)


def _struct(pointers: str, numbers: str = "") -> np.dtype[Any]:
    return np.dtype([(name, np.uint64) for name in pointers.split()] + [(name, np.int64) for name in numbers.split()])


LAPLACE = _struct(f"{_FAMILIES} centers rates estimates added genes cells directions spreads")
CHAIN = _struct(f"{_FAMILIES} shapes directions rivals counts rates fragments dealt visits", "key slides")
PERCEPTRON = _struct("inputs weights outputs", "items")
STRUCTS = {"approximate_families": LAPLACE, "deal_tiles": CHAIN, "draw_families": CHAIN, "judge_items": PERCEPTRON}


class Kernels(Protocol):
    def hold(self, arrays: Mapping[str, NDArray[Any]]) -> dict[str, Array]:
        """Kernels may write to these, and so on the CPU to the arrays themselves."""
        ...

    def empty(self, count: int, dtype: DTypeLike) -> Array: ...

    def fetch(self, array: Array) -> NDArray[Any]:
        """Flat, and valid until the next launch."""
        ...

    def launch(self, name: str, count: int, fields: Mapping[str, Any]) -> None:
        """`fields` has those of the kernel's struct: arrays, None for a null pointer, and whole numbers."""
        ...


@dataclass(frozen=True)
class CpuKernels:
    threads: int

    def hold(self, arrays: Mapping[str, NDArray[Any]]) -> dict[str, Array]:
        return {name: np.ascontiguousarray(array).reshape(-1) for name, array in arrays.items()}

    def empty(self, count: int, dtype: DTypeLike) -> Array:
        """Aligned for vector instructions."""
        size = count * np.dtype(dtype).itemsize
        memory = np.empty(size + 64, np.uint8)
        return memory[-memory.ctypes.data % 64 :][:size].view(dtype)

    def fetch(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def launch(self, name: str, count: int, fields: Mapping[str, Any]) -> None:
        given = (fields[field] for field in STRUCTS[name].names or ())
        values = tuple(each.ctypes.data if isinstance(each, np.ndarray) else each or 0 for each in given)
        getattr(_solve, name)(count, np.array(values, STRUCTS[name]).tobytes(), self.threads)
