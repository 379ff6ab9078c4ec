"""CUDA source built for the host with sanitizers, and launched one thread at a time in shuffled order."""

import ctypes
import hashlib
import os
import re
import subprocess
import threading
from pathlib import Path

import numpy as np
from emulated_memory import current_stream, is_device_address, ndarray

SHIM = Path(__file__).with_name("device.h")
FLAGS = ["-std=c++17", "-O1", "-g1", "-ffp-contract=off", "-fno-strict-aliasing", "-Wno-unknown-pragmas", "-fPIC"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]

_shuffler = np.random.default_rng(1)
_building = threading.Lock()


def build(code, folder):
    library = Path(folder) / f"{hashlib.sha256((code + SHIM.read_text() + repr(FLAGS)).encode()).hexdigest()}.so"
    if not library.exists():
        compiler = ["g++", "-x", "c++", "-", *FLAGS]
        environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
        options = {"text": True, "check": True, "env": environment, "stdout": subprocess.PIPE}
        expanded = subprocess.run([*compiler, "-E", "-D__CUDACC__"], input=code, **options).stdout
        source = code + "".join(f"EMULATE({name})\n" for name in re.findall(r"__global__ void\s+(\w+)", expanded))
        linking = ["-shared", "-Wl,-Bsymbolic", "-o", library.with_suffix(".part")]
        subprocess.run([*compiler, *SANITIZERS, "-include", SHIM, *linking], input=source, **options)
        library.with_suffix(".part").rename(library)
    return library


class RawModule:
    def __init__(self, *, code, options):
        assert isinstance(code, str) and isinstance(options, tuple)
        self._code = code

    def compile(self):
        with _building:
            # A PyDLL keeps the interpreter lock, so one launch at a time has the thread and block numbers.
            self._library = ctypes.PyDLL(build(self._code, os.environ["EMULATION_BUILD"]))

    def get_function(self, name):
        self.compile()
        return RawKernel(self._library, name)


class RawKernel:
    def __init__(self, library, name):
        self._name, self._run = name, library[f"run_{name}"]
        rows = np.zeros((32, 3), np.intc)
        count = library[f"describe_{name}"](ctypes.c_void_p(rows.ctypes.data))
        self._parameters = [(chr(kind), size, is_pointer) for kind, size, is_pointer in rows[:count].tolist()]

    def __call__(self, grid, block, args):
        assert isinstance(grid, tuple) and isinstance(block, tuple) and isinstance(args, tuple)
        columns, rows = (*grid, 1)[:2]
        assert len(grid) <= 2 and 0 < columns < 2**31 and 0 < rows < 2**16 and len(block) == 1 and 0 < block[0] <= 1024
        if len(args) != len(self._parameters):
            raise TypeError(f"{self._name} takes {len(self._parameters)} arguments, not {len(args)}")
        values = [self._by_value(at, value, *self._parameters[at]) for at, value in enumerate(args)]
        assert sum(value.nbytes for value in values) <= 4096

        def run():
            addresses = np.array([value.ctypes.data for value in values], np.uintp)
            shape = np.array([columns, rows, *block], np.uintc)
            threads = _shuffler.permutation(columns * rows * block[0])
            self._run(*(ctypes.c_void_p(array.ctypes.data) for array in (addresses, shape, threads)))

        current_stream().enqueue(run)

    def _by_value(self, at, value, kind, size, is_pointer):
        """CUDA copies bytes and checks nothing, so all that it would silently misread is refused."""
        if is_pointer:
            fits = isinstance(value, ndarray) and value.is_contiguous
            if fits and kind == "V":  # structs lie in bytes, or in numbers of their members' type
                fits = value.nbytes % size == 0
            elif fits:
                fits = (value.dtype.kind, value.dtype.itemsize) == (kind, size)
        else:
            fits = isinstance(value, np.ndarray | np.generic) and value.size == 1
            fits = fits and (value.dtype.kind, value.dtype.itemsize) == (kind, size)
        if not fits:
            raise TypeError(f"argument {at} of {self._name} must be {kind}{size}{'*' * is_pointer}, not {value!r}")
        if is_pointer:
            return np.array([value.data.ptr], np.uintp)
        for pointer in _pointers(value.base) if kind == "V" else []:
            if pointer and not is_device_address(pointer):
                raise TypeError(f"argument {at} of {self._name} points outside the device's memory")
        return np.array(value)


def _pointers(struct):
    for name in struct.dtype.names:
        if struct[name].dtype.names:
            yield from _pointers(struct[name])
        elif struct[name].dtype == np.uint64:
            yield from struct[name].ravel().tolist()
