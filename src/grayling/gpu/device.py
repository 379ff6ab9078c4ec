"""Every call to CuPy. The rest of the package holds device arrays only to slice them and to pass them to kernels.

Work goes to the calling thread's stream. Only `upload`, the downloads and `synchronize` wait for it. Copies and kernels
overlap because several threads work at once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import cupy
import cupyx
import numpy as np
from numpy.typing import DTypeLike, NDArray

from grayling.errors import GraylingError
from grayling.gpu.sources import OPTIONS, source_of
from grayling.kernels.structs import Struct
from grayling.threads import repeat_on_threads

Array = Any  # a cupy.ndarray of numbers; an array of structs is held as bytes

BLOCK_SIZE = 128  # small enough to launch whatever registers a kernel takes

_NO_MEMORY = "The GPU ran out of memory. Is another program using it?"
_timings: list[tuple[str, Any, Any]] | None = None


class Module:
    """One module's kernels. They are compiled at first use, and CuPy keeps the result on disk."""

    def __init__(self, module: str) -> None:
        self._module = cupy.RawModule(code=source_of(module), options=OPTIONS)
        self._kernel = cache(self._module.get_function)

    def compile(self) -> None:
        self._module.compile()

    def launch(self, name: str, count: int, *arguments: Any, replicates: int = 1) -> None:
        """Give a thread to each of `count` items. Whole numbers go as i64, and structs by value."""
        if count == 0:
            return
        values = tuple(map(_argument, (count, *arguments)))
        grid = (-(-count // BLOCK_SIZE), replicates)
        if _timings is None:  # a solver's passes are short enough for a context manager to show
            self._kernel(name)(grid, (BLOCK_SIZE,), values)
            return
        with _timed(name):
            self._kernel(name)(grid, (BLOCK_SIZE,), values)

    def sizes(self, *names: str) -> dict[str, int]:
        """The sizes of the structs that only kernels look into, as the module's `report_sizes` lists them."""
        sizes = empty(len(names), np.int64)
        self.launch("report_sizes", 1, sizes)
        return dict(zip(names, download(sizes).tolist(), strict=True))


@cache
def kernels_of(module: str) -> Module:
    return Module(module)


def _argument(value: Any) -> Any:
    if isinstance(value, Struct):
        return value.packed
    return np.int64(value) if isinstance(value, int) else value


def empty(count: int, dtype: DTypeLike = np.uint8) -> Array:
    return cupy.empty(count, dtype)


def zeros(count: int, dtype: DTypeLike) -> Array:
    return cupy.zeros(count, dtype)


def pinned(count: int, dtype: DTypeLike = np.uint8) -> NDArray[Any]:
    """Host memory that the device can copy by itself. CuPy takes it back for reuse when its last view is dropped."""
    memory: NDArray[Any] = cupyx.empty_pinned(count, dtype)
    return memory


def upload(array: NDArray[Any]) -> Array:
    return upload_fields({"array": array})["array"]


def send(flat: NDArray[Any]) -> Array:
    """Does not wait, so the caller has to keep `flat` as it is until something does."""
    copy = empty(flat.size, flat.dtype)
    if flat.size:
        with _timed("copies"):
            copy.set(flat)
    return copy


def upload_fields(fields: dict[str, Any]) -> dict[str, Any]:
    arrays = {
        name: np.ascontiguousarray(value).reshape(-1) for name, value in fields.items() if isinstance(value, np.ndarray)
    }
    copies = {name: send(flat.view(np.uint8) if flat.dtype.names else flat) for name, flat in arrays.items()}
    synchronize()
    return fields | copies


def download(array: Array) -> NDArray[Any]:
    return download_all([array])[0]


def download_all(arrays: Sequence[Array]) -> list[NDArray[Any]]:
    """With one wait."""
    copies = [pinned(array.size, array.dtype) if array.size else np.empty(0, array.dtype) for array in arrays]
    with _timed("copies"):
        for array, copy in zip(arrays, copies, strict=True):
            if array.size:
                array.get(out=copy, blocking=False)
    synchronize()
    return copies


def synchronize() -> None:
    cupy.cuda.get_current_stream().synchronize()


def prefix_sums(sizes: Array) -> Array:
    with _timed("scans and sorts"):
        return cupy.cumsum(sizes)


def run_totals(ends: Array, runs: int) -> list[int]:
    """The sum of each of `runs` equally long runs of sizes, from the prefix sums over all of them."""
    length = ends.size // runs
    lasts = download_all([ends[end - 1 : end] for end in range(length, ends.size + 1, length)])
    totals: list[int] = np.diff(np.concatenate(lasts), prepend=0).tolist()
    return totals


def sorted_order(keys: Array) -> Array:
    try:
        with _timed("scans and sorts"):
            return cupy.argsort(keys)
    except MemoryError as error:  # the sort's own work space does not raise CuPy's class
        raise GraylingError(_NO_MEMORY) from error


def joined(parts: Sequence[Array]) -> Array:
    return cupy.concatenate(parts)


def on_streams(step: Callable[[int], bool], workers: int) -> None:
    """As `repeat_on_threads`, with a stream for each thread. They see all that this thread has launched so far."""
    synchronize()
    card = cupy.cuda.Device()
    streams = [cupy.cuda.Stream(non_blocking=True) for _ in range(workers)]

    def step_on_stream(worker: int) -> bool:
        with card, streams[worker]:
            if not (more := step(worker)):
                synchronize()
            return more

    repeat_on_threads(step_on_stream, workers)


def name() -> str:
    card: bytes = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"]
    return card.decode()


def generations() -> tuple[int, int, int]:
    """The card's compute capability, and the major CUDA versions of the driver and the compiler."""
    driver, compiler = cupy.cuda.runtime.driverGetVersion() // 1000, cupy.cuda.nvrtc.getVersion()[0]
    return int(cupy.cuda.Device().compute_capability), driver, compiler


def identity() -> str:
    """The card, and the software between it and the kernels."""
    card, driver = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id), Path("/proc/driver/nvidia/version")
    versions = cupy.cuda.runtime.driverGetVersion(), cupy.cuda.nvrtc.getVersion(), cupy.__version__
    return repr((card["name"], card["uuid"], versions, driver.read_text() if driver.exists() else ""))


def free_memory() -> int:
    """On the card, once CuPy has given back all that is not in use, there and on the host."""
    cupy.get_default_memory_pool().free_all_blocks()
    cupy.get_default_pinned_memory_pool().free_all_blocks()
    free: int = cupy.cuda.runtime.memGetInfo()[0]
    return free


def require_memory(needed: int, purpose: str) -> None:
    if needed > (free := free_memory()):
        raise GraylingError(f"{purpose} needs {needed / 1e9:,.2f} GB of GPU memory, but {free / 1e9:,.2f} GB are free.")


@contextmanager
def explained() -> Iterator[None]:
    """Turns a failure of the device in the middle of a run into a message."""
    try:
        yield
    except cupy.cuda.memory.OutOfMemoryError as error:
        raise GraylingError(_NO_MEMORY) from error
    except (cupy.cuda.runtime.CUDARuntimeError, cupy.cuda.driver.CUDADriverError) as error:
        raise GraylingError(f"The GPU failed ({error}). Test it with `grayling gpu-check`.") from error


@contextmanager
def stopwatch() -> Iterator[dict[str, float]]:
    """On leaving, the result holds the device's seconds in each kernel. They add up only if one thread works."""
    global _timings
    seconds: dict[str, float] = defaultdict(float)
    timings: list[tuple[str, Any, Any]] = []
    _timings = timings
    try:
        yield seconds
    finally:
        _timings = None
    for phase, start, end in timings:
        end.synchronize()
        seconds[phase] += cupy.cuda.get_elapsed_time(start, end) / 1000


@contextmanager
def _timed(phase: str) -> Iterator[None]:
    if (timings := _timings) is None:
        yield
        return
    stream = cupy.cuda.get_current_stream()
    start = stream.record()
    yield
    timings.append((phase, start, stream.record()))
