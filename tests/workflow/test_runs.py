"""Whole runs of the workflow on this machine."""

import json
import re
import shutil
import zipfile

import numpy as np
import pyarrow.parquet as pq
import pysam
import pytest
from workflow_runs import AIRWAY, CHECKOUT, planned_jobs, read_tsv, require, run, write_airway_study, write_study

SUMMARIES = {"collect": 1, "report": 1, "all": 1}


def lane(data, number, mates="12"):
    return [data / f"sample{number}_{mate}.fq.gz" if mate in mates else "" for mate in "12"]


def meta_info(folder, sample):
    return json.loads((folder / "results" / "quant" / sample / "aux_info" / "meta_info.json").read_text())


def test_the_example_recovers_its_simulated_genes(example_run):
    found = read_tsv(example_run / "results/matrices/gene_counts.tsv")
    for sample in ("sample1", "sample2", "sample3"):
        truth = dict.fromkeys(found, 0.0)
        for line in (example_run / f"results/example/{sample}_truth.tsv").read_text().splitlines()[1:]:
            _, gene, count = line.split("\t")
            truth[gene] += float(count)
        misplaced = sum(abs(found[gene][sample] - count) for gene, count in truth.items()) / 2
        assert misplaced < 0.05 * sum(truth.values())
    assert (
        (example_run / "results/matrices/samples.tsv").read_text().startswith("sample\tcondition\nsample1\tcontrol\n")
    )


def test_the_first_two_samples_are_compared(example_run):
    assert sorted(path.parent.name for path in example_run.glob("results/compare/*/comparison.parquet")) == [
        "sample1",
        "sample2",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "written"),
    [
        ("estimation", "by-em/aux_info/bootstrap/bootstraps.gz"),
        ("intervals", "comparison.parquet"),
        ("neural", "counts.parquet"),
        ("outputs", "results/matrices/gene_tpm.tsv"),
        ("report", "report.html"),
        ("simulation", "own/sample1_1.fq.gz"),
    ],
)
def test_a_pages_first_commands_run_as_written_after_the_example(example_run, tmp_path, page, written):
    shutil.copytree(example_run, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("matrices", "report.html"))
    commands = re.search(r"```sh\n(.*?)```", next(CHECKOUT.glob(f"docs/*/{page}.md")).read_text("utf-8"), re.DOTALL)[1]
    run("bash", "-ec", commands, cwd=tmp_path)
    assert (tmp_path / written).stat().st_size


def test_the_train_target_needs_no_samples(tmp_path):
    (tmp_path / "train.yaml").write_text("train: {seed: 7, steps: 3}")
    planned = run("grayling", "run", "train.yaml", "train", "--dry-run", "--printshellcmds", cwd=tmp_path).stdout
    assert re.findall(r"grayling \w+ --seed=7 --steps=3 |grayling \w+ -", planned) == [
        "grayling train --seed=7 --steps=3 "
    ]


def test_init_overwrites_nothing(example_run):
    refused = run("grayling", "init", cwd=example_run, check=False)
    assert (refused.returncode, "exists already" in refused.stdout) == (1, True)
    assert "bootstraps: 5" in (example_run / "config/config.yaml").read_text()


def test_lint_is_clean(tmp_path):
    assert "good condition" in run("snakemake", "--snakefile", CHECKOUT / "Snakefile", "--lint", cwd=tmp_path).stdout


def test_odd_paths_and_names_work_and_a_new_sample_reruns_only_itself_and_the_summaries(tmp_path, small_data):
    tx2gene = shutil.copy(small_data / "tx2gene.tsv", tmp_path / "$genes.tsv")
    config = {
        "reference": {"transcripts": str(small_data / "transcripts.fa"), "tx2gene": tx2gene.name},
        "align": {"fragment_mean": 220, "fragment_sd": 60},
        "compare": {"samples": 1, "truth": {"001": str(small_data / "sample1_truth.tsv")}},
    }
    rows = [["001", *lane(small_data, 1), "auto", "a"], ["001", *lane(small_data, 2), "auto", "a"]]
    write_study(tmp_path, rows, **config)
    run("grayling", "run", "config.yaml", "--cores", 2, cwd=tmp_path)
    assert meta_info(tmp_path, "001")["num_processed"] == 6000
    assert pq.read_table(tmp_path / "results/compare/001/comparison.parquet")["mard_to_truth"][0].is_valid
    first = (tmp_path / "results/quant/001/quant.sf").stat().st_mtime_ns

    write_study(tmp_path, [*rows, ["NA (day 2)", *lane(small_data, 2, mates="1"), "reverse", "b"]], **config)
    assert planned_jobs(tmp_path, "config.yaml") == {"align": 1, "estimate": 1, **SUMMARIES}
    run("grayling", "run", "config.yaml", "--cores", 2, cwd=tmp_path)
    assert (tmp_path / "results/quant/001/quant.sf").stat().st_mtime_ns == first
    assert meta_info(tmp_path, "NA (day 2)")["library_types"] == ["SR"]
    assert (tmp_path / "results/matrices/gene_tpm.tsv").read_text().startswith("gene_id\t001\tNA (day 2)\n")
    assert not (tmp_path / "results/example").exists()

    rows[0][1:3] = reversed(rows[0][1:3])
    write_study(tmp_path, rows, **config)
    assert planned_jobs(tmp_path, "config.yaml")["align"] == 1, "mates that change places are seen"
    tx2gene.write_text(tx2gene.read_text() + "\n")
    assert planned_jobs(tmp_path, "config.yaml")["index"] == 1, "a change behind a link is seen"


@pytest.mark.parametrize(
    ("config", "messages"),
    [
        ("samples: no.csv\nreference: {fasta: t.fa}\n", ["samples: no.csv does not exist", "reference.fasta: is not"]),
        ("samples: a\nreference:\n\ttranscripts: t.fa\n", ["config.yaml, line 3, is not valid YAML"]),
    ],
)
def test_a_bad_config_starts_no_job(tmp_path, config, messages):
    (tmp_path / "config.yaml").write_text(config)
    result = run("grayling", "run", "config.yaml", "--cores", 2, cwd=tmp_path, check=False)
    assert result.returncode == 1
    assert all(message in result.stdout for message in messages), result.stdout
    assert "Traceback" not in result.stdout
    assert not (tmp_path / "results").exists()


def test_a_config_after_the_options_is_not_taken_for_a_target(tmp_path):
    result = run("grayling", "run", "--cores", 2, "mine.yaml", cwd=tmp_path, check=False)
    assert (result.returncode, "grayling run mine.yaml" in result.stdout) == (1, True)


@pytest.mark.slow
def test_a_failed_job_shows_its_error_and_the_rerun_finishes(tmp_path, small_data):
    whole = (small_data / "sample1_2.fq.gz").read_bytes()
    (tmp_path / "cut.fq.gz").write_bytes(whole[: len(whole) // 2])
    rows = [["a", small_data / "sample1_1.fq.gz", "cut.fq.gz", "auto", ""]]
    write_study(
        tmp_path, rows, reference={"transcripts": str(small_data / "transcripts.fa")}, align={"write_bam": True}
    )
    failed = run("grayling", "run", "config.yaml", "--cores", 2, cwd=tmp_path, check=False)
    assert failed.returncode == 1
    assert failed.stdout.rpartition("A job failed. From logs/align/a.log:\n")[2].startswith("error: cut.fq.gz")
    assert not [path for path in (tmp_path / "results").glob("[aqm]*/**/*") if path.is_file()]

    (tmp_path / "cut.fq.gz").write_bytes(whole)
    run("grayling", "run", "config.yaml", "--cores", 2, cwd=tmp_path)
    assert meta_info(tmp_path, "a")["num_processed"] == 3000
    assert (tmp_path / "results/align/a/alignments.bam").stat().st_size > 10_000


def test_the_outputs_on_the_genome_are_made_on_the_cpu_whatever_the_device(tmp_path, small_data):
    rows = [["a b", small_data / "sample1_1.fq.gz", small_data / "sample1_2.fq.gz", "auto", ""]]
    reference = {"genome": str(small_data / "genome.fa"), "gtf": str(small_data / "genes.gtf")}
    align = dict.fromkeys(["genome_bam", "junctions", "chimeras", "coverage"], True)
    write_study(tmp_path, rows, reference=reference, align=align, device="gpu")
    run("grayling", "run", "config.yaml", "results/align/a b/genome.bam.bai", "--cores", 2, cwd=tmp_path)
    names = [
        "Chimeric.out.junction",
        "SJ.out.tab",
        "coverage.both.bw",
        "coverage.forward.bw",
        "coverage.reverse.bw",
        "evidence.parquet",
        "genome.bam",
        "genome.bam.bai",
        "inputs.json",
    ]
    assert sorted(path.name for path in (tmp_path / "results/align/a b").iterdir()) == names
    with pysam.AlignmentFile(str(tmp_path / "results/align/a b/genome.bam")) as file:
        assert (file.header.to_dict()["RG"][0]["SM"], file.mapped > 5000) == ("a b", True)


PARENT = """
module grayling:
    snakefile: {snakefile!r}
    config: config["grayling"]
    prefix: "rna"


use rule * from grayling as grayling_*


rule trim:
    input: "raw/{{name}}"
    output: "trimmed/{{name}}"
    shell: "cp {{input}} {{output}}"


rule all:
    default_target: True
    input: rules.grayling_all.input
"""


@pytest.mark.slow
def test_as_a_module_with_a_prefix_on_reads_that_the_parent_makes(tmp_path, small_data):
    shutil.copytree(small_data, tmp_path / "raw")
    write_study(tmp_path, [["a", "trimmed/sample1_1.fq.gz", "trimmed/sample1_2.fq.gz", "auto", ""]])
    reference = {"genome": "raw/genome.fa", "gtf": "raw/genes.gtf"}
    parent = {"unrelated": 1, "grayling": {"samples": "samples.csv", "reference": reference}}
    (tmp_path / "config.yaml").write_text(json.dumps(parent))
    (tmp_path / "Snakefile").write_text(PARENT.format(snakefile=str(CHECKOUT / "workflow" / "Snakefile")))
    run("snakemake", "--cores", 2, "--configfile", "config.yaml", cwd=tmp_path)
    assert meta_info(tmp_path / "rna", "a")["num_processed"] == 3000
    assert (tmp_path / "rna/results/matrices/gene_counts.tsv").exists()
    assert not {"results", "logs"} & {path.name for path in tmp_path.iterdir()}


@pytest.mark.slow
def test_snakemakes_own_report(example_run, tmp_path):
    run("grayling", "run", "config/config.yaml", "--report", tmp_path / "report.zip", cwd=example_run)
    names = zipfile.ZipFile(tmp_path / "report.zip").namelist()
    assert sum(name.endswith("/report.html") for name in names) == 2, "its own page, and the run report inside"


@pytest.mark.slow
def test_the_airway_samples_agree_with_salmon(tmp_path, shared_data):
    require("salmon")
    write_airway_study(tmp_path, shared_data)
    run("grayling", "run", "config.yaml", "--cores", 2, cwd=tmp_path)
    ours, data = read_tsv(tmp_path / "results/matrices/transcript_counts.tsv"), shared_data / "airway-chr1"
    salmon = ["salmon", "--no-version-check"]
    run(*salmon, "index", "-t", *data.glob("*.fa.gz"), "-i", "index", "--gencode", "--keepDuplicates", cwd=tmp_path)
    for sample in AIRWAY:
        reads = ["-1", data / f"{sample}_R1.fastq.gz", "-2", data / f"{sample}_R2.fastq.gz"]
        run(
            *salmon,
            "quant",
            "-i",
            "index",
            "-l",
            "A",
            *reads,
            "-p",
            2,
            "-o",
            sample,
            cwd=tmp_path,
        )
        theirs = read_tsv(tmp_path / sample / "quant.sf")
        counts = np.array([[ours[name][sample], row["NumReads"]] for name, row in theirs.items()]).T
        assigned, correlation = counts[0].sum() / counts[1].sum(), np.corrcoef(np.log1p(counts))[0, 1]
        print(f"{sample}: {assigned:.1%} of salmon's fragments, log counts correlate at {correlation:.3f}")
        assert assigned >= 0.97
        assert correlation >= 0.93
        assert meta_info(tmp_path, sample)["library_types"] == ["IU"]
