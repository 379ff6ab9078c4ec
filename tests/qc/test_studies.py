"""From reads to verdicts."""

import csv
import re
import shutil

import pytest
from real_reads import AIRWAY
from studies import errors, simulate_study
from whole_runs import succeed


@pytest.mark.slow
@pytest.mark.parametrize("faulty", [True, False])
def test_each_planted_fault_is_named_and_nothing_else(tmp_path, faulty):
    found = errors(*simulate_study(tmp_path, 4, faulty, pairs=100_000, genes=400, threads=2))
    assert found == {"missed": 0, "false_alarms": 0, "wrong_pairs": 0, "given_a_donor": 21 if faulty else 24}


def test_real_samples_beside_mouse_reads_and_a_library_given_twice(shared_data, tmp_path):
    airway = shared_data / "airway-chr1"
    succeed("index", airway / "gencode.v28.transcripts.1.1.10M.fa.gz", "-o", tmp_path / "index")
    for name, start in {
        **{name: airway / name for name in AIRWAY},
        "mouse": shared_data / "mouse/GLDS-104_GC1",
    }.items():
        reads = "-1", f"{start}_R1.fastq.gz", "-2", f"{start}_R2.fastq.gz"
        outputs = "--write-sketch", tmp_path / f"{name}.parquet", "-o", tmp_path / name
        succeed("quant", "-i", tmp_path / "index", *reads, *outputs)
    shutil.copytree(tmp_path / AIRWAY[0], tmp_path / "twice")
    shutil.copy(tmp_path / f"{AIRWAY[0]}.parquet", tmp_path / "twice.parquet")

    def column(key, *names):
        outputs = "--table", tmp_path / "t.tsv", "-o", tmp_path / "r.html"
        succeed("report", *(tmp_path / name for name in names), "--sketches", tmp_path, *outputs)
        rows = {
            row["sample"]: row for row in csv.DictReader((tmp_path / "t.tsv").read_text().splitlines(), delimiter="\t")
        }
        return [rows[name][key] for name in names]

    assert column("status", *AIRWAY) == ["fine", "fine", "check", "fine"]
    assert re.search(r"too shallow. The median sample has 1\d,\d{3} bases", (tmp_path / "r.html").read_text("utf-8"))
    assert column("status", *AIRWAY, "mouse", "twice") == ["check", "fine", "check", "fine", "failed", "check"]
