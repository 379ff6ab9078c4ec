"""The profiles, on a real one-node Slurm that the shared benchmark folder starts."""

import json
import os
import re
import tempfile
from pathlib import Path

import pytest
from workflow_runs import AIRWAY, require, run, write_airway_study, write_study

pytestmark = pytest.mark.slow

# The node has 2 cores and 8 GB, and the plugin waits 40 s before it first asks about a job.
QUICKLY = "--cores 2 --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2"


@pytest.fixture
def on_slurm(shared_data, tmp_path):
    """Run a script beside Slurm, and return the jobs that `scontrol` knew of when it ended."""
    require("sbatch", "slurmctld", "slurmd", "munged", "ip")
    pytest.importorskip("snakemake_executor_plugin_slurm")
    if os.geteuid():
        pytest.skip("starting Slurm needs root")

    def on_slurm(script):
        script = f"set -e; {script}; scontrol --oneliner show job > jobs.txt"
        with tempfile.TemporaryDirectory() as state:
            Path(state).chmod(0o755)  # munged wants its socket's folder open to all, which pytest's are not
            run(shared_data.parent / "bench" / "with-slurm", state, "bash", "-c", script, cwd=tmp_path)
        return [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in (tmp_path / "jobs.txt").read_text().splitlines()]

    return on_slurm


def test_the_airway_samples_through_slurm(on_slurm, tmp_path, shared_data):
    write_airway_study(tmp_path, shared_data, compare={"samples": 1})
    sheet = tmp_path / "samples.csv"
    names = [*AIRWAY[:3], "dex +2 (#4)"]
    (tmp_path / "Ann's reads").symlink_to(shared_data / "airway-chr1")
    text = sheet.read_text().replace(str(shared_data / "airway-chr1"), "Ann's reads")
    sheet.write_text(text.replace(f"\n{AIRWAY[3]},", f"\n{names[3]},"))
    (tmp_path / "slurm").mkdir()  # such as people keep logs in; it must not hide the profile
    jobs = on_slurm(f"timeout -k 10 480 grayling run config.yaml --workflow-profile slurm {QUICKLY}")

    assert {job["JobState"] for job in jobs} <= {"COMPLETED", "COMPLETING"}
    assert sum("sample" in job["Comment"] for job in jobs) == 4, "align and estimate share a job"
    assert sum("summaries" in job["Comment"] for job in jobs) == 1
    assert not any("gpu" in job["TRES"] + job.get("TresPerJob", "") + job.get("TresPerNode", "") for job in jobs)
    for name in names:
        assert (
            json.loads((tmp_path / "results/quant" / name / "aux_info/meta_info.json").read_text())["num_mapped"]
            > 35_000
        )
    assert (
        (tmp_path / "results/matrices/transcript_counts.tsv")
        .read_text()
        .startswith("\t".join(["transcript_id", *names]))
    )


def test_only_the_gpu_rules_request_one_and_a_retry_asks_for_more(on_slurm, tmp_path, small_data):
    """The node's GPU is a placeholder, so the sample's job fails and is tried again."""
    rows = [["a", small_data / "sample1_1.fq.gz", small_data / "sample1_2.fq.gz", "auto", ""]]
    write_study(tmp_path, rows, reference={"transcripts": str(small_data / "transcripts.fa")})
    command = f"grayling run config.yaml --workflow-profile gpu --retries 1 {QUICKLY}"
    command += " --set-resources align:disk_mb=10 --config block=[]"
    index, first, second = on_slurm(f"CUDA_VISIBLE_DEVICES= timeout -k 10 480 {command} > run.log 2>&1 || true")

    assert (index["Partition"], index["JobState"], "TresPerJob" in index) == ("cpu", "COMPLETED", False)
    for job in (first, second):
        assert (job["Partition"], job["TresPerJob"]) == ("gpu", "gres:gpu:1")
    assert int(second["MinMemoryNode"].rstrip("M")) == pytest.approx(2 * int(first["MinMemoryNode"].rstrip("M")), abs=2)
    assert second["TimeLimit"] > first["TimeLimit"]
    assert "There is no GPU to use" in (tmp_path / "logs/align/a.log").read_text(), "the node knew the device too"


def test_the_paper_runs_to_its_end_without_a_number_of_cores(on_slurm, tmp_path):
    (tmp_path / "paper.yaml").write_text(
        "paper: {fragments: 20000, seeds: 1, peers: [], spike_ins: false, study: false}"
    )
    options = QUICKLY.removeprefix("--cores 2")
    jobs = on_slurm(f"timeout -k 10 600 grayling run paper.yaml paper --workflow-profile slurm {options}")
    assert len(jobs) == 5
    assert all(int(job["MinMemoryNode"].replace("G", "000").rstrip("M")) >= 3000 for job in jobs)
    assert "UNLIMITED" not in {job["TimeLimit"] for job in jobs}
    assert (tmp_path / "results/paper/index.html").exists()


def test_the_gpu_profile_sends_the_papers_measurements_to_a_card(on_slurm, tmp_path):
    (tmp_path / "paper.yaml").write_text("paper: {fragments: 10000, seeds: 1, peers: []}")
    target = "results/paper/work/simulation/runs.parquet"
    (job,) = on_slurm(f"timeout -k 10 600 grayling run paper.yaml {target} --workflow-profile gpu {QUICKLY}")
    assert (job["Partition"], job["TresPerJob"]) == ("gpu", "gres:gpu:1")
