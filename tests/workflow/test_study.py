import bz2
import gzip
import lzma
import sys
from pathlib import Path

import pytest
import yaml
from xopen import xopen

from grayling.errors import GraylingError
from grayling.workflow import arguments
from grayling.workflow.resources import Resources
from grayling.workflow.study import load_study

MINIMAL = "samples: sheets/samples.csv\nreference: {transcripts: t.fa}\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sheets").mkdir()
    Path("sheets/samples.csv").write_text("sample,fastq_1,fastq_2\npair,a.fq,b.fq\nsingle,c.fq,\n001,a.fq,\n")
    for name in ("t.fa", "a.fq", "b.fq", "c.fq"):
        Path(name).touch()

    def load(text, **options):
        Path("config.yaml").write_text(text)
        return load_study(yaml.safe_load(text), [Path("config.yaml")], **options)

    return load


def mistakes(load, text):
    with pytest.raises(GraylingError) as error:
        load(text)
    return [line.strip() for line in str(error.value).splitlines()[1:]]


def test_every_mistake_in_config_and_sheet_comes_at_once_with_its_key(load):
    Path("b.fq").unlink()
    found = mistakes(
        load,
        """
samples: sheets/samples.csv
reference: {transcripts: missing.fa, gtf: t.fa, tx2gene: t.fa, Genome: t.fa}
device: auto
bootstraps: 10
colour: blue
index: 5
align: {fragment_mean: -1}
estimate: {seed: yes, polish: true, estimator: em}
compare: {truth: {001: t.fa}}
device: auto
""",
    )
    starts = [
        "align.fragment_mean: should be greater than 0, not -1",
        "bootstraps: is not a known key; did you mean estimate.bootstraps?",
        "colour: is not one of samples, reference,",
        "compare.truth.1: YAML read this as 1; put quotes around it",
        "device: is given a second time on line 11 of config.yaml",
        "device: should be 'cpu' or 'gpu', not 'auto'",
        "estimate.polish: belongs to the network, so it needs `estimator` neural",
        "estimate.seed: should be a number",
        "index: should have indented `key: value` lines below it, not 5",
        "reference.Genome: is not a known key; did you mean genome?",
        "reference.transcripts: missing.fa does not exist (relative paths start from the working directory",
        "reference.tx2gene: excludes `gtf`, with which it could disagree on the genes. Give one, not both",
        "samples: sheets/samples.csv, line 2: fastq_2: b.fq does not exist",
    ]
    assert [line[: len(start)] for line, start in zip(sorted(found), starts, strict=True)] == starts


def test_a_contrast_that_the_sheet_cannot_answer_is_a_mistake_before_any_job(load):
    Path("sheets/samples.csv").write_text("sample,fastq_1,g,day\na,a.fq,x,1\nb,b.fq,x,1\nc,c.fq,y,2\nd,a.fq,y,2\n")
    assert arguments.design(load(MINIMAL + "contrasts: g:y:x").config) == ["--contrast=g:y:x"]
    first, second = mistakes(load, MINIMAL + "contrasts: [g:y:x, g:z:x]\nblock: day")
    assert ("contrasts: g:y:x: the block day is confounded" in first, "has no level 'z'" in second) == (True, True)
    assert mistakes(load, MINIMAL + "block: day") == ["block: would not be used, since there are no `contrasts`"]


def test_a_tilde_is_home_and_a_mistyped_one_is_a_missing_file(load, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("sheets/samples.csv").write_text("sample,fastq_1\na,~/a.fq\n")
    assert load(MINIMAL.replace("sheets", "~/sheets")).samples["a"].first == [str(tmp_path / "a.fq")]
    Path("sheets/samples.csv").write_text("sample,fastq_1\na,~reads/a.fq\n")
    config, sheet = mistakes(load, MINIMAL.replace("t.fa", "~reference/t.fa"))
    assert "~reference/t.fa does not exist" in config and "~reads/a.fq does not exist" in sheet
    assert "~sheets/samples.csv does not exist" in mistakes(load, MINIMAL.replace("sheets", "~sheets"))[0]


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        ("reference: {transcripts: t.fa}", "samples: is missing"),
        ("samples: sheets/samples.csv", "reference: is missing"),
        ("samples: sheets\nreference: {transcripts: t.fa}", "samples: sheets is a folder, not a file"),
        (
            "samples: sheets/samples.csv\nreference: {genome: t.fa}",
            "reference.transcripts: is missing; give it, or both `genome` and `gtf`",
        ),
        (MINIMAL + "compare: {truth: {other: t.fa}}", "compare.truth.other: the sheet has no such sample"),
        (MINIMAL + "align: {evidense: full}", "align.evidense: is not a known key; did you mean evidence?"),
        (MINIMAL + "align: {fragment_sd: .nan}", "align.fragment_sd: should be a finite number, not nan"),
        (MINIMAL + "align: {coverage: true}", "align: `coverage` needs reference.genome"),
        (MINIMAL + "align: {umi: XXXX}", "align.umi: must be a pattern with 1 to 32 N"),
        (
            MINIMAL + "align: {umi: name, write_bam: true}",
            "align.umi: excludes `write_bam`, whose file is written before any copy is known as one",
        ),
    ],
)
def test_a_lone_mistake(load, text, mistake):
    assert mistakes(load, text) == [mistake]


def test_blank_keys_letter_case_and_quoted_numbers_mean_the_obvious(load):
    typed = load(MINIMAL + "device: GPU\nalign:\nindex:\n  k:\nestimate: {bootstraps: '7'}")
    assert typed.config == load(MINIMAL + "device: gpu\nestimate: {bootstraps: 7}").config


def test_relative_paths_start_from_the_working_directory_not_from_the_sheet(load):
    assert load(MINIMAL).samples["pair"].files == ["a.fq", "b.fq"]
    Path("c.fq").rename("sheets/c.fq")
    assert "c.fq does not exist (relative paths start from the working directory" in mistakes(load, MINIMAL)[0]


def test_files_that_a_parent_workflow_will_make_need_not_exist(load):
    Path("t.fa").unlink()
    Path("a.fq").unlink()
    assert load(MINIMAL, files_must_exist=False).config.reference.transcripts == ["t.fa"]


@pytest.mark.parametrize(
    ("section", "compared"),
    [
        ("", ["pair", "single"]),
        ("compare: {samples: 0}", []),
        ("compare: {samples: 99}", ["pair", "single", "001"]),
        ("compare: {samples: 1, truth: {'001': t.fa}}", ["pair", "001"]),
    ],
)
def test_which_samples_are_compared(load, section, compared):
    assert load(MINIMAL + section).compared == compared


def test_fragment_lengths_go_to_single_end_samples_alone(load):
    study = load(MINIMAL + "align: {fragment_mean: 180, length_correction: false}")
    common = {"--no-length-correction"}
    assert set(arguments.align_options(study.config, study.samples["pair"])) == common
    assert set(arguments.align_options(study.config, study.samples["single"])) == common | {"--fragment-mean=180.0"}


def test_a_umi_pattern_reaches_the_command(load):
    study = load(MINIMAL + "align:\n  umi: +NNNNXX")
    assert arguments.align_options(study.config, study.samples["pair"]) == ["--umi=+NNNNXX"]


def test_resources_grow_with_a_samples_reads_and_double_on_retry(load):
    resources = Resources(load(MINIMAL))
    with Path("b.fq").open("wb") as sparse:
        sparse.truncate(50 * 10**9)
    large, small = {"sample": "pair"}, {"sample": "single"}
    assert (resources.threads("align")(small), resources.threads("align")(large)) == (2, 16)
    for resource in (resources.mem_mb("align"), resources.runtime("align")):
        assert resource(large, 1) > 2 * resource(small, 1)
        assert resource(large, 3) == pytest.approx(4 * resource(large, 1), rel=0.01)


ENSEMBL = b">ENST1.1 cdna gene:ENSG1.1\nACGT\n"


@pytest.mark.parametrize("ending", ["", ".gz", ".bz2", ".xz", ".zst"])
@pytest.mark.parametrize(
    ("content", "has_genes"), [(ENSEMBL, True), (b"\xef\xbb\xbf\r\n" + ENSEMBL, True), (b">t1\nACGT\n", False)]
)
def test_genes_in_headers_are_seen_in_any_compression_and_under_any_name(load, ending, content, has_genes):
    with xopen(f"packed{ending}", "wb", threads=0) as file:
        file.write(content)
    Path(f"packed{ending}").rename("t.fa")
    assert load(MINIMAL).contents.has_genes == has_genes


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_genes_in_headers_are_seen_where_snakemake_has_no_isal(load, monkeypatch, compress):
    monkeypatch.setitem(sys.modules, "isal", None)
    Path("t.fa").write_bytes(compress(ENSEMBL))
    assert load(MINIMAL).contents.has_genes
