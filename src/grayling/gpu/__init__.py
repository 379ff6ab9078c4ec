"""The GPU back end. This module is light, so that a machine without a GPU never pays for importing CuPy."""

import ctypes
import importlib.util
from functools import cache

INSTALL_HINT = "Install grayling[cuda12] or grayling[cuda13], by the CUDA version that nvidia-smi shows."


@cache
def absence() -> str | None:
    """Why there is no GPU to try, if there is none."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "this machine has no NVIDIA driver"
    if importlib.util.find_spec("cupy") is None:
        return "CuPy is not installed (it comes with grayling[cuda12] or grayling[cuda13])"
    count = ctypes.c_int()
    if (status := driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))) or not count.value:
        return f"the NVIDIA driver offers no GPU to this process (CUDA status {status})"
    return None
