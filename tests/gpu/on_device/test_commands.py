"""Choosing the device, and the commands that run on it."""

import functools

import cupy
import numpy as np
import pytest
from click.testing import CliRunner
from made_evidence import evidence_from

from grayling import devices
from grayling.align import align_reads
from grayling.cli import cli
from grayling.devices import open_aligner
from grayling.errors import GraylingError
from grayling.evaluation import gpu_timing
from grayling.gpu import check, device, selftest
from grayling.options import AlignOptions, EstimateOptions
from grayling.pipeline import Run, estimate
from grayling.store.abundance import read_abundance
from grayling.store.evidence import read_evidence
from grayling.store.index import write_index

EVIDENCE = evidence_from({(0,): 100, (0, 1): 90})


@pytest.fixture
def untested(monkeypatch):
    """As in a new process."""
    monkeypatch.setattr(selftest, "fault_of", functools.cache(selftest.fault_of.__wrapped__))
    monkeypatch.setattr(devices, "START_SECONDS", 0)
    monkeypatch.setattr(devices, "_UPLOAD_SECONDS", 0)


def test_quant_takes_the_gpu_and_records_it(trial, tmp_path, untested):
    gpu, cpu = (quant(trial, tmp_path, name, "--keep-evidence")[0] for name in ("auto", "cpu"))
    assert (gpu.library.device, gpu.fit.device, cpu.library.device, cpu.fit.device) == ("gpu", "gpu", "cpu", "cpu")
    evidence = [read_evidence(tmp_path / name / "evidence.parquet") for name in ("cpu", "auto")]
    assert selftest.evidence_difference(*evidence) is None
    np.testing.assert_allclose(gpu.counts, cpu.counts, rtol=1e-3, atol=1e-2)


def test_a_passed_self_test_is_remembered_for_that_card_alone(monkeypatch, launches):
    def is_run(**options):
        launches.clear()
        assert selftest.fault_of.__wrapped__("estimation", **options) is None
        return bool(launches)

    assert [is_run(), is_run(), is_run(anew=True)] == [True, False, True]
    monkeypatch.setattr(device, "identity", lambda: "another driver")
    assert is_run()
    monkeypatch.setattr(selftest, "solver_difference", lambda evidence: "wrong")
    assert [selftest.fault_of.__wrapped__("estimation", anew) for anew in (True, False)] == ["wrong"] * 2


def quant(trial, folder, name, *options):
    write_index(folder / "index", trial.index)
    lane = trial.lanes(folder)[-1]
    arguments = "quant", "-i", folder / "index", "-1", lane.first, "-2", lane.second, "-o", folder / name, *options
    result = CliRunner().invoke(cli, [*map(str, arguments), "--device", name], catch_exceptions=False)
    return read_abundance(folder / name / "abundance.parquet"), result.output


def test_auto_leaves_a_small_job_to_the_cpu(trial, tmp_path, launches):
    abundance, said = quant(trial, tmp_path, "auto")
    assert (abundance.library.device, abundance.fit.device, launches) == ("cpu", "cpu", [])
    assert "no GPU used: auto takes one only for a large job" in said


def test_bam_outputs_are_the_cpus(trial, tmp_path):
    pytest.importorskip("pysam")
    for name in "cpu", "gpu":
        bams = "--write-bam", tmp_path / f"{name}.bam", "--genome-bam", tmp_path / name / "genome.bam"
        abundance, said = quant(trial, tmp_path, name, *bams)
    assert abundance.fit.device == "gpu" and "the CPU aligns" in said
    for pattern in "{}.bam", "{}/genome.bam":
        assert (tmp_path / pattern.format("gpu")).read_bytes() == (tmp_path / pattern.format("cpu")).read_bytes()


def test_a_sort_without_memory_is_explained(monkeypatch):
    def refuse(keys):
        raise MemoryError("std::bad_alloc")

    monkeypatch.setattr(cupy, "argsort", refuse)
    with pytest.raises(GraylingError, match=r"^The GPU ran out of memory"):
        device.sorted_order(device.zeros(3, np.uint64))


@pytest.mark.parametrize("kernel", ["align_bands", "finish_rescues", "tally_fragments", "count_bases", "move_targets"])
def test_a_gpu_that_gives_wrong_answers_is_not_used(trial, untested, monkeypatch, kernel):
    launch = device.Module.launch
    monkeypatch.setattr(
        device.Module, "launch", lambda self, name, *rest, **more: name == kernel or launch(self, name, *rest, **more)
    )

    def choose(name):
        if kernel == "move_targets":
            fit = estimate(EVIDENCE, EstimateOptions(), Run(1, name)).fit
            return fit.device, fit.warnings
        aligner, warnings = open_aligner(trial.index.tables, 1, name)
        return aligner.name, warnings

    chosen, (warning,) = choose("auto")
    assert chosen == "cpu"
    assert warning.startswith("The GPU failed its self-test") and warning.endswith("on the CPU instead.")
    with pytest.raises(GraylingError, match=r"^The GPU failed its self-test .* Use --device cpu\.$"):
        choose("gpu")


def test_a_compiler_that_cannot_start_is_explained(untested, monkeypatch):
    def refuse(module):
        raise RuntimeError("Failed to find\nCUDA headers.")

    monkeypatch.setattr(device, "kernels_of", refuse)
    (warning,) = estimate(EVIDENCE, EstimateOptions(), Run(1, "auto")).fit.warnings
    assert "(Failed to find CUDA headers)" in warning


def test_too_little_memory_for_the_index(trial, monkeypatch):
    selftest.require_sound("alignment")
    monkeypatch.setattr(device, "free_memory", lambda: 100_000_000)
    message = "This index needs 0.27 GB of GPU memory, but 0.10 GB are free."
    aligner, warnings = open_aligner(trial.index.tables, 1, "auto")
    assert (aligner.name, warnings) == ("cpu", [f"{message} Aligning on the CPU instead."])
    with pytest.raises(GraylingError, match=f"^{message} Use --device cpu.$"):
        open_aligner(trial.index.tables, 1, "gpu")


def test_batches_shrink_with_free_memory_and_running_out_is_explained(trial, tmp_path, card, monkeypatch):
    roomy, _ = open_aligner(trial.index.tables, 1, "gpu")
    monkeypatch.setattr(card, "capacity", card.used + 300_000_000)
    tight, _ = open_aligner(trial.index.tables, 1, "gpu")
    assert 1000 < tight.batch_size < roomy.batch_size / 10
    card.capacity = card.used + 2_500_000
    with pytest.raises(GraylingError, match="ran out of memory"):
        align_reads(trial.index, trial.lanes(tmp_path), AlignOptions(), aligner=tight)


def test_gpu_check(monkeypatch, tmp_path):
    monkeypatch.setattr(check, "compare_devices", functools.partial(check.compare_devices, fragments=200))
    monkeypatch.setattr(gpu_timing, "time_devices", functools.partial(gpu_timing.time_devices, genes=10))
    monkeypatch.setattr(gpu_timing, "_SIMULATED", 1000)
    monkeypatch.setenv("CUPY_CACHE_DIR", str(tmp_path))
    lines = CliRunner().invoke(cli, ["gpu-check", "--pairs", "2000"], catch_exceptions=False).output.splitlines()
    assert sum("classes exactly" in line for line in lines) == 6 + 2
    for start in "find_records", "verify_texts", "plan_gaps", "weigh_rows":
        assert any(line.strip().startswith(start) and line.endswith(" ms") for line in lines)
    assert "on 2,000 simulated pairs" in lines[-8]
    assert [line.split(" | ")[0] for line in lines[-4:-2]] == ["| gzip", "| BGZF"]
    assert lines[-1] == "passed"
