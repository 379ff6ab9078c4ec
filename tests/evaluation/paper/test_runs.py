import shutil
import zipfile

import numpy as np
import pyarrow.parquet as pq
import pytest
import yaml
from workflow_runs import CHECKOUT, read_tsv, require, run

from grayling.evaluation.paper.jobs import FIGURES
from grayling.evaluation.paper.tables import column, read_notes, read_rows, where

LEVELS = {"Grayling full", "Grayling rsem", "Grayling pseudo"}
SUFFIXES = ["pdf", "svg", "png", "parquet"]
SMALL = {"fragments": 40_000, "spike_ins": False}
PHASES = [
    "start and exit",
    "open the index",
    "read and place",
    "fit",
    "weigh",
    "sort classes",
    "sketch",
    "estimate",
    "write",
]


def run_paper(folder, **paper):
    folder.mkdir(exist_ok=True)
    (folder / "paper.yaml").write_text(yaml.safe_dump({"paper": paper}))
    run("snakemake", "paper", "-s", CHECKOUT / "Snakefile", "--cores", 2, "--configfile", "paper.yaml", cwd=folder)
    return {name: read_rows(folder / f"results/paper/{name}.parquet") for name in FIGURES}


def simulate(folder, *options):
    run("grayling", "simulate", "-o", folder, "--samples", 1, "--genes", 25, "--fragments", 4000, *options, cwd="/")
    reference = {"genome": str(folder / "genome.fa"), "gtf": str(folder / "genes.gtf")}
    files = {"fastq_1": "sample1_1.fq.gz", "fastq_2": "sample1_2.fq.gz", "truth": "sample1_truth.tsv"}
    return reference, {key: str(folder / name) for key, name in files.items() if (folder / name).exists()}


def write_known(path, header, values):
    path.write_text("\n".join([header, *(f"{name},{value}" for name, value in values.items())]))
    return str(path)


def test_the_figures_hold_what_quant_gives(tmp_path):
    reference, replicate = simulate(tmp_path / "my data")
    run("grayling", "index", "--genome", reference["genome"], "--gtf", reference["gtf"], "-o", "index", cwd=tmp_path)
    mates = "-1", replicate["fastq_1"], "-2", replicate["fastq_2"]
    run("grayling", "quant", "-i", "index", *mates, "-o", "quant", "--device", "cpu", cwd=tmp_path)
    quant, genes = (read_tsv(tmp_path / "quant" / name) for name in ("quant.sf", "quant.genes.sf"))
    rising = {name: row["TPM"] ** 2 for name, row in list(quant.items())[:20]}
    falling = {name: 1 / (1 + row["TPM"]) for name, row in list(genes.items())[:10]}
    replicate["concentrations"] = write_known(tmp_path / "spikes.csv", "transcript,concentration", rising)
    replicate["qpcr"] = write_known(tmp_path / "qpcr.csv", "gene,expression", falling)

    tables = run_paper(tmp_path, peers=[], datasets={"tiny": {"reference": reference, "replicates": [replicate]}})

    assert all((tmp_path / f"results/paper/{name}.{suffix}").stat().st_size for name in FIGURES for suffix in SUFFIXES)
    assert set(column(tables["accuracy"], "method")) - {"Grayling full, GPU"} == LEVELS
    assert "salmon" not in (tmp_path / "results/paper/accuracy.svg").read_text()
    _, *lines = (tmp_path / "my data/sample1_truth.tsv").read_text().splitlines()
    true = {name: int(count) for name, _, count in map(str.split, lines)}
    counts = {name: row["NumReads"] * (row["NumReads"] >= 0.5) for name, row in quant.items()}
    expected = np.mean([abs(counts[name] - true[name]) / (counts[name] + true[name] or 1) for name in true])
    (full,) = where(tables["accuracy"], method="Grayling full")
    assert (full["fragments"], full["mard"]) == (4000, pytest.approx(expected))
    for by in ("abundance", "ambiguity"):
        strata = where(tables["errors"], method="Grayling full", level="transcript", stratified_by=by)
        assert np.average(column(strata, "mard"), weights=column(strata, "size")) == pytest.approx(expected)
    for kind, correlation in {"concentrations": 1, "qpcr": -1}.items():
        (row,) = where(tables["agreement"], method="Grayling full", between=kind)
        assert row["spearman"] == pytest.approx(correlation)
    assert column(tables["network"], "name") == list(quant)
    assert set(column(tables["time"], "fragments")) == {250, 1000, 2000, 4000}
    phases = where(tables["time"], fragments=4000)
    assert column(phases, "phase") == PHASES
    assert min(column(phases, "seconds")) > 0
    page = (tmp_path / "results/paper/index.html").read_text()
    assert page.count('src="data:image/png;base64,') == len(FIGURES)
    assert ("no GPU ran" in page) == (not where(tables["alignment"], method="Grayling full, GPU"))
    report = "-s", CHECKOUT / "Snakefile", "--report", "report.zip", "--configfile", "paper.yaml"
    run("snakemake", "paper", *report, cwd=tmp_path)
    packed = {name.rpartition("/")[2] for name in zipfile.ZipFile(tmp_path / "report.zip").namelist()}
    assert packed >= {f"{name}.png" for name in FIGURES}


@pytest.mark.slow
def test_two_default_runs_give_the_same_tables(tmp_path):
    for name in ("first", "second"):
        tables = run_paper(tmp_path / name, peers=[], seeds=2, **SMALL)
    assert [name for name, rows in tables.items() if not rows] == ["spike_ins"]
    assert where(tables["splicing"], measure="bases")[0]["percent"] > 99
    assert where(tables["mixtures"], level="gene", measure="in_order")[0]["value"] > 0.9
    assert len(tables["differences"]) == 2 * 2 * 3
    assert set(column(tables["errors"], "replicates")) == {2}
    for figure in FIGURES:
        first, second = (
            pq.read_table(tmp_path / name / f"results/paper/{figure}.parquet") for name in ("first", "second")
        )
        untimed = [name for name in first.column_names if not name.endswith(("seconds", "megabytes"))]
        assert first.select(untimed).equals(second.select(untimed)), figure


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["--paired", "--single"])
def test_every_peer_finds_the_genes_of_a_stranded_library(tmp_path, layout):
    require("kallisto", "salmon", "rsem-calculate-expression", "bowtie2", "STAR")
    reference, replicate = simulate(tmp_path / "data", layout)
    tables = run_paper(tmp_path, datasets={"tiny": {"reference": reference, "replicates": [replicate]}})
    assert set(column(tables["accuracy"], "method")) >= LEVELS | {
        "kallisto",
        "salmon",
        "Bowtie 2 + RSEM",
        "STAR + salmon",
    }
    said = " ".join(read_notes(tmp_path / "results/paper/accuracy.parquet"))
    assert ("left out: salmon2" in said) == (not shutil.which("salmon2"))
    for row in tables["accuracy"]:
        assert row["gene_mard"] < 0.25, row
        assert row["version"].count(".") == 2
