"""Nextflow itself on the modules, the subworkflow and the pipeline."""

import csv
import json
import os
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import pysam
import pytest
import yaml
from leaks import files_with_variants
from workflow_runs import CHECKOUT, require, run, write_study

from grayling import __version__
from grayling.reference.fasta import read_fasta
from grayling.store.index import open_index
from grayling.store.upgrade import holds_sketch

NEXTFLOW = CHECKOUT / "workflow" / "nextflow"
MODULES = ["index", "quant", "collect", "differences", "report"]
SAMPLES = ["two lanes (b)", "single", "001"]
OUTPUTS = ["genome_bam", "junctions", "chimeras", "coverage", "write_unassigned"]


def source(module):
    return (NEXTFLOW / "modules" / "grayling" / module / "main.nf").read_text()


def nextflow(folder, *arguments, script=NEXTFLOW / "main.nf", check=True):
    """Programs in the folder's bin/ come first."""
    require("nextflow")
    (folder / "trace.config").write_text("trace { enabled = true; file = 'trace.tsv'; overwrite = true }")
    command = ["nextflow", "-c", "trace.config", "run", script, "-ansi-log", "false", *arguments]
    env = {
        "NXF_HOME": str(folder / "home"),
        "PATH": f"{folder / 'bin'}:{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    return run(*command, cwd=folder, env=env, check=check)


def tasks(folder, status):
    with (folder / "trace.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return Counter(re.findall(r"GRAYLING_(\w+)", row["name"])[-1] for row in rows if row["status"] == status)


def write_inputs(folder, small_data, *further):
    """Under a name that needs quoting. Returns Nextflow's arguments."""
    data = folder / "Ann's reads"
    shutil.copytree(small_data, data)
    one, two = ([f"{data.name}/sample{number}_{mate}.fq.gz" for mate in "12"] for number in "12")
    rows = [
        [SAMPLES[0], *one, "auto", "a"],
        [SAMPLES[1], two[0], "", "reverse", "b"],
        [SAMPLES[0], *two, "auto", "a"],
        [SAMPLES[2], *two, "reverse", "b"],
        *further,
    ]
    (data / "bug").mkdir()
    (data / "bug/genome.fa").write_text(">bug\n" + "ACGGT" * 20 + "\n")
    reference = {"genome": [f"{data.name}/genome.fa", f"{data.name}/bug/genome.fa"], "gtf": f"{data.name}/genes.gtf"}
    write_study(folder, rows, reference=reference, align=dict.fromkeys(OUTPUTS, True), compare={"samples": 0})
    given = reference | {"samples": "samples.csv", "outdir": "out", "cpus": 1} | dict.fromkeys(OUTPUTS, True)
    (folder / "params.json").write_text(json.dumps(given))
    return ["-params-file", "params.json"]


@pytest.fixture(scope="module")
def study(tmp_path_factory, small_data):
    folder = tmp_path_factory.mktemp("nextflow")
    nextflow(folder, *write_inputs(folder, small_data))
    assert tasks(folder, "COMPLETED") == {"SHEET": 1, "INDEX": 1, "QUANT": 3, "COLLECT": 1, "REPORT": 1}
    return folder


@pytest.mark.slow
def test_paired_single_and_multi_lane_samples_get_what_snakemake_gets(study):
    run("grayling", "run", "config.yaml", "--cores", 2, cwd=study)
    patterns = ["quant/*/quant*.sf", "matrices/*.tsv", "report.tsv", "align/*/SJ.out.tab", "align/*/*.bw"]
    for pattern in patterns:
        theirs = sorted(path.relative_to(study / "results") for path in study.glob(f"results/{pattern}"))
        assert theirs
        assert all((study / "out" / path).read_bytes() == (study / "results" / path).read_bytes() for path in theirs)
    for sample in SAMPLES:
        with pysam.AlignmentFile(study / "out/align" / sample / "genome.bam") as bam:
            assert (bam.header["RG"][0]["SM"], bam.mapped > 2500) == (sample, True)
        assert (study / "out/align" / sample / "unassigned.fq.gz").exists()
    ours, theirs = (json.loads((study / name / "provenance.json").read_text()) for name in ("out", "results"))
    checksums = [[file["sha256"] for file in each["samples"][SAMPLES[0]]["files"]] for each in (ours, theirs)]
    assert checksums[0] == checksums[1]
    assert len(set(checksums[0])) == 4


@pytest.mark.slow
def test_only_the_private_folder_holds_variants_and_the_report_has_used_them(study, small_data):
    transcripts = [each.sequence.decode().upper() for each in read_fasta(small_data / "transcripts.fa")]
    private = study / "out/private"
    holders = {path for path in (study / "out").rglob("*.parquet") if holds_sketch(path)}
    assert holders == {private / f"{sample}.parquet" for sample in SAMPLES}
    found = files_with_variants(study / "out", private / f"{SAMPLES[0]}.parquet", transcripts)
    assert found == {f"private/{SAMPLES[0]}.parquet"}
    assert [path.stat().st_mode & 0o777 for path in (private, *holders)] == [0o700, *[0o600] * 3]
    assert "two samples with a sketch" not in (study / "out/report.html").read_text()
    assert "bug" in open_index(study / "out/index").chromosomes


@pytest.mark.slow
def test_a_parameter_that_is_given_twice_is_refused(tmp_path):
    result = nextflow(tmp_path, "--genome", "a b.fa", "--samples", "s.csv", "--genome=c d.fa", check=False)
    assert (result.returncode, "--genome is given twice" in result.stdout) == (1, True)


@pytest.mark.slow
def test_resume_runs_only_a_new_sample_and_the_summaries(study, small_data):
    nextflow(study, "-params-file", "params.json", "-resume")
    assert (tasks(study, "COMPLETED"), tasks(study, "CACHED").total()) == ({}, 7)
    sheet = (study / "samples.csv").read_text() + "new,Ann's reads/sample1_2.fq.gz,,auto,a\n"
    (study / "more.csv").write_text(sheet)
    nextflow(study, "-params-file", "params.json", "--samples", "more.csv", "--outdir", "more", "-resume")
    assert tasks(study, "COMPLETED") == {"SHEET": 1, "QUANT": 1, "COLLECT": 1, "REPORT": 1}
    assert (study / "more/matrices/gene_counts.tsv").read_text().startswith("\t".join(["gene_id", *SAMPLES, "new\n"]))


@pytest.mark.slow
def test_a_prebuilt_index_a_bam_and_further_options(study, tmp_path):
    reads = [word for mate in "12" for word in (f"-{mate}", study / f"Ann's reads/sample1_{mate}.fq.gz")]
    run("grayling", "quant", "-i", study / "out/index", *reads, "--write-bam", "a.bam", "-o", "reads", cwd=tmp_path)
    run("grayling", "quant", "-i", study / "out/index", "--bam", "a.bam", "-o", "direct", cwd=tmp_path)
    (tmp_path / "samples.csv").write_text("sample,bam\na,a.bam\n")
    nextflow(tmp_path, "--samples", "samples.csv", "--index", study / "out/index", "--quant_args=--bootstraps 3 -t 1")
    assert (tmp_path / "results/quant/a/quant.sf").read_bytes() == (tmp_path / "direct/quant.sf").read_bytes()
    assert json.loads((tmp_path / "results/quant/a/aux_info/meta_info.json").read_text())["num_bootstraps"] == 3
    assert "INDEX" not in tasks(tmp_path, "COMPLETED")


@pytest.mark.slow
def test_a_contrast_is_checked_first_and_then_tested_on_the_evidence_that_is_kept(study):
    sheet = (study / "samples.csv").read_text() + "new,Ann's reads/sample1_2.fq.gz,,auto,a\n"
    (study / "more.csv").write_text(sheet)
    arguments = "-params-file", "params.json", "--samples", "more.csv", "--outdir", "tested", "-resume", "--contrasts"
    assert "has no level" in nextflow(study, *arguments, "treatment:b:Ann's", check=False).stdout
    nextflow(study, *arguments, "treatment:b:a")
    design = "--samples", "more.csv", "--contrast", "treatment:b:a"
    run("grayling", "differences", *(study / "tested/quant").iterdir(), *design, "-o", "direct", cwd=study)
    table = "treatment_b_vs_a/genes.tsv"
    assert (study / "tested/differences" / table).read_bytes() == (study / "direct" / table).read_bytes()
    assert "treatment: b against a" in (study / "tested/report.html").read_text()


def job_scripts(folder, process):
    scripts = (path.read_text() for path in folder.glob("work/*/*/.command.run"))
    return [script for script in scripts if re.search(f"name: '[^']*GRAYLING_{process}", script)]


@pytest.mark.slow
def test_the_test_profile_needs_nothing_and_switches_may_be_strings(tmp_path):
    """As the strict parser leaves them."""
    given = dict.fromkeys([*OUTPUTS, "sketch"], "false") | {"junctions": "true", "cpus": "1"}
    (tmp_path / "params.json").write_text(json.dumps(given))
    nextflow(tmp_path, "-profile", "test", "-params-file", "params.json")
    assert (tmp_path / "results/matrices/gene_counts.tsv").read_text().startswith("gene_id\tsample1\tsample2\n")
    assert [path.name for path in tmp_path.glob("results/align/sample1/*")] == ["SJ.out.tab"]
    assert not (tmp_path / "results/private").exists()
    assert "--sketch is true or false, not no" in nextflow(tmp_path, "--sketch", "no", check=False).stdout


@pytest.mark.slow
def test_job_scripts_ask_for_memory_time_and_the_gpu_and_name_no_public_image(tmp_path, small_data):
    programs = {
        "sbatch": 'bash "$1" >/dev/null 2>&1; echo Submitted batch job $$',
        "squeue": "",
        "docker": '[ "$1" = run ] || exit 0; until [[ $1 = *grayling:* ]]; do shift; done; shift; exec "$@"',
    }
    (tmp_path / "bin").mkdir()
    for name, script in programs.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/bash\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    (tmp_path / "nextflow.config").write_text("docker.registry = 'registry.example'\nexecutor.pollInterval = '200ms'")
    arguments = write_inputs(tmp_path, small_data)
    given = json.loads((tmp_path / "params.json").read_text())
    given["input"] = given.pop("samples")
    (tmp_path / "params.json").write_text(json.dumps(given))
    nextflow(tmp_path, *arguments, "-profile", "slurm,docker,gpu", "-stub")
    (index,), (quant, *_) = job_scripts(tmp_path, "INDEX"), job_scripts(tmp_path, "QUANT")
    for words in "#SBATCH --mem 16384M", "#SBATCH -t 04:00:00", f" grayling.invalid/grayling:{__version__} ":
        assert (words in index, words in quant) == (True, True)
    for words in "#SBATCH --gpus=1", " --gpus all ":
        assert (words in index, words in quant) == (False, True)


def test_the_schema_has_every_parameter_with_its_default():
    block = re.search(r"^params {(.*?)^}", (NEXTFLOW / "nextflow.config").read_text(), re.DOTALL | re.MULTILINE)[1]
    defaults = {name: yaml.safe_load(value) for name, value in re.findall(r"^ +(\w+) += (\S+)", block, re.MULTILINE)}
    groups = json.loads((NEXTFLOW / "nextflow_schema.json").read_text())["$defs"].values()
    assert {name: each.get("default") for group in groups for name, each in group["properties"].items()} == defaults


@pytest.mark.slow
def test_stubs_write_every_declared_output(tmp_path, small_data):
    nextflow(tmp_path, *write_inputs(tmp_path, small_data), "-stub")
    assert tasks(tmp_path, "COMPLETED").total() == 7
    assert (tmp_path / "out/quant/single/quant.sf").read_text() == (tmp_path / "out/report.html").read_text() == ""


@pytest.mark.slow
def test_a_mistake_in_the_sheet_stops_the_run_with_its_line(tmp_path, small_data):
    arguments = write_inputs(tmp_path, small_data, ["odd", "a.fq", "", "sideways", ""])
    result = nextflow(tmp_path, *arguments, "-stub", check=False)
    assert (result.returncode, "samples.csv, line 6" in result.stdout) == (1, True)
    assert not (tmp_path / "out/quant").exists()


@pytest.mark.slow
def test_the_subworkflow_as_the_manual_shows_it(tmp_path, small_data):
    for name in "modules", "subworkflows":
        shutil.copytree(NEXTFLOW / name, tmp_path / name)
    files = {"liver_1.fq.gz": "sample1_1.fq.gz", "liver_2.fq.gz": "sample1_2.fq.gz"}
    for name, original in (files | {"transcripts.fa": "transcripts.fa", "genes.gtf": "genes.gtf"}).items():
        shutil.copy(small_data / original, tmp_path / name)
    script = re.search(r"```groovy\n(include.*?)```", (CHECKOUT / "docs/how-to/nextflow.md").read_text(), re.DOTALL)[1]
    (tmp_path / "main.nf").write_text(script)
    nextflow(tmp_path, script="main.nf")
    (meta_info,) = tmp_path.glob("work/*/*/liver/aux_info/meta_info.json")
    assert json.loads(meta_info.read_text())["library_types"] == ["ISR"]


@pytest.mark.parametrize("module", MODULES)
def test_versions_and_meta_yml_follow_the_module(module, tmp_path):
    version_command = re.search(r'eval\("(.+?)"\)', source(module))[1]
    assert run("bash", "-c", version_command, cwd=tmp_path).stdout == f"{__version__}\n"
    assert f"grayling:{__version__}'" in source(module)
    assert "process_gpu" not in source(module)
    meta = yaml.safe_load((NEXTFLOW / "modules" / "grayling" / module / "meta.yml").read_text())
    assert list(meta["output"]) == re.findall(r"emit: (\w+)", source(module))
    inputs = re.findall(r"(?:val|path)\((\w+)", source(module).partition("output:")[0])
    assert [name for channel in meta["input"] for element in channel for name in element] == inputs


@pytest.mark.parametrize("path", sorted(NEXTFLOW.rglob("meta.yml")), ids=lambda path: path.parent.name)
def test_meta_yml_has_what_nf_cores_schemas_require(path):
    meta = yaml.safe_load(path.read_text())
    assert all(meta[key] for key in ("name", "description", "authors", "output"))
    assert len(set(meta["keywords"])) >= 3
    if "subworkflows" in path.parts:
        emitted = re.findall(r"^    (\w+) += ", path.with_name("main.nf").read_text(), re.MULTILINE)
        assert ([name for output in meta["output"] for name in output], len(meta["components"])) == (emitted, 2)
        return
    (tool,) = meta["tools"][0].values()
    assert tool["description"]
    assert tool.keys() & {"homepage", "documentation", "tool_dev_url", "doi"}
    channels = [*meta["input"], *(channel for each in meta["output"].values() for channel in each)]
    elements = [about for channel in channels for element in channel for about in element.values()]
    kinds = {"map", "file", "directory", "string", "list", "eval"}
    assert all(about["description"] and about["type"] in kinds for about in elements)
