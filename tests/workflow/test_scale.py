"""Large studies. `python -m pytest -m slow -s` shows the figures."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest
from made_evidence import evidence_from
from workflow_runs import planned_jobs, write_study

from grayling.estimate import estimate
from grayling.options import EstimateOptions
from grayling.store.quant_folder import write_quant_folder

pytestmark = pytest.mark.slow


def test_a_dry_run_of_2000_samples_plans_every_one(tmp_path):
    rows = [[f"s{number}", f"s{number}_1.fq", f"s{number}_2.fq", "auto", ""] for number in range(2000)]
    for name in ["t.fa", *(name for row in rows for name in row[1:3])]:
        (tmp_path / name).touch()
    write_study(tmp_path, rows, reference={"transcripts": "t.fa"})
    jobs = planned_jobs(tmp_path, "config.yaml")
    assert (jobs["index"], jobs["align"], jobs["estimate"], jobs["collect"]) == (1, 2000, 2000, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss is in kB on Linux")
def test_collecting_500_samples_of_200000_transcripts_stays_under_4_gb(tmp_path):
    size, rng = 200_000, np.random.default_rng(1)
    genes = [f"g{number * 3 // 10}" for number in range(size)]
    evidence = evidence_from({(0,): 1}, size, genes=genes, lengths=rng.uniform(200, 3000, size).round())
    abundance = estimate(evidence, EstimateOptions(estimator="em"))
    counts = [rng.lognormal(2, 2, size).round(3) * (rng.random(size) < 0.05) for _ in range(4)]  # zeros are quick
    for number, one in enumerate(counts):
        write_quant_folder(tmp_path / f"real{number}", replace(abundance, counts=one))
    names = [f"s{number}" for number in range(500)]
    for number, name in enumerate(names):
        (tmp_path / name).symlink_to(f"real{number % 4}")

    process = subprocess.Popen([sys.executable, "-m", "grayling", "collect", *names, "-o", "matrices"], cwd=tmp_path)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    print(f"peak {usage.ru_maxrss / 1e6:.2f} GB, {usage.ru_utime + usage.ru_stime:.0f} s of CPU")
    assert process.returncode == 0
    assert usage.ru_maxrss < 4e6
    last = pq.read_table(tmp_path / "matrices/transcript_counts.parquet", columns=["s499"])["s499"]
    np.testing.assert_allclose(last, counts[3], atol=1e-9)
    for path in (tmp_path / "matrices").iterdir():
        path.unlink()
