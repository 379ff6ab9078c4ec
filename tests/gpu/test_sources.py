import re
import sys
from importlib.metadata import requires
from importlib.resources import files

import pytest

from grayling.errors import GraylingError
from grayling.gpu import LEAST_CARDS, misfit, nvrtc
from grayling.gpu.sources import MODULES, source_of

needs_nvrtc = pytest.mark.skipif(sys.platform != "linux", reason="NVRTC has no wheel for this system")


@needs_nvrtc
@pytest.mark.parametrize("architecture", ["least", "sm_80", "sm_90"])
@pytest.mark.parametrize("module", MODULES)
def test_nvrtc_compiles_every_kernel_without_a_warning(module, architecture):
    source, least = source_of(module), LEAST_CARDS[int(nvrtc.version().partition(".")[0])][0]
    compiled = nvrtc.compile_source(source, architecture.replace("least", f"sm_{least}"))
    assert [line for line in compiled.log.splitlines() if "Architectures prior to" not in line] == []
    kernels = re.findall(r"^(?:ENTRY |\w*PHASE\()(\w+)", source, re.MULTILINE)
    assert kernels
    assert [name for name in kernels if f".text.{name}\0".encode() not in compiled.machine_code] == []


def test_every_installed_header_and_entry_point_is_in_some_module():
    pasted = set(re.findall(r'^#line 1 "(.+)"', "".join(map(source_of, MODULES)), re.MULTILINE))
    folders = [
        "kernels",
        "gpu/cuda",
        *(f"kernels/{step}" for step in ("place", "splice", "weigh", "solve", "posterior")),
    ]
    found = {f"{folder}/{file.name}" for folder in folders for file in (files("grayling") / folder).iterdir()}
    assert pasted == {name for name in found if name.endswith((".h", ".cu"))}


@needs_nvrtc
def test_a_fault_is_reported_at_its_own_file_and_line():
    line = (files("grayling") / "kernels/sort.h").read_text().split("void sort_list")[0].count("\n") + 1
    with pytest.raises(GraylingError, match=rf"kernels/sort.h\({line}\)"):
        nvrtc.compile_source(source_of("weigh").replace("void sort_list", "nothing sort_list"), "sm_90")


@pytest.mark.parametrize(
    ("machine", "said"),
    [
        ((70, 13, 13), "capability 7.0, and NVRTC 13 needs 7.5: run `pip uninstall cupy-cuda13x nvidia-cuda-nvrtc`"),
        ((80, 12, 13), "this CUDA 12 driver refuses: run `pip uninstall cupy-cuda13x nvidia-cuda-nvrtc`"),
        ((80, 11, 12), "this CUDA 11 driver refuses: update the driver"),
        ((60, 12, 12), "capability 6.0, and Grayling needs 7.0, as a V100 has"),
    ],
)
def test_a_card_driver_and_compiler_that_do_not_fit_get_their_remedy(machine, said):
    assert said in misfit(*machine)


def test_those_that_fit_get_no_complaint():
    assert [misfit(*machine) for machine in [(70, 13, 12), (70, 12, 12), (75, 13, 13), (120, 13, 13)]] == [None] * 4


def test_the_extra_for_tests_brings_no_compiler_that_would_displace_that_of_cuda12():
    compilers = [each for each in requires("grayling") if each.startswith("nvidia-cuda-nvrtc")]
    assert [each.startswith("nvidia-cuda-nvrtc-cu12") for each in compilers] == [True]
