"""Device memory and streams, as unforgiving as CUDA allows them to be.

An array has an allocation of exactly its size from the sanitizer's allocator, and starts as garbage. Work waits in its
stream until someone waits for that stream, so a missing synchronization reads garbage too.
"""

import bisect
import ctypes
import threading
import time
import weakref
from collections import deque
from types import SimpleNamespace

import numpy as np

GARBAGE = 0xA5

_libc = ctypes.CDLL(None)
_libc.memalign.restype, _libc.memalign.argtypes = ctypes.c_void_p, [ctypes.c_size_t] * 2
_libc.free.argtypes = [ctypes.c_void_p]
_local = threading.local()
_lock = threading.RLock()
_starts, _sizes = [], {}

card = SimpleNamespace(capacity=8 << 30, used=0, peak=0)


class OutOfMemoryError(MemoryError):
    pass


class Event:
    time = None

    def __init__(self, stream):
        self._stream = stream

    def synchronize(self):
        self._stream.synchronize()


class Stream:
    def __init__(self, non_blocking):
        assert non_blocking, "other streams wait for the default stream, which is not emulated"
        self._queue = deque()

    def __enter__(self):
        self._outer, _local.stream = current_stream(), self
        return self

    def __exit__(self, *error):
        _local.stream = self._outer

    def enqueue(self, work):
        self._queue.append(work)

    def synchronize(self):
        while self._queue:
            self._queue.popleft()()

    def record(self):
        event = Event(self)
        self.enqueue(lambda: setattr(event, "time", time.perf_counter()))
        return event


_default_stream = Stream(non_blocking=True)


def current_stream():
    return getattr(_local, "stream", _default_stream)


def is_device_address(address):
    with _lock:
        start = _starts[bisect.bisect_right(_starts, address) - 1] if _starts else None
        return start is not None and start <= address < start + _sizes[start]


class Allocation:
    def __init__(self, size):
        with _lock:
            if card.used + size > card.capacity:
                raise OutOfMemoryError(f"Out of memory allocating {size:,} bytes")
            card.used += size
            card.peak = max(card.peak, card.used)
            self.address = _libc.memalign(256, size) if size else 0
            if size:
                bisect.insort(_starts, self.address)
                _sizes[self.address] = size
                ctypes.memset(self.address, GARBAGE, size)
                weakref.finalize(self, _release, self.address, current_stream()).atexit = False


def _release(address, stream):
    """As in CuPy's pool, memory can be used again by the next work on the stream that it was allocated for."""
    with _lock:
        card.used -= _sizes.pop(address)
        _starts.remove(address)
    stream.enqueue(lambda: _libc.free(address))


class ndarray:
    """One dimension, and only the operations that the driver needs. NumPy cannot take it for one of its own."""

    def __init__(self, allocation, view):
        self._allocation, self.view = allocation, view
        self.dtype, self.size, self.nbytes, self.is_contiguous = (
            view.dtype,
            view.size,
            view.nbytes,
            view.flags.contiguous,
        )
        self.data = SimpleNamespace(ptr=view.ctypes.data if view.size else 0)

    def __array__(self, *arguments, **options):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    def __bool__(self):
        raise TypeError("This would wait for the device.")

    def __repr__(self):
        return f"<{self.size} {self.dtype} on the device>"

    def __getitem__(self, part):
        assert isinstance(part, slice)
        return ndarray(self._allocation, self.view[part])

    def astype(self, dtype):
        return computed(lambda values: values.astype(dtype), [self], self.size, dtype)

    def set(self, arr):
        assert (
            isinstance(arr, np.ndarray) and arr.dtype == self.dtype and arr.shape == (self.size,) and self.is_contiguous
        )
        view = self.view
        current_stream().enqueue(lambda: np.copyto(view, arr))

    def get(self, *, out, blocking):
        assert isinstance(out, np.ndarray) and out.dtype == self.dtype and out.shape == (self.size,)
        assert self.is_contiguous and not blocking
        view = self.view
        current_stream().enqueue(lambda: np.copyto(out, view))
        return out


def empty(shape, dtype):
    dtype = np.dtype(dtype)
    assert isinstance(shape, int) and dtype.kind in "biuf"
    allocation = Allocation(shape * dtype.itemsize)
    memory = (ctypes.c_char * (shape * dtype.itemsize)).from_address(allocation.address) if shape else bytearray()
    return ndarray(allocation, np.frombuffer(memory, dtype))


def computed(function, arrays, size, dtype):
    """A new array, which the current stream will fill with `function` of the arrays."""
    assert all(isinstance(array, ndarray) for array in arrays)
    result = empty(size, dtype)
    target, views = result.view, [array.view for array in arrays]
    current_stream().enqueue(lambda: np.copyto(target, function(*views)))
    return result
