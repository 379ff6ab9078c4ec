import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from made_evidence import evidence_from
from workflow_runs import read_tsv

from grayling.cli.collect import command, describe_folders
from grayling.data.evidence import EXON_PLACE, Annotation
from grayling.errors import GraylingError
from grayling.estimate import estimate
from grayling.options import EstimateOptions
from grayling.store.matrices import VERSION, read_matrix
from grayling.store.parquet import read_table
from grayling.store.quant_folder import write_quant_folder
from grayling.study.collect import Column, collect


def test_matrices_worked_by_hand(tmp_path):
    """Gene b is silent in the last sample, gene a in all, and nothing at all was assigned in the last."""
    columns = [
        Column(*np.array([[10, 90, 0, 0], [250_000, 750_000, 0, 0], [100, 300, 40, 60]], float)),
        Column(*np.array([[0, 50, 0, 0], [0, 1_000_000, 0, 0], [100, 1000, 40, 60]], float)),
        Column(*np.array([[0, 0, 0, 0], [0, 0, 0, 0], [100, 200, 70, 90]], float)),
    ]
    matrices = {
        (matrix.feature, matrix.measure): (list(matrix.ids), matrix.values.tolist())
        for matrix in collect(["b1", "b2", "a1", "a2"], ["b", "b", "a", "a"], columns, tmp_path)
    }
    assert matrices["gene", "counts"] == (["a", "b"], [[0, 100], [0, 50], [0, 0]])
    assert matrices["gene", "tpm"][1] == [[0, 1e6], [0, 1e6], [0, 0]]
    np.testing.assert_allclose(matrices["gene", "effective_length"][1], [[60, 250], [60, 1000], [60, 500]])
    # Mean lengths of 100 and 500 at TPM 1 to 3 share 100 fragments as 1 to 15.
    scaled = [[6.25, 93.75, 0, 0], [0, 50, 0, 0], [0, 0, 0, 0]]
    np.testing.assert_allclose(matrices["transcript", "length_scaled_counts"][1], scaled)
    assert not list(tmp_path.iterdir())


def write_sample(folder, counts, names=None, **options):
    evidence = evidence_from({(target,): count for target, count in enumerate(counts)}, **options)
    if names:
        evidence = replace(evidence, targets=replace(evidence.targets, names=names))
    write_quant_folder(folder, estimate(evidence, EstimateOptions(estimator="em")))
    return folder


def run_collect(*arguments):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result


# Half of a plain count's 95% interval, over its middle. The network also allows a little for a model that is wrong.
POISSON_OF_400 = pytest.approx(1.96 / 400**0.5, abs=0.02)


def test_uncertainty_tells_twins_from_sure_counts_and_is_empty_for_a_sample_without_intervals(tmp_path):
    found = estimate(evidence_from({(0, 1): 400, (2,): 400}, genes=list("zza"), targets=3), EstimateOptions())
    write_quant_folder(tmp_path / "new", found)
    write_quant_folder(tmp_path / "old", replace(found, intervals=None, gene_intervals=None))
    assert "old: estimated before" in run_collect(tmp_path / "old", tmp_path / "new", "-o", tmp_path / "m").output
    transcripts, genes = (
        read_matrix(tmp_path / "m", each, "uncertainty").to_pydict() for each in ("transcript", "gene")
    )
    assert transcripts["new"] == [1, 1, POISSON_OF_400] and transcripts["old"] == [None] * 3
    assert genes["gene_id"] == ["a", "z"] and genes["new"][0] == transcripts["new"][2]
    low, high = found.gene_intervals.low[0], found.gene_intervals.high[0]  # of z, which comes first there
    assert low < 400 < high and genes["new"][1] == pytest.approx((high - low) / (high + low), abs=5e-4)
    assert (tmp_path / "m/transcript_uncertainty.tsv").read_text().splitlines()[1] == "t0\t\t1"


def test_a_gene_of_twins_is_as_sure_as_a_gene_of_one_transcript(tmp_path):
    """The twins are equally long and share no fragment with another gene, so their sum is a plain count."""
    found = estimate(evidence_from({(0, 1): 400, (2,): 400}, genes=list("zza"), targets=3), EstimateOptions())
    write_quant_folder(tmp_path / "s", found)
    run_collect(tmp_path / "s", "-o", tmp_path / "m")
    assert read_matrix(tmp_path / "m", "gene", "uncertainty")["s"].to_pylist() == [POISSON_OF_400] * 2


def test_unspliced_counts_are_summed_by_gene_and_kept_out_of_the_counts(tmp_path):
    layout = dict(genes=["z", "a", "z", "z", "gone"], kinds=[0, 0, 1, 1, 1])
    run_collect(write_sample(tmp_path / "s", [1, 2, 30, 40, 500], **layout), "-o", tmp_path / "m")
    assert read_tsv(tmp_path / "m/gene_unspliced_counts.tsv") == {"a": {"s": 0}, "z": {"s": 70}}
    assert read_tsv(tmp_path / "m/gene_counts.tsv") == {"a": {"s": 2}, "z": {"s": 1}}
    assert (tmp_path / "m/genes.tsv").read_text() == "gene_id\tsymbol\tbiotype\na\t\t\nz\t\t\n"


def test_folders_become_parquet_and_tsv_with_names_as_typed(tmp_path):
    layout = dict(genes=["g", "g", None, "g"], kinds=[0, 0, 0, 1], names=["NA", '5"x', "007", "g unspliced"])
    folders = [
        write_sample(tmp_path / name, counts, **layout)
        for name, counts in (("001", [1, 2, 3, 9]), ("NA", [4, 5, 6, 9]))
    ]
    (tmp_path / "sheet.csv").write_text("sample,fastq_1,dose,note\nNA,a,-1.5,=1+1\n001,b,010,+dex\n")
    out = tmp_path / "out"
    run_collect(*folders, "--samples", tmp_path / "sheet.csv", "-o", out)

    counts = {"transcript_id": ["NA", '5"x', "007"], "001": [1, 2, 3], "NA": [4, 5, 6]}
    assert read_matrix(out, "transcript", "counts").to_pydict() == counts
    assert read_tsv(out / "transcript_counts.tsv")['5"x'] == {"001": 2, "NA": 5}
    assert (out / "gene_counts.tsv").read_text() == "gene_id\t001\tNA\n007\t3\t6\ng\t3\t9\n"
    assert read_table(out / "samples.parquet", "samples", VERSION)[0].to_pydict() == {
        "sample": ["001", "NA"],
        "dose": ["010", "-1.5"],
        "note": ["+dex", "=1+1"],
    }
    assert (out / "samples.tsv").read_text() == "sample\tdose\tnote\n001\t010\t'+dex\nNA\t-1.5\t'=1+1\n"


def test_a_folder_finds_its_row_however_its_accents_are_stored(tmp_path):
    (tmp_path / "samples.csv").write_text("sample,fastq_1,tissue\nc\xe9r\xe9,a.fq,brain\n", "utf-8")
    _, found = describe_folders([tmp_path / "ce\u0301re\u0301"], tmp_path / "samples.csv")
    assert found == {"ce\u0301re\u0301": {"tissue": "brain"}}


def test_without_genes_no_gene_matrix_is_left(tmp_path):
    run_collect(write_sample(tmp_path / "a", [1, 2], genes=["g", "g"]), "-o", tmp_path / "out")
    run_collect(write_sample(tmp_path / "b", [1, 2]), "-o", tmp_path / "out")
    assert not list((tmp_path / "out").glob("*gene*"))
    with pytest.raises(GraylingError, match="without a GTF"):
        read_matrix(tmp_path / "out", "gene", "tpm")


def test_other_sequences_under_the_same_names_get_a_warning(tmp_path):
    folders = [write_sample(tmp_path / name, [1, 2], reference={"sequence_hash": name}) for name in "ab"]
    assert "their sequences differ" in run_collect(*folders, "-o", tmp_path / "out").output


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: write_sample(folder, [1, 2], names=["t1", "t0"]), "different transcripts"),
        (lambda folder: write_sample(folder, [1, 2], genes=["g", "g"]), "different genes"),
        (lambda folder: (folder / "quant.sf").unlink(), r"quant\.sf cannot be read"),
        (lambda folder: (folder / "abundance.parquet").write_text("half"), "damaged"),
        (lambda folder: rewrite(folder / "quant.sf", lambda text: text.rpartition("t1")[0]), "cut short"),
        (lambda folder: rewrite(folder / "quant.sf", lambda text: text[:-6]), "cut short"),
        (lambda folder: rewrite(folder / "quant.sf", lambda text: text.replace("25.000", "2")), "cut short or edited"),
    ],
)
def test_a_bad_sample_is_named_and_the_earlier_matrices_stay(tmp_path, spoil, message):
    folders, out = [write_sample(tmp_path / name, [1, 25]) for name in "ab"], tmp_path / "out"
    run_collect(folders[0], "-o", out)
    before = {path: path.read_bytes() for path in out.iterdir()}
    spoil(folders[1])
    with pytest.raises(GraylingError, match=message) as error:
        run_collect(*folders, "-o", out)
    assert str(folders[1]) in str(error.value)
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def rewrite(path, edit):
    path.write_text(edit(path.read_text()))


def test_two_folders_of_one_name_are_refused(tmp_path):
    first = write_sample(tmp_path / "a" / "quant", [1, 2])
    with pytest.raises(GraylingError, match="two folders are named quant"):
        run_collect(first, shutil.copytree(first, tmp_path / "b" / "quant"), "-o", tmp_path / "out")


def test_the_background_matrix_has_what_each_gene_lost_and_is_empty_for_an_older_sample(tmp_path):
    """The background gives 10 fragments where gene z has 40, on its strand, and 20 more on the other strand."""
    layout = dict(lengths=[1000, 1000, 1e8, 5e7], kinds=[0, 0, 2, 2], genes=["z", "a", None, None])
    evidence = evidence_from([({0: 1, 2: 1}, 40), ((1,), 7), ({0: 1e-6, 3: 1}, 20)], **layout)
    patches = dict(priors=np.full(2, 1e6), owners=np.zeros(2, np.int64), owned=np.zeros(2), strands=np.int8([1, -1]))
    exons = np.array([(0, 0, False, 0, 1000), (1, 0, False, 5000, 1000)], EXON_PLACE)
    evidence = replace(
        evidence, targets=replace(evidence.targets, **patches), annotation=Annotation({}, {}, exons, ["c"])
    )
    write_quant_folder(tmp_path / "new", estimate(evidence, EstimateOptions(estimator="em")))
    run_collect(tmp_path / "new", "-o", tmp_path / "m")
    assert read_matrix(tmp_path / "m", "gene", "background_counts")["new"].to_pylist() == pytest.approx(
        [0, 10], abs=0.01
    )
    run_collect(Path(__file__).parents[1] / "stored/0.2.0/sample", "-o", tmp_path / "old")
    assert set(read_matrix(tmp_path / "old", "gene", "background_counts")["sample"].to_pylist()) == {None}
