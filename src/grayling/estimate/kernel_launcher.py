"""The seam for the kernels of kernels/posterior/: each runs on every item, and takes one struct."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from grayling import _solve
from grayling.kernels.source import layout
from grayling.kernels.structs import HostStruct

Array = Any  # in the device's memory

LAPLACE = layout("kernels/posterior/laplace.h", "Laplace")
CHAIN = layout("kernels/posterior/gibbs.h", "Chain")
PERCEPTRON = layout("kernels/posterior/perceptron.h", "Perceptron")
STRUCTS = {"approximate_families": LAPLACE, "deal_tiles": CHAIN, "draw_families": CHAIN, "judge_items": PERCEPTRON}


class Launcher(Protocol):
    def hold(self, arrays: Mapping[str, NDArray[Any]]) -> dict[str, Array]:
        """Launcher may write to these, and so on the CPU to the arrays themselves."""
        ...

    def empty(self, count: int, dtype: DTypeLike) -> Array: ...

    def fetch(self, array: Array) -> NDArray[Any]:
        """Flat, and valid until the next launch."""
        ...

    def launch(self, name: str, count: int, fields: Mapping[str, Any]) -> None:
        """`fields` has those of the kernel's struct: arrays, None for a null pointer, and whole numbers."""
        ...


@dataclass(frozen=True)
class CpuLauncher:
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
        work = HostStruct(STRUCTS[name]).set(**{field: fields[field] for field in STRUCTS[name].names or ()})
        getattr(_solve, name)(count, work.packed.tobytes(), self.threads)
