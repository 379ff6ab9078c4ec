"""The part of CuPy that the driver uses, over NumPy. test_cupy_calls.py holds it to the real one."""

from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
from emulated_kernels import RawModule
from emulated_memory import OutOfMemoryError, Stream, card, computed, current_stream, empty, ndarray

__all__ = ["RawModule", "argsort", "concatenate", "cuda", "cumsum", "empty", "ndarray", "zeros"]
__version__ = "emulation"


def zeros(shape, dtype):
    return computed(lambda: np.zeros(shape, dtype), [], shape, dtype)


def cumsum(a):
    assert a.size and a.dtype == np.int64
    return computed(np.cumsum, [a], a.size, np.int64)


def argsort(a):
    """Equal keys come in reverse, so that nothing can lean on a stable sort."""
    assert a.size
    return computed(lambda keys: len(keys) - 1 - np.argsort(keys[::-1], kind="stable"), [a], a.size, np.int64)


def concatenate(tup):
    return computed(lambda *parts: np.concatenate(parts), tup, sum(part.size for part in tup), tup[0].dtype)


def get_default_memory_pool():
    return SimpleNamespace(free_all_blocks=lambda: None)


get_default_pinned_memory_pool = get_default_memory_pool


class Device(nullcontext):
    id = 0
    compute_capability = "90"


class CUDARuntimeError(RuntimeError):
    pass


class CUDADriverError(RuntimeError):
    pass


cuda = SimpleNamespace(
    Device=Device,
    Stream=Stream,
    get_current_stream=current_stream,
    get_elapsed_time=lambda start_event, end_event: 1000 * (end_event.time - start_event.time),
    driver=SimpleNamespace(CUDADriverError=CUDADriverError),
    memory=SimpleNamespace(OutOfMemoryError=OutOfMemoryError),
    nvrtc=SimpleNamespace(getVersion=lambda: (13, 0)),
    runtime=SimpleNamespace(
        CUDARuntimeError=CUDARuntimeError,
        getDeviceProperties=lambda device: {"name": b"emulation", "uuid": b"0"},
        driverGetVersion=lambda: 13000,
        memGetInfo=lambda: (card.capacity - card.used, card.capacity),
    ),
)
