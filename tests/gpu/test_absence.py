"""A machine without a GPU."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from made_evidence import evidence_from

from grayling import gpu
from grayling.cli import cli
from grayling.devices import aligning_device, device_note
from grayling.errors import GraylingError
from grayling.gpu import nvrtc
from grayling.options import EstimateOptions
from grayling.pipeline import Run, estimate
from grayling.reads import Lane

pytestmark = pytest.mark.skipif(not gpu.absence(), reason="this machine has a GPU")

EVIDENCE = evidence_from({(0,): 100, (0, 1): 90})


def test_auto_uses_the_cpu_with_a_note_and_no_warning():
    fit = estimate(EVIDENCE, EstimateOptions(), Run(1, "auto")).fit
    assert (fit.device, fit.warnings) == ("cpu", [])
    assert device_note("auto") == [f"no GPU used: {gpu.absence()}"]
    assert device_note("cpu") == []


def test_auto_imports_nothing_of_the_back_end():
    script = (
        "import sys, grayling.cli.quant; from grayling.devices import open_aligner;"
        "print(open_aligner(None, 1, 'auto')[0].name, [key for key in sys.modules if 'gpu.' in key or 'cupy' in key])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "cpu []\n"


def test_auto_weighs_the_reads_against_the_threads_and_the_index(tmp_path):
    def sized(name, size):
        with (tmp_path / name).open("wb") as file:
            file.truncate(int(size))
        return tmp_path / name

    def chosen(reads, index=3e8, threads=4, device="auto"):
        return aligning_device(device, [Lane(sized("reads", reads))], sized("index", index), threads)

    assert [chosen(1e8), chosen(1e9), chosen(1e9, threads=32), chosen(1e9, index=1e10)] == ["cpu", "auto", "cpu", "cpu"]
    assert chosen(1, device="gpu") == "gpu"
    assert aligning_device("auto", [Lane(Path(os.devnull))], sized("index", 1), 4) == "auto"


def test_asking_for_the_gpu_is_one_error():
    with pytest.raises(GraylingError, match=r"^There is no GPU to use: .*\. Use --device cpu\.$"):
        estimate(EVIDENCE, EstimateOptions(), Run(1, "gpu"))
    assert "--compile-only" in str(CliRunner().invoke(cli, ["gpu-check"]).exception)


@pytest.mark.skipif(sys.platform != "linux", reason="NVRTC has no wheel for this system")
def test_compile_only_names_each_architecture(monkeypatch):
    monkeypatch.setattr("grayling.cli.gpu_check.MODULES", ["scan", "transpose"])  # test_sources.py compiles them all
    result = CliRunner().invoke(cli, ["gpu-check", "--compile-only"], catch_exceptions=False)
    assert result.output.splitlines() == [
        f"{architecture}: compiled 2 modules with NVRTC {nvrtc.version()}" for architecture in ("sm_80", "sm_90")
    ]
