"""Runs the tests of on_device/ against the emulation, in a process that has AddressSanitizer's allocator."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from grayling.gpu.sources import MODULES, source_of
from grayling.threads import available_cores, map_threads

HERE = Path(__file__).parent

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sanitizer is preloaded in Linux's way")


@pytest.fixture(scope="module")
def emulated(request):
    """Runs Python with the emulation as CuPy. Built kernels stay in pytest's cache, under a hash of their source."""
    folder = request.config.cache.mkdir("emulation")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(HERE / "emulation")
        from emulated_kernels import build
    subprocess.run(
        ["g++", "-shared", "-fPIC", HERE / "emulation/driver.cpp", "-o", folder / "libcuda.so.1"], check=True
    )
    map_threads(lambda module: build(source_of(module), folder), MODULES, available_cores())
    runtimes = [
        subprocess.check_output(["g++", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so")
    ]
    environment = os.environ | {
        "ASAN_OPTIONS": "detect_leaks=0",
        "EMULATION_BUILD": str(folder),
        "LD_LIBRARY_PATH": str(folder),
        "LD_PRELOAD": " ".join(runtimes),
        "PYTHONPATH": os.pathsep.join([str(HERE / "emulation"), *sys.path]),
    }

    def run(*arguments, **variables):
        command = [sys.executable, *arguments]
        return subprocess.run(command, env=environment | variables, text=True, capture_output=True, timeout=1200)

    return run


def test_the_device_tests_pass(emulated):
    # Capturing at the level of files would lose the sanitizer's report.
    result = emulated("-m", "pytest", "-qrs", "--capture=sys", "-p", "no:cacheprovider", HERE / "on_device")
    assert result.returncode == 0, result.stdout + result.stderr
    skips = [line for line in result.stdout.splitlines() if line.startswith("SKIPPED")]
    assert all("shared data folder is absent" in skip for skip in skips), skips


def test_a_driver_without_a_device_costs_no_import_of_cupy(emulated):
    script = "import sys; from grayling import devices; print(*devices.device_note('auto'), 'cupy' in sys.modules)"
    result = emulated("-c", script, CUDA_VISIBLE_DEVICES="")
    assert result.stdout == "no GPU used: the NVIDIA driver offers no GPU to this process (CUDA status 100) False\n"
