import re
import sys
from importlib.resources import files

import pytest

from grayling.errors import GraylingError
from grayling.gpu import nvrtc
from grayling.gpu.sources import MODULES, source_of

needs_nvrtc = pytest.mark.skipif(sys.platform != "linux", reason="NVRTC has no wheel for this system")


@needs_nvrtc
@pytest.mark.parametrize("architecture", ["sm_80", "sm_90"])
@pytest.mark.parametrize("module", MODULES)
def test_nvrtc_compiles_every_kernel_without_a_warning(module, architecture):
    source = source_of(module)
    compiled = nvrtc.compile_source(source, architecture)
    assert compiled.log == ""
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
