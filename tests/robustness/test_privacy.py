"""Results can be published while the reads stay under controlled access."""

import shutil

import pyarrow.parquet as pq
import pytest
from leaks import files_with_variants
from placing import bases
from read_files import Read
from whole_runs import contents, refusal, succeed

import grayling
from grayling.store import evidence, parquet
from grayling.store.variants import read_variants


@pytest.fixture(scope="module")
def sketch(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sketched")
    study.run(folder / "liver", *study.reads, "--write-sketch", folder / "private/liver.parquet")
    return folder / "private/liver.parquet"


def leaks(folder, sketch, study):
    return files_with_variants(folder, sketch, list(study.transcripts.values()))


def test_only_the_sketch_holds_variants_and_only_its_owner_reads_it(study, sketch):
    assert leaks(sketch.parents[1], sketch, study) == {"private/liver.parquet"}
    assert sketch.stat().st_mode & 0o777 == 0o600


def test_no_command_publishes_a_variant_by_default(study, sketch, tmp_path):
    study.run(tmp_path / "liver", *study.reads, "--keep-evidence")
    succeed("align", "-i", study.index, *study.reads, "-o", tmp_path / "evidence.parquet")
    succeed("estimate", tmp_path / "evidence.parquet", "-o", tmp_path / "again")
    succeed("collect", tmp_path / "liver", "-o", tmp_path / "matrices")
    succeed("report", tmp_path / "liver", "--sketches", sketch.parent, "-o", tmp_path / "report.html")
    assert leaks(tmp_path, sketch, study) == set()
    assert contents(tmp_path / "again") == contents(sketch.parents[1] / "liver")


def test_lost_reads_are_quoted_only_if_they_are_overrepresented(study, sketch, tmp_path):
    """Some of the donor's reads fit no transcript of an index that lacks their gene."""
    transcript, place, *_ = max(read_variants(sketch).sites.tolist(), key=lambda site: site[2])
    own, at = list(study.transcripts.values())[transcript], place // 4
    read = own[at - 20 : at] + "ACTG"[place % 4] + own[at + 1 : at + 40]
    reads = [Read(f"r{row}", each, "I" * 60) for row, each in enumerate([read] * 3 + [bases(60, 1)] * 30)]
    reads += [Read(f"k{row}", bases(900, 2)[row:][:60], "I" * 60) for row in range(800)]
    (tmp_path / "run").mkdir()
    other = study.reindexed(tmp_path, {"other": bases(900, 2)})
    result = other.quantify(tmp_path / "run", [reads], "--keep-evidence")
    assert leaks(tmp_path / "run", sketch, study) == {"1.fq"}
    assert [row["bases"] for row in result.abundance.library.lost["sequences"]] == [bases(60, 1)[:48]]


def test_a_sketch_is_made_only_outside_the_samples_folder_and_unless_it_is_turned_off(study, tmp_path):
    command = "quant", "-i", study.index, *study.reads, "--write-sketch"
    assert "a place outside it" in refusal(*command, tmp_path / "out/aux_info/sketch", output=tmp_path / "out")
    succeed(*command, tmp_path / "sketch.parquet", "--no-sketch", "-o", tmp_path / "out")
    assert not (tmp_path / "sketch.parquet").exists()


def test_python_writes_the_same_sketch(study, sketch, tmp_path):
    files = {"fastq_1": study.reads[1], "fastq_2": study.reads[3], "write_sketch": tmp_path / "sketch.parquet"}
    grayling.quantify(study.index, output=tmp_path / "out", device="cpu", **files)
    assert (tmp_path / "sketch.parquet").read_bytes() == sketch.read_bytes()


def test_the_report_refuses_the_sketch_of_other_reads(study, sketch, tmp_path):
    study.run(tmp_path / "liver", "-1", study.reads[1])
    command = "report", tmp_path / "liver", "--sketches", sketch.parent
    assert f"{sketch} is the sketch of other reads" in refusal(*command, output=tmp_path / "report.html")


@pytest.mark.parametrize("way", ["elsewhere", "in place", "with its evidence"])
def test_evidence_with_a_sketch_inside_gives_a_clean_folder(study, sketch, tmp_path, way):
    old, stored = tmp_path / "old", tmp_path / "old/evidence.parquet"
    study.run(old, *study.reads, "--keep-evidence")
    clean = contents(old)
    # As release 0.2.0 wrote them.
    shutil.copy(sketch, old / "variants.parquet")
    table, metadata = parquet.read_table(stored, "evidence", evidence.VERSION)
    rows = list(range(len(study.transcripts))) + [None] * (len(table) - len(study.transcripts))
    for name, column in zip(pq.read_schema(sketch).names, pq.read_table(sketch).take(rows).columns, strict=True):
        table = table.append_column(name, column)
    parquet.write_table(stored, table, "evidence", 2, metadata)
    assert leaks(old, sketch, study) == {"evidence.parquet", "variants.parquet"}
    assert evidence.read_evidence(stored).sketch.sites.tolist() == read_variants(sketch).sites.tolist()

    output = old if way == "in place" else tmp_path / "new"
    succeed("estimate", stored, "--device", "cpu", "-o", output, *["--keep-evidence"] * (way == "with its evidence"))
    assert leaks(output, sketch, study) == set()
    assert contents(output).keys() | {"evidence.parquet"} == clean.keys()
    assert (output / "evidence.parquet").exists() == (way != "elsewhere")
    assert (output / "quant.sf").read_bytes() == clean["quant.sf"]
