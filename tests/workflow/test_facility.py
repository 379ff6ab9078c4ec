"""A study as a facility runs it: a shared index, a folder of reads, and those reads archived afterward."""

import hashlib
import json
import os
import shutil
import sysconfig

import pytest
from workflow_runs import planned_jobs, read_tsv, run, write_study

from grayling import __version__, build_index
from grayling.study.provenance import index_record

CONFIG = "config/config.yaml"


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def listing(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in [folder, *folder.rglob("*")]}


@pytest.fixture(scope="module")
def index(tmp_path_factory, small_data):
    folder = tmp_path_factory.mktemp("shared") / "the index"
    reference = ["--genome", small_data / "genome.fa", "--gtf", small_data / "genes.gtf"]
    run("grayling", "index", *reference, "-o", folder, cwd=folder.parent)
    return folder


@pytest.fixture(scope="module")
def finished(tmp_path_factory, small_data, index):
    """The study's folder, and what the run said. Its reads are links, as a facility delivers them."""
    folder = tmp_path_factory.mktemp("facility")
    (folder / "reads").mkdir()
    for number, name in enumerate(["liver", "lung"], 1):
        for mate in "12":
            link = folder / "reads" / f"{name}_S{number}_L001_R{mate}_001.fastq.gz"
            link.symlink_to(small_data / f"sample{number}_{mate}.fq.gz")
    before = listing(index)
    run("grayling", "init", "--reads", "reads", "--index", index, cwd=folder)
    said = run("grayling", "run", CONFIG, "--cores", 2, cwd=folder).stdout
    assert listing(index) == before
    return folder, said


@pytest.fixture
def archived(finished, tmp_path):
    """The same study, with liver's reads gone and lung's links broken."""
    folder, _ = finished
    aside = shutil.copytree(folder, tmp_path / "aside", symlinks=True)
    for link in sorted((folder / "reads").iterdir()):
        link.unlink()
        if link.name.startswith("lung"):
            link.symlink_to(tmp_path / "tape" / link.name)
    yield folder
    shutil.rmtree(folder)
    aside.rename(folder)


def test_two_commands_give_the_report_and_the_run_ends_with_the_verdict(finished):
    folder, said = finished
    assert not (folder / "results/index").exists()
    assert (folder / "results/matrices/gene_counts.tsv").read_text().startswith("gene_id\tliver\tlung\n")
    ending = said.rpartition("Complete log")[2]
    assert " of 2 samples look fine." in ending
    assert all(f"results/{name} " in ending for name in ("report.html", "matrices", "quant", "provenance.json"))
    assert "samples look fine." in run("grayling", "run", CONFIG, cwd=folder).stdout, "also with nothing to do"


def test_the_screen_gets_progress_and_the_verdict_and_the_log_the_rest(finished):
    folder, said = finished
    lines = said.splitlines()
    assert (len(lines) < 60, max(map(len, lines)) < 300, said.count("samples look fine")) == (True, True, 1)
    assert "jobs done: align liver" in said
    assert "rule align:" not in said
    assert any("rule align:" in path.read_text() for path in folder.glob(".snakemake/log/*.log"))


def test_every_file_under_results_is_declared(finished, example_run):
    for folder in finished[0], example_run:
        summary = run("grayling", "run", CONFIG, "--summary", cwd=folder).stdout
        declared = {folder / line.partition("\t")[0] for line in summary.splitlines() if line.startswith("results/")}
        files = {path for path in (folder / "results").rglob("*") if path.is_file()}
        assert {path for path in files - declared if path.parent not in declared} == set()


def test_the_provenance_has_versions_options_and_checksums(finished, example_run, small_data, index):
    story = json.loads((finished[0] / "results/provenance.json").read_text())
    assert (story["version"], story["software"]["grayling"]) == (1, __version__)
    assert story["sheet"]["sha256"] == sha256(finished[0] / "config/samples.csv")
    files = {file["role"]: file["sha256"] for file in story["samples"]["lung"]["files"]}
    assert files == {f"fastq_{mate}": sha256(small_data / f"sample2_{mate}.fq.gz") for mate in "12"}
    (shared,) = (reference["index"] for reference in story["references"])
    assert shared["path"] == str(index)
    assert [file["sha256"] for file in shared["files"]] == [
        sha256(small_data / name) for name in ("genome.fa", "genes.gtf")
    ]

    built = json.loads((example_run / "results/provenance.json").read_text())
    assert built["samples"]["sample3"]["estimate"]["options"]["bootstraps"] == 5
    (reference,) = built["references"]
    assert reference["index"]["files"]
    assert all(file["sha256"] == sha256(example_run / file["path"]) for file in reference["index"]["files"])
    assert reference["index"]["fingerprint"] != story["references"][0]["index"]["fingerprint"]


def test_the_record_of_an_index_that_was_replaced_is_not_used(index, small_data, tmp_path):
    copy = shutil.copytree(index, tmp_path / "index")
    assert index_record(copy)["files"]
    build_index(small_data / "transcripts.fa", output=copy)
    assert index_record(copy)["files"] is None


def test_archived_reads_block_neither_a_new_sample_nor_the_report(archived, small_data):
    evidence = listing(archived / "results/align")
    del evidence[archived / "results/align"]
    (archived / "results/report.html").unlink()
    with (archived / "config/samples.csv").open("a") as sheet:
        sheet.write("new,new.fq.gz,,auto\n")
    shutil.copy(small_data / "sample1_1.fq.gz", archived / "new.fq.gz")
    assert planned_jobs(archived, CONFIG) == {"align": 1, "estimate": 1, "collect": 1, "report": 1, "all": 1}
    assert "The reads of liver, lung are gone" in run("grayling", "run", CONFIG, "--cores", 2, cwd=archived).stdout
    assert (archived / "results/matrices/gene_counts.tsv").read_text().startswith("gene_id\tliver\tlung\tnew\n")
    assert evidence.items() <= listing(archived / "results/align").items()
    story = json.loads((archived / "results/provenance.json").read_text())
    assert story["samples"]["liver"]["files"][0]["sha256"] == sha256(small_data / "sample1_1.fq.gz")


def test_archived_samples_are_estimated_again_but_never_kept_under_other_options(archived):
    config = (archived / CONFIG).read_text()
    (archived / CONFIG).write_text(config.replace("# bootstraps: 0", "bootstraps: 2"))
    jobs = planned_jobs(archived, CONFIG)
    assert (jobs["estimate"], "align" in jobs) == (2, False)
    (archived / CONFIG).write_text(config.replace("# junctions: false", "junctions: true"))
    result = run("grayling", "run", CONFIG, cwd=archived, check=False)
    assert (result.returncode, "liver must be aligned again" in result.stdout) == (1, True)
    assert (archived / "results/align/liver/evidence.parquet").exists()


@pytest.mark.parametrize(
    ("change", "rule"), [("estimate={gibbs: 2}", "estimate"), ("align={junctions: true}", "align")]
)
def test_an_output_that_is_asked_for_after_the_run_is_made(finished, change, rule):
    assert planned_jobs(finished[0], CONFIG, "--config", change)[rule] == 2


def test_a_sample_may_be_a_bam(tmp_path, small_data, index):
    reads = [small_data / f"sample1_{mate}.fq.gz" for mate in "12"]
    run(
        "grayling",
        "align",
        "-i",
        index,
        "-1",
        reads[0],
        "-2",
        reads[1],
        "--write-bam",
        "a.bam",
        "-o",
        "e",
        cwd=tmp_path,
    )
    run("grayling", "quant", "-i", index, "--bam", "a.bam", "-o", "direct", cwd=tmp_path)
    rows = [["aligned", "a.bam", "", "auto", ""], ["reads", *reads, "auto", ""]]
    write_study(tmp_path, rows, reference={"index": str(index)}, compare={"samples": 0})
    run("grayling", "run", "config.yaml", "--cores", 2, cwd=tmp_path)
    assert read_tsv(tmp_path / "results/quant/aligned/quant.sf") == read_tsv(tmp_path / "direct/quant.sf")


@pytest.mark.slow
def test_under_apptainer_every_job_runs_in_the_configs_image(tmp_path, small_data, index):
    """The stand-in for Apptainer notes the image, and runs the command on the host."""
    program = tmp_path / "bin" / "singularity"
    program.parent.mkdir()
    program.write_text(
        '#!/bin/bash\n[ "$1" = --version ] && echo apptainer version 1.3.0 && exit\n'
        f'until [[ $1 = *.sif ]]; do shift; done\necho "$1" >> {tmp_path}/images\nshift\nexec "$@"\n'
    )
    program.chmod(0o755)
    program.with_name("apptainer").symlink_to(program)
    (tmp_path / "ours.sif").touch()
    rows = [["a", small_data / "sample1_1.fq.gz", "", "auto", ""]]
    write_study(tmp_path, rows, reference={"index": str(index)}, compare={"samples": 0}, container="ours.sif")
    path = os.pathsep.join([str(program.parent), sysconfig.get_path("scripts"), os.environ["PATH"]])
    run("grayling", "run", "config.yaml", "--use-apptainer", cwd=tmp_path, env={"PATH": path})
    assert [line.rpartition("/")[2] for line in (tmp_path / "images").read_text().split()] == ["ours.sif"] * 4
