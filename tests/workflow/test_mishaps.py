"""Files that are replaced or cut short, samples that are renamed, and runs that are killed."""

import csv
import gzip
import json
import os
import shutil
import signal
import subprocess
import sysconfig

import pytest
from leaks import files_with_variants
from whole_runs import succeed
from workflow_runs import planned_jobs, run, write_study

from grayling.reference.fasta import read_fasta
from grayling.workflow import freshness
from grayling.workflow.review import review_study
from grayling.workflow.study import load_study

RUN = "grayling", "run", "config.yaml", "--cores", 2
ROWS = [[name, f"{name}.fq", "", "auto", ""] for name in "ab"]
ONE_SAMPLE = {"align": 1, "estimate": 1, "collect": 1, "report": 1, "all": 1}
CONFIG = {"reference": {"genome": ["genome.fa", "bug.fa"], "gtf": "genes.gtf"}, "compare": {"samples": 0}}


def write_inputs(folder, small_data, **config):
    write_study(folder, ROWS, **CONFIG | config)
    for name in "genome.fa", "genes.gtf":
        shutil.copy(small_data / name, folder)
    (folder / "bug.fa").write_text(">bug\n" + "ACGGT" * 20 + "\n")
    for number, name in enumerate("ab", 1):
        (folder / f"{name}.fq").write_bytes(gzip.decompress((small_data / f"sample{number}_1.fq.gz").read_bytes()))


@pytest.fixture(scope="module")
def finished(tmp_path_factory, small_data):
    folder = tmp_path_factory.mktemp("mishaps")
    write_inputs(folder, small_data)
    run(*RUN, cwd=folder)
    return folder


@pytest.fixture
def study(finished, tmp_path):
    """A copy, as `rsync -a` makes it."""
    return shutil.copytree(finished, tmp_path / "study")


def replace_quietly(path, change):
    """The new file has the date of the old one."""
    new, status = path.with_name("new"), path.stat()
    new.write_bytes(change(path.read_bytes()))
    os.utime(new, ns=(status.st_atime_ns, status.st_mtime_ns))
    new.replace(path)


def one_base(text):
    return text[:200] + text[200:].replace(b"ACG", b"ACC", 1)


def statuses(folder):
    rows = csv.DictReader((folder / "results/report.tsv").read_text().splitlines(), delimiter="\t")
    return {row["sample"]: (row["status"], row["findings"]) for row in rows}


def test_only_the_private_folder_holds_variants_and_the_report_has_used_them(example_run, tmp_path):
    transcripts = [
        each.sequence.decode().upper() for each in read_fasta(example_run / "results/example/transcripts.fa")
    ]
    results = shutil.copytree(example_run / "results", tmp_path / "results", ignore=shutil.ignore_patterns("example"))
    shutil.copytree(example_run / "logs", results / "logs")
    run("grayling", "run", "config/config.yaml", "--report", tmp_path / "packed.zip", cwd=example_run)
    shutil.unpack_archive(tmp_path / "packed.zip", results / "packed")
    assert files_with_variants(results, results / "private/sample1.parquet", transcripts) == {"private/sample1.parquet"}
    assert [path.stat().st_mode & 0o777 for path in (results / "private", *results.glob("private/*"))] == [
        0o700,
        *[0o600] * 3,
    ]
    assert "two samples with a sketch" not in (results / "report.html").read_text()


def test_reads_of_the_same_size_and_date_are_aligned_again_and_once(study):
    replace_quietly(study / "b.fq", lambda _: _.replace(b"\nA", b"\nC"))
    assert planned_jobs(study, "config.yaml") == ONE_SAMPLE
    before = (study / "results/align/b/evidence.parquet").read_bytes()
    run(*RUN, cwd=study)
    assert (study / "results/align/b/evidence.parquet").read_bytes() != before
    assert planned_jobs(study, "config.yaml") == {}


def test_a_replaced_reference_and_a_replaced_sheet_are_seen(study):
    replace_quietly(study / "samples.csv", lambda text: text.replace(b"treatment", b"condition"))
    assert planned_jobs(study, "config.yaml") == {"collect": 1, "report": 1, "all": 1}
    replace_quietly(study / "genome.fa", one_base)
    shutil.rmtree(study / ".snakemake")
    assert planned_jobs(study, "config.yaml") == ONE_SAMPLE | {"index": 1, "align": 2, "estimate": 2}


def test_a_replaced_index_is_seen_and_is_refused_for_archived_reads(tmp_path, small_data):
    write_inputs(tmp_path, small_data, reference={"index": "index"})
    succeed("index", small_data / "transcripts.fa", "-o", tmp_path / "index")
    run("grayling", "run", "config.yaml", "results/align/a/evidence.parquet", cwd=tmp_path)
    succeed("index", "--genome", tmp_path / "genome.fa", "--gtf", tmp_path / "genes.gtf", "-o", tmp_path / "index")
    os.utime(tmp_path / "index/index.bin", (1e9, 1e9))
    assert planned_jobs(tmp_path, "config.yaml", "results/align/a/evidence.parquet") == {"align": 1}
    (tmp_path / "a.fq").unlink()
    result = run(*RUN, cwd=tmp_path, check=False)
    assert (result.returncode, "a must be aligned again, since the reference was replaced" in result.stdout) == (
        1,
        True,
    )


def test_a_file_is_read_only_if_it_may_have_changed_and_then_once(finished, study, monkeypatch):
    def files_read(folder):
        read, described = [], freshness.described
        with monkeypatch.context() as patch:
            patch.chdir(folder)
            patch.setattr(freshness, "described", lambda path: read.append(path.name) or described(path))
            review_study(
                load_study(CONFIG | {"samples": "samples.csv"}), folder.joinpath("results").relative_to(folder)
            )
        return read

    assert files_read(finished) == []
    assert (files_read(study), files_read(study)) == (["genome.fa", "bug.fa", "genes.gtf", "a.fq", "b.fq"], [])
    replace_quietly(study / "a.fq", lambda text: text * 2)
    assert files_read(study) == []


def test_a_cut_file_fails_its_sample_alone_and_leaves_nothing_that_passes_for_current(study):
    whole = (study / "a.fq").read_bytes()
    (study / "a.fq").write_bytes(whole[:-50])
    shutil.copy(study / "b.fq", study / "c.fq")
    write_study(study, [*ROWS, ["c", "c.fq", "", "auto", ""]], **CONFIG)
    result = run(*RUN[:-1], 1, cwd=study, check=False)
    assert (result.returncode, "failed  a: not quantified" in result.stdout) == (1, True)
    found = statuses(study)
    assert (found["a"][0], "failed" in (found["b"][0], found["c"][0])) == ("failed", False)
    assert found["a"][1].startswith("not quantified: error: a.fq: record 3,000")
    assert "error: a.fq: record 3,000" in (study / "results/report.html").read_text()
    left = [
        path for name in ("matrices/*", "quant/a/**/*.*", "provenance.json") for path in study.glob(f"results/{name}")
    ]
    assert left == []

    write_study(study, ROWS[1:], **CONFIG)
    run(*RUN, cwd=study)
    assert list(statuses(study)) == ["b"]
    assert (study / "results/matrices/gene_counts.tsv").read_text().startswith("gene_id\tb\n")


def test_the_folder_of_a_sample_that_was_renamed_is_left_out(study):
    shutil.copytree(study / "results/quant/a", study / "results/quant/before")
    given = *sorted(study.glob("results/quant/*")), "--samples", study / "samples.csv"
    assert "no sample before" in succeed("collect", *given, "-o", study / "again")
    assert (study / "again/gene_counts.tsv").read_bytes() == (study / "results/matrices/gene_counts.tsv").read_bytes()
    assert "of 2 samples" in succeed("report", *given, "-o", study / "again.html")


def test_a_run_is_refused_while_another_is_alive_and_resumes_once_that_is_killed(study):
    """The first run's alignment waits for its reads on a pipe."""
    whole = (study / "b.fq").read_bytes()
    (study / "b.fq").unlink()
    os.mkfifo(study / "b.fq")
    command = [os.path.join(sysconfig.get_path("scripts"), "grayling"), *map(str, RUN[1:])]  # noqa: PTH118
    with subprocess.Popen(command, cwd=study, stderr=subprocess.DEVNULL, start_new_session=True) as first:
        try:
            pipe = (study / "b.fq").open("wb")
            second = run(*RUN, cwd=study, check=False)
        finally:
            os.killpg(first.pid, signal.SIGKILL)
    pipe.close()
    assert (second.returncode, "Another run is alive" in second.stdout) == (1, True)
    (study / "results/align/b/evidence.parquet").write_text("as if it were half written")
    (study / "b.fq").unlink()
    (study / "b.fq").write_bytes(whole * 2)
    run(*RUN, cwd=study)
    assert json.loads((study / "results/quant/b/aux_info/meta_info.json").read_text())["num_processed"] == 6000
    assert not list(study.glob("results/**/*.partial"))


@pytest.mark.parametrize("twice", ["--config device=cpu --config compare={}", "-c1 --cores 2", "--configfile b.yaml"])
def test_snakemake_drops_no_repeated_option(finished, twice):
    result = run("grayling", "run", "config.yaml", *twice.split(), cwd=finished, check=False)
    assert (result.returncode, "is given twice" in result.stdout) == (2, True)
