"""What any release has stored, every later one opens and understands. make.py describes the samples."""

import hashlib
import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from stored.make import write_inputs
from whole_runs import succeed

import grayling
from grayling.evaluation.paper import tables
from grayling.store import (
    abundance,
    comparison,
    differences,
    evidence,
    explanation,
    index,
    interval_weights,
    matrices,
    variants,
    weights,
)
from grayling.store.parquet import read_table
from grayling.study import provenance

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
COUNTS = [200 * 100 / 110, 200 * 10 / 110]

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
each_index = pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parent.glob("*/index")), ids=lambda folder: folder.parent.name
)


def counts_from(output, *arguments):
    succeed(*arguments, "--device", "cpu", "-o", output)
    return abundance.read_abundance(output / "abundance.parquet").counts


@each_index
def test_the_index_still_finds_every_read(folder, tmp_path):
    reads = ["-1", RELEASES[0] / "reads.fa", "--interleaved"]
    counts = counts_from(tmp_path, "quant", "-i", folder, *reads, "--evidence", "pseudo", "--estimator", "em")
    assert counts == pytest.approx(COUNTS, abs=0.05)


@each_index
def test_the_index_opens_whole(folder, tmp_path):
    write_inputs(tmp_path)
    stored = index.open_index(folder)
    assert (stored.names, stored.genes) == (["t1", "t2"], ["g", "g"])
    assert [stored.sequence(0), stored.sequence(1)] == (tmp_path / "transcripts.fa").read_bytes().split()[1::2]
    assert stored.symbols == stored.biotypes == stored.left_out == {}


@each_release
def test_the_evidence_with_em_and_with_the_stored_network(release, tmp_path):
    command = ["estimate", release / "evidence.parquet", "--estimator"]
    assert counts_from(tmp_path, *command, "em") == pytest.approx(COUNTS, abs=0.05)
    assert counts_from(tmp_path, *command, "neural", "--weights", release / "weights.json") == pytest.approx(
        COUNTS, abs=1
    )


@each_release
def test_the_abundance_and_the_matrices(release):
    stored = abundance.read_abundance(release / "sample" / "abundance.parquet")
    assert (stored.targets.names, stored.unique_counts.tolist(), stored.library.assigned) == (
        ["t1", "t2"],
        [100, 10],
        200,
    )
    assert stored.counts == pytest.approx(COUNTS, abs=0.05)
    genes = matrices.read_matrix(release / "matrices", "gene", "counts")
    assert genes.to_pylist() == [{"gene_id": "g", "sample": pytest.approx(200)}]
    assert read_table(release / "matrices/samples.parquet", "samples", matrices.VERSION)[0].to_pylist() == [
        {"sample": "sample"}
    ]


@each_release
def test_a_stored_sample_serves_the_api_collect_and_the_report(release, tmp_path):
    sample = release / "sample"
    assert grayling.load_transcripts(sample)["count"].to_pylist() == pytest.approx(COUNTS, abs=0.05)
    assert grayling.load_genes(sample)["count"].to_pylist() == pytest.approx([200])
    succeed("collect", sample, "-o", tmp_path)
    assert grayling.load_matrix(tmp_path, "transcript")["sample"].to_pylist() == pytest.approx(COUNTS, abs=0.05)
    (unknown,) = {
        value is None for value in grayling.load_matrix(tmp_path, "transcript", "uncertainty")["sample"].to_pylist()
    }
    assert unknown == ("count_low" not in grayling.load_transcripts(sample).column_names)
    comparisons = "--comparison", release / "comparison.parquet"
    assert "1 of 1 samples" in succeed("report", sample, *comparisons, "-o", tmp_path / "report.html")


@each_release
def test_the_papers_tables(release):
    assert tables.read_rows(release / "paper.parquet") == [{"dataset": "tiny", "mard": 0.25}]


@each_release
def test_the_comparison(release):
    runs, _ = comparison.read_comparison(release / "comparison.parquet")
    assert min(run["nats_below_optimum"] for run in runs.to_pylist() if run["stratum"] == "all") < 0.01
    transcripts, _ = comparison.read_compared_transcripts(release / "compared.parquet")
    assert transcripts["em"].to_pylist() == pytest.approx(COUNTS, abs=0.05)


@pytest.mark.parametrize(
    ("module", "name"),
    [
        (index, "index/index.bin"),
        (evidence, "evidence.parquet"),
        (abundance, "sample/abundance.parquet"),
        (matrices, "matrices/gene_counts.parquet"),
        (comparison, "comparison.parquet"),
        (weights, "weights.json"),
        (tables, "paper.parquet"),
    ],
)
def test_every_version_of_a_format_has_a_sample(module, name):
    def version(path):
        if path.suffix == ".bin":
            return int.from_bytes(path.read_bytes()[8:12], "little")
        header = path.read_bytes() if path.suffix == ".json" else pq.read_schema(path).metadata[b"grayling"]
        return json.loads(header)["version"]

    assert set(map(version, Path(__file__).parent.glob(f"*/{name}"))) == set(range(1, module.VERSION + 1))


def test_the_intervals_weights_of_each_release_that_has_them(tmp_path):
    paths = [path for release in RELEASES for path in release.glob("interval_weights.json")]
    assert {json.loads(path.read_bytes())["version"] for path in paths} == set(range(1, interval_weights.VERSION + 1))
    for path in paths:
        counts_from(tmp_path, "estimate", path.with_name("evidence.parquet"), "--interval-weights", path)
        found = abundance.read_abundance(tmp_path / "abundance.parquet").intervals
        assert 130 < found.low[0] < COUNTS[0] < found.high[0] < 240


def test_the_sketch_and_the_explanation_of_each_release_that_has_them():
    samples = [path.parent for release in RELEASES for path in release.glob("sample/explain.parquet")]
    sketches = [path for each in RELEASES for path in [*each.glob("sample/variants.parquet"), *each.glob("private/*")]]
    for module, paths in (variants, sketches), (explanation, [sample / "explain.parquet" for sample in samples]):
        stated = {json.loads(pq.read_schema(path).metadata[b"grayling"])["version"] for path in paths}
        assert stated == set(range(1, module.VERSION + 1))
    for sketch in map(variants.read_variants, sketches):
        assert (len(sketch.sites), 0 in sketch.bins["transcript"]) == (0, True)
    for sample in samples:
        sharing, _ = explanation.read_explanation(sample / "explain.parquet")
        assert (sharing.transcripts["fitting"].tolist(), sharing.genes["fitting"].tolist()) == ([190, 100], [200])


def test_every_version_of_the_tables_of_differences():
    folders = list(Path(__file__).parent.glob("*/differences"))
    stated = {
        json.loads(pq.read_schema(path).metadata[b"grayling"])["version"]
        for folder in folders
        for path in folder.glob("*/*.parquet")
    }
    assert stated == set(range(1, differences.VERSION + 1))
    for (found,) in (differences.read_differences(folder).values() for folder in folders):
        assert found.account.samples == {"c": "y", "d": "y", "a": "x", "b": "x"}
        assert found.tables["genes"]["mean_x"].to_pylist() == pytest.approx([200])
        assert found.tables["transcripts"]["mean_y"].to_pylist() == pytest.approx(COUNTS, abs=0.5)


@each_release
def test_stored_evidence_can_be_tested_for_differences(release, tmp_path):
    (tmp_path / "sheet.csv").write_text("sample,group\na,x\nb,x\nc,y\nd,y\n")
    for name in "abcd":
        (tmp_path / name).symlink_to(release)
    folders, sheet = [tmp_path / name for name in "abcd"], tmp_path / "sheet.csv"
    found = grayling.find_differences(folders, samples=sheet, contrast="group:x:y", output=tmp_path / "out")
    assert found["group_x_vs_y"]["transcripts"]["mean_x"].to_pylist() == pytest.approx(COUNTS, abs=0.5)


def test_the_record_of_inputs_of_each_release_that_has_one(tmp_path):
    stories = [path for release in RELEASES for path in release.glob("provenance.json")]
    assert {json.loads(path.read_bytes())["version"] for path in stories} == set(range(1, provenance.VERSION + 1))
    for release in (path.parent for path in stories):
        recorded = "--inputs", release / "records", "--provenance", tmp_path / "provenance.json"
        succeed("collect", release / "sample", *recorded, "-o", tmp_path / "matrices")
        (file,) = json.loads((tmp_path / "provenance.json").read_text())["samples"]["sample"]["files"]
        assert file["sha256"] == hashlib.sha256((release / "reads.fa").read_bytes()).hexdigest()


def test_a_version_1_file_is_still_verified(tmp_path):
    whole = (RELEASES[0] / "sample" / "abundance.parquet").read_bytes()
    for place in range(4, len(whole) - 8, 97):
        (tmp_path / "a").write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(grayling.GraylingError):
            abundance.read_abundance(tmp_path / "a")
