"""RSEM's and kallisto's files, against the folder that they were made from."""

import csv
import gzip
import json

import h5py
import numpy as np
import pytest
from click.testing import CliRunner
from made_evidence import evidence_from
from workflow_runs import read_tsv

from grayling.cli.export import command
from grayling.errors import GraylingError
from grayling.estimate import estimate
from grayling.options import EstimateOptions
from grayling.store.quant_folder import write_quant_folder


@pytest.fixture
def folder(tmp_path):
    """Gene g has two isoforms and unspliced RNA, t2 has no gene, and the gene `off` is silent."""
    classes = {(0,): 30, (1,): 10, (0, 1): 40, (2,): 20, (5,): 9}
    evidence = evidence_from(classes, genes=["g", "g", None, "off", "off", "g"], kinds=[0] * 5 + [1], targets=6)
    write_quant_folder(tmp_path / "liver 1", estimate(evidence, EstimateOptions(estimator="em", bootstraps=3)))
    return tmp_path / "liver 1"


def export(folder, layout):
    output = folder.with_name("out")
    CliRunner().invoke(command, [str(folder), "--format", layout, "-o", str(output)], catch_exceptions=False)
    return output


def columns(path):
    with path.open() as file:
        return {name: list(cells) for name, *cells in zip(*csv.reader(file, delimiter="\t"), strict=True)}


def numbers(cells):
    return pytest.approx(list(map(float, cells)), abs=0.01, rel=1e-5)


def test_rsems_tables(folder):
    output = export(folder, "RSEM")
    isoforms, genes = (columns(output / f"liver 1.{level}.results") for level in ("isoforms", "genes"))
    shared = "length effective_length expected_count TPM FPKM"
    assert " ".join(isoforms) == f"transcript_id gene_id {shared} IsoPct"
    assert " ".join(genes) == f"gene_id transcript_id(s) {shared}"
    assert numbers(isoforms["expected_count"]) == [60, 20, 20, 0, 0]
    assert numbers(isoforms["IsoPct"]) == [75, 25, 100, 0, 0]
    length = float(isoforms["effective_length"][0])
    assert numbers(isoforms["FPKM"]) == [count / (length / 1000) / (100 / 1e6) for count in (60, 20, 20, 0, 0)]
    assert (genes["gene_id"], genes["transcript_id(s)"]) == (["g", "t2", "off"], ["t0,t1", "t2", "t3,t4"])
    assert (numbers(genes["expected_count"]), numbers(genes["effective_length"])) == ([80, 20, 0], [length] * 3)


def test_kallistos_files(folder):
    output, quant = export(folder, "kallisto"), read_tsv(folder / "quant.sf")
    table = read_tsv(output / "abundance.tsv")
    assert {name: row["est_counts"] for name, row in table.items()} == {
        name: row["NumReads"] for name, row in quant.items()
    }
    replicates = np.frombuffer(gzip.decompress((folder / "aux_info/bootstrap/bootstraps.gz").read_bytes())).reshape(
        3, 5
    )
    with h5py.File(output / "abundance.h5") as file:
        assert [name.decode() for name in file["aux/ids"]] == list(quant)
        assert file["est_counts"][:].tolist() == [row["NumReads"] for row in quant.values()]
        assert [file[f"bootstrap/bs{number}"][:].tolist() for number in range(3)] == replicates.tolist()
    run = json.loads((output / "run_info.json").read_text())
    assert (run["n_targets"], run["n_bootstraps"], run["n_pseudoaligned"], run["n_unique"]) == (5, 3, 100, 60)


@pytest.mark.parametrize("values", [14, 16])
def test_replicates_of_another_run_leave_no_file(folder, values):
    (folder / "aux_info/bootstrap/bootstraps.gz").write_bytes(gzip.compress(bytes(8 * values)))
    with pytest.raises(GraylingError, match="does not hold the sample's 3 replicates"):
        export(folder, "kallisto")
    assert not list(folder.parent.glob("out/*"))
