import numpy as np
import pytest
from click.testing import CliRunner
from made_evidence import evidence_from, log_likelihood, plain_em, random_evidence

from grayling.cli import cli
from grayling.errors import GraylingError
from grayling.evaluation.compare import compare
from grayling.evaluation.compare.intervals import judge_limits
from grayling.evaluation.compare.truth import read_known
from grayling.store.comparison import read_compared_transcripts, read_comparison
from grayling.store.evidence import write_evidence
from grayling.store.weights import read_weights

# t0 and t1 share fragments, t2 and t3 are alike, t4 stands alone, and t5 has nothing of its own.
EVIDENCE = evidence_from({(0,): 100, (1,): 10, (0, 1): 90, (2, 3): 40, (4,): 5, (0, 1, 5): 22})


def test_nats_below_the_optimum_are_the_likelihoods_own_and_within_the_bound():
    evidence = random_evidence(3)
    runs = compare(evidence, read_weights()).runs.to_pylist()
    gap = log_likelihood(evidence, plain_em(evidence, 20_000)) - log_likelihood(evidence, plain_em(evidence, 5))
    assert (runs[0]["method"], runs[0]["budget"], runs[0]["mard_to_truth"]) == ("plain_em", 5, None)
    assert runs[0]["nats_below_optimum"] == pytest.approx(gap, abs=1e-4)
    assert all(run["nats_below_optimum"] <= run["bound"] + 1e-5 for run in runs)
    assert {run["method"] for run in runs} == {
        "plain_em",
        "squarem",
        "accelerated_em",
        "vb",
        "neural",
        "neural_polished",
    }


def test_the_command_judges_alike_transcripts_by_their_sum(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_evidence(tmp_path / "evidence.parquet", EVIDENCE)
    (tmp_path / "truth.csv").write_text("Transcript;Count\r\nt0;200\r\nt1;20\r\nt2;40\r\nt4;15\r\n")
    arguments = "compare evidence.parquet -o runs --write-counts rows --truth truth.csv --device cpu"
    assert CliRunner().invoke(cli, arguments.split()).exit_code == 0
    rows = read_compared_transcripts(tmp_path / "rows")[0].to_pydict()
    assert rows["ambiguity"] == ["shared", "shared", "indistinguishable", "indistinguishable", "unique", "ambiguous"]
    assert rows["em"] == pytest.approx([222 * 10 / 11, 222 / 11, 20, 20, 5, 0], abs=1e-3)
    runs = read_comparison(tmp_path / "runs")[0].to_pylist()
    last = {run["stratum"]: run for run in runs if run["method"] == "accelerated_em"}
    assert last["indistinguishable"]["mard_to_truth"] == pytest.approx(0, abs=1e-9)
    assert last["unique"]["mard_to_truth"] == last["1-10"]["mard_to_truth"] == pytest.approx(0.5)
    assert last["all"]["transcripts"] == 5


def test_limits_are_judged_as_worked_by_hand():
    low, high, true = np.array([[1, 16, 0, 0, 100], [9, 25, 1, 0, 400], [9.4, 4, 1.6, 0, 121]], float)
    judged = judge_limits(low, high, np.array([4, 20, 0, 0, 200]), true)
    scores = [2 + 40 * (9.4**0.5 - 3), 1 + 40 * 2, 1 + 40 * (1.6**0.5 - 1), 0, 10]
    assert list(judged.values()) == pytest.approx([14 / 5, 1 / 3, None, 1, 0, sum(scores) / 5, sum(scores) / 4])


@pytest.mark.parametrize(
    ("flags", "against"),
    [
        ("--intervals", None),
        ("--truth counts", "true counts"),
        ("--truth both", "expected counts"),
        ("--profile both", "expected counts"),
    ],
)
def test_the_four_intervals_reach_the_report(tmp_path, monkeypatch, flags, against):
    """The counts are true and the profile is not. Only the bootstrap is sure of how twins share."""
    monkeypatch.chdir(tmp_path)
    write_evidence(tmp_path / "evidence.parquet", evidence_from({(0, 1): 400, (2,): 50}))
    (tmp_path / "counts").write_text("transcript,count\nt0,350\nt1,50\nt2,50\n")
    (tmp_path / "both").write_text("transcript,count,TPM\nt0,350,1\nt1,50,0\nt2,50,2\n")
    for command in (
        f"compare evidence.parquet -o runs {flags}",
        "estimate evidence.parquet -o a",
        "report a --comparison runs -o page",
    ):
        assert CliRunner().invoke(cli, command.split()).exit_code == 0
    rows = read_comparison(tmp_path / "runs")[1]["intervals"]
    assert [(row["method"], row["against"]) for row in rows] == [
        (method, against) for method in ("bootstrap", "sampler", "closed_form", "network")
    ]
    covered = {None: [None] * 4, "true counts": [0, 1, 1, 1], "expected counts": [0, 0.5, 0.5, 0.5]}[against]
    assert [row["cover_above_100"] for row in rows] == covered
    assert "100 posterior draws" in (tmp_path / "page").read_text()


@pytest.mark.parametrize("flags", ["", "--truth counts --no-intervals"])
def test_intervals_are_left_out_unless_they_can_be_judged_or_are_asked_for(tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    write_evidence(tmp_path / "evidence.parquet", evidence_from({(0, 1): 400, (2,): 50}))
    (tmp_path / "counts").write_text("transcript,count\nt0,350\nt1,50\nt2,50\n")
    assert CliRunner().invoke(cli, f"compare evidence.parquet -o runs {flags}".split()).exit_code == 0
    runs, metadata = read_comparison(tmp_path / "runs")
    assert len(runs) and "intervals" not in metadata


def test_a_sample_without_fragments_compares_as_zeros():
    runs = compare(evidence_from({}, 3), read_weights(), np.zeros(3)).runs.to_pydict()
    assert set(runs["mard_to_em"] + runs["mard_to_truth"] + runs["nats_below_optimum"] + runs["passes"]) == {0}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("t9\t1\n", "line 2: gives reads to t9, which is not in the reference"),
        ("t0\t1\nt0\t2\n", "line 3: t0 is there twice"),
        ("t0\t1,5\n", "line 2: the count '1,5' is not"),
        ("t0\t-1\n", "line 2: the count '-1' is not"),
        ("", "gives no reads to any transcript"),
    ],
)
def test_bad_truth_is_refused(tmp_path, rows, message):
    (tmp_path / "truth.tsv").write_text("transcript\tcount\n" + rows)
    with pytest.raises(GraylingError, match=message):
        read_known(tmp_path / "truth.tsv", "truth", EVIDENCE.targets.names)
