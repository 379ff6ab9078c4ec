import gzip
import sys

import numpy as np
import pytest

from grayling.errors import GraylingError
from grayling.evaluation.compare.truth import read_known
from grayling.evaluation.paper import measure
from grayling.evaluation.paper.ambiguity import own_shares, sampled_words
from grayling.evaluation.paper.mixtures import blend_errors, in_order, ratio_errors
from grayling.evaluation.paper.scores import interval, mard, spearman
from grayling.evaluation.paper.tools import timed


def test_mard_takes_counts_under_a_half_as_absent():
    assert mard(np.array([0.4, 30, 5, 0]), np.array([0.0, 10, 5, 2])) == pytest.approx((0 + 0.5 + 0 + 1) / 4)


def test_spearman_gives_ties_their_mean_rank():
    expected = np.corrcoef([1.5, 1.5, 3, 4], [2, 1, 4, 3])[0, 1]
    assert spearman(np.array([0.0, 0, 7, 900]), np.array([2.0, 1, 50, 3])) == pytest.approx(expected)
    assert spearman(np.zeros(3), np.arange(3.0)) is None


def test_the_interval_of_one_replicate_is_that_of_a_mean():
    errors = np.random.default_rng(1).uniform(size=(1, 2000))
    margin = 1.96 * errors.std() / np.sqrt(errors.size)
    expected = errors.mean() - margin, errors.mean() + margin
    assert interval(errors, np.ones_like(errors)) == pytest.approx(expected, abs=margin / 5)


def test_the_interval_spans_replicates_that_disagree():
    errors = np.repeat([[0.1], [0.3]], 100, axis=1)
    assert interval(errors, np.ones_like(errors)) == pytest.approx((0.1, 0.3))


def test_own_sequence_is_what_no_other_transcript_or_gene_has():
    first, second, third = (bytes(row) for row in np.random.default_rng(1).choice(bytearray(b"ACGT"), (3, 8000)))
    words = [sampled_words(each) for each in (first + second, first.lower(), third, b"ACGT")]
    assert own_shares(words, np.arange(4)) == pytest.approx([0.5, 0, 1, 0], abs=0.02)
    assert own_shares(words, np.array([0, 0, 1, 2])).tolist() == [1, 1, 1, 0]


def test_thinning_keeps_its_stride_across_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(measure, "_BATCH_SIZE", 7)
    records = [[f"@r{number}\n{bases}\n+\nIIH5\n" for number in range(50)] for bases in ("ACGT", "TTGA")]
    reads = [tmp_path / "1.fq", tmp_path / "2.fq"]
    for path, mate in zip(reads, records, strict=True):
        path.write_text("".join(mate))
    parts = measure.thin(reads, tmp_path / "part", every=4, start=1)
    assert [gzip.decompress(path.read_bytes()).decode() for path in parts] == ["".join(mate[1::4]) for mate in records]


def test_peak_memory_is_the_commands_own():
    ballast = np.ones(200_000_000, np.uint8)
    cost = timed([sys.executable, "-c", "text = b'x' * 60_000_000"])
    assert 60 < cost.megabytes < ballast.nbytes / 2e6


def test_a_failed_command_is_reported_with_its_output():
    with pytest.raises(GraylingError, match="no index 42"):
        timed([sys.executable, "-c", "print('no index', 6 * 7); exit(3)"])


def test_what_is_not_listed_has_no_reads_or_was_not_measured(tmp_path):
    path, names = tmp_path / "known.csv", ["a.1", "b.1", "c.1", "d.1"]
    path.write_text("Our mix\n\nTranscript;Count;Concentration\r\nc;3;30\r\na;1;10\r\nd;4;40\r\nother;0;5\r\n")
    assert read_known(path, "truth", names).tolist() == [1, 0, 3, 4]
    np.testing.assert_equal(read_known(path, "concentrations", names), [10, np.nan, 30, 40])


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("truth", "transcript,count\na,1\na,2\n", "line 3: a is there twice"),
        ("truth", "transcript,count\na,-1\n", "line 2: the count '-1'"),
        ("truth", "transcript,count\na,1\nz,2\n", "gives reads to z"),
        ("truth", "transcript,count\na,0\n", "no reads"),
        ("qpcr", "gene,expression\na,Undetermined\n", "line 2: the expression 'Undetermined'"),
        ("qpcr", "gene,expression\na,1\nACTB,2\n", "has 1 of the reference's genes"),
    ],
)
def test_a_wrong_table_is_refused(tmp_path, kind, text, message):
    (tmp_path / "known.csv").write_text(text)
    with pytest.raises(GraylingError, match=message):
        read_known(tmp_path / "known.csv", kind, ["a", "b", "c"])


def test_blends_are_scored_against_their_ends_whatever_the_rnas_yield():
    mixes, second, first = np.array([0, 0.25, 0.75, 1]), np.array([10.0, 80, 10, 0]), np.array([60.0, 20, 20, 0])
    shares = (2 * mixes / (2 * mixes + 1 - mixes))[:, None]
    tpm = shares * first + (1 - shares) * second
    assert blend_errors(tpm, mixes) == pytest.approx([0, 0, 0, 1])
    tpm[1, 2] *= 3
    assert blend_errors(tpm, mixes) == pytest.approx([0, 0, 0.25, 1])
    assert in_order(tpm, np.array([1, 1, 1, 1])).tolist() == [1, 0, 0, 0]
    assert in_order(tpm, np.array([1, -1, 1, 1])).tolist() == [1, 1, 0, 0]


def test_spike_in_ratios_may_share_a_shift():
    known = np.array([[1.0, 1, 2], [4, 1, 1]])
    assert ratio_errors(known * [[1, 1, 1], [3, 3, 12]], known) == pytest.approx([0, 0, 2])
