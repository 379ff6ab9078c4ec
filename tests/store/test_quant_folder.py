import gzip
import json
import resource
import signal
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from made_evidence import evidence_from, random_evidence

from grayling.estimate import estimate
from grayling.options import EstimateOptions
from grayling.store.abundance import read_abundance
from grayling.store.evidence import read_evidence, write_evidence
from grayling.store.quant_folder import write_quant_folder


@pytest.fixture(scope="module")
def abundance():
    """Gene a has two isoforms and unspliced RNA; t2 and t3 are alike; t4 has no gene and no fragments."""
    evidence = evidence_from(
        {(0,): 100, (1,): 200, (2, 3): 100, (5,): 100},
        lengths=[100, 400, 500, 500, 300, 9000],
        genes=["a", "a", "b", "b", None, "a"],
        kinds=[0, 0, 0, 0, 0, 1],
        categories=[None, None, "rRNA", None, None, None],
        unaligned=300,
    )
    return estimate(evidence, EstimateOptions(estimator="em", bootstraps=3))


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_quant_sf_has_transcripts_alone(abundance, tmp_path):
    write_quant_folder(tmp_path, abundance)
    assert (tmp_path / "quant.sf").read_text().splitlines() == [
        "Name\tLength\tEffectiveLength\tTPM\tNumReads",
        "t0\t200\t100.000\t588235.294118\t100.000",
        "t1\t500\t400.000\t294117.647059\t200.000",
        "t2\t600\t500.000\t58823.529412\t50.000",
        "t3\t600\t500.000\t58823.529412\t50.000",
        "t4\t400\t300.000\t0.000000\t0.000",
    ]


def test_genes_and_shares(abundance, tmp_path):
    write_quant_folder(tmp_path, abundance)
    genes = pq.read_table(tmp_path / "genes.parquet").to_pydict()
    assert genes["gene"] == ["a", "b", "t4"]
    assert genes["count"] == pytest.approx([300, 100, 0])
    assert genes["effective_length"] == pytest.approx([200, 500, 300])
    assert genes["unspliced_share"] == pytest.approx([0.25, 0, 0])
    assert (tmp_path / "quant.genes.sf").read_text().splitlines()[1] == "a\t300.0\t200.000\t882352.941176\t300.000"
    assert abundance.shares == {"unspliced": pytest.approx(0.2), "rRNA": pytest.approx(0.1), "mitochondrial": None}


def test_the_salmon_layout(abundance, tmp_path):
    write_quant_folder(tmp_path, abundance)
    text = (tmp_path / "aux_info/meta_info.json").read_text()
    meta = json.loads(text)
    assert "salmon_version" in text.splitlines()[1]
    assert (meta["program"], meta["samp_type"], meta["library_types"]) == ("grayling", "bootstrap", ["IU"])
    assert (meta["num_valid_targets"], meta["num_mapped"], meta["percent_mapped"]) == (5, 400, 50)
    replicates = np.frombuffer(gzip.decompress((tmp_path / "aux_info/bootstrap/bootstraps.gz").read_bytes()), "<f8")
    assert replicates.reshape(meta["num_bootstraps"], 5).tolist() == abundance.bootstraps.tolist()
    assert gzip.decompress((tmp_path / "aux_info/bootstrap/names.tsv.gz").read_bytes()) == b"t0\tt1\tt2\tt3\tt4\n"
    assert json.loads((tmp_path / "lib_format_counts.json").read_text())["strand_mapping_bias"] == 0.75
    assert (tmp_path / "libParams/flenDist.txt").read_text() == "0\t0.25\t0.75\n"


def test_abundance_parquet_reads_back(abundance, tmp_path):
    write_quant_folder(tmp_path, abundance)
    np.testing.assert_equal(
        asdict(read_abundance(tmp_path / "abundance.parquet")),
        asdict(abundance) | dict.fromkeys(["bootstraps", "gene_intervals", "taken", "sharing"]) | {"sparse_counts": []},
    )
    table = pq.read_table(tmp_path / "abundance.parquet").to_pydict()
    assert table["group"] == [None, None, "t2", "t2", None, None]
    assert table["unique_count"] == [100, 200, 0, 0, 0, 100]


def test_a_new_result_replaces_all_of_the_old_and_nothing_else(abundance, tmp_path):
    plain = estimate(evidence_from({(0,): 5}), EstimateOptions())
    write_quant_folder(tmp_path / "fresh", plain)
    write_quant_folder(tmp_path / "used", abundance)
    theirs = {"notes.txt": b"mine", "aux_info/notes.txt": b"mine too", "evidence.parquet": b"kept"}
    for name, content in theirs.items():
        (tmp_path / "used" / name).write_bytes(content)
    write_quant_folder(tmp_path / "used", plain)
    assert contents(tmp_path / "used") == contents(tmp_path / "fresh") | theirs


def test_quant_leaves_no_evidence_of_an_earlier_run(study, tmp_path):
    study.run(tmp_path, *study.reads, "--keep-evidence")
    assert read_evidence(tmp_path / "evidence.parquet").library.paired
    study.run(tmp_path, *study.reads[:2], "--keep-evidence")
    assert not read_evidence(tmp_path / "evidence.parquet").library.paired
    study.run(tmp_path, *study.reads)
    assert not (tmp_path / "evidence.parquet").exists()


def test_ctrl_c_at_any_rename_restores_the_earlier_result_and_none_shows_a_mixture(abundance, tmp_path, monkeypatch):
    newer = estimate(random_evidence(0), EstimateOptions())
    write_quant_folder(tmp_path / "new", newer)
    write_quant_folder(folder := tmp_path / "out", abundance)
    before, after, rename = contents(folder), contents(tmp_path / "new"), Path.replace

    def interrupted(source, destination):
        nonlocal renames
        rename(source, destination)
        # What a kill at this moment would leave.
        now = contents(folder)
        assert "quant.sf" not in now or {name: now[name] for name in now if name[0] != "."} in (before, after)
        assert set(before.values()) <= set(now.values())
        if (renames := renames - 1) == 0:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    for limit in range(1, len(before) + len(after) + 1):
        renames = limit
        with pytest.raises(KeyboardInterrupt):
            write_quant_folder(folder, newer)
        assert contents(folder) == before


def test_a_full_disk_is_one_error_and_costs_nothing(abundance, tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    write_evidence(tmp_path / "evidence.parquet", random_evidence(0))
    write_quant_folder(tmp_path / "used", abundance)
    before = contents(tmp_path)
    for folder in "used", "fresh":
        command = [sys.executable, "-m", "grayling", "estimate", "evidence.parquet", "-o", folder, "--device", "cpu"]
        result = subprocess.run(command, cwd=tmp_path, preexec_fn=limit_file_size, capture_output=True, text=True)
        assert result.returncode == 1
        assert result.stderr.startswith(f"error: Cannot write the result to {folder}: ")
    assert contents(tmp_path) == before
    assert not (tmp_path / "fresh").exists()
