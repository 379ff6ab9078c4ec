"""The GPU back end. This module is light, so that a machine without a GPU never pays for importing CuPy."""

import ctypes
import importlib.util
from functools import cache

INSTALL_HINT = "Install grayling[cuda12] or, if nvidia-smi shows CUDA 13 and the card is no V100, grayling[cuda13]."
# By NVRTC's major version: the least compute capability, and a card that has it.
LEAST_CARDS = {12: (70, "V100"), 13: (75, "T4")}
_TO_CUDA_12 = "run `pip uninstall cupy-cuda13x nvidia-cuda-nvrtc`, and install grayling[cuda12]"


def misfit(capability: int, driver: int, compiler: int) -> str | None:
    """Why the kernels cannot run, given the card's capability as 70 for 7.0 and the other two's major CUDA versions."""
    (oldest, example), (least, _) = LEAST_CARDS[12], LEAST_CARDS[min(max(compiler, 12), 13)]
    card = f"the card has compute capability {capability / 10}"
    if capability < oldest:
        return f"{card}, and Grayling needs {oldest / 10}, as a {example} has"
    if capability < least:
        return f"{card}, and NVRTC {compiler} needs {least / 10}: {_TO_CUDA_12}"
    if driver < compiler:
        remedy = _TO_CUDA_12 if driver == 12 else "update the driver"
        return f"NVRTC {compiler} is installed, whose kernels this CUDA {driver} driver refuses: {remedy}"
    return None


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
