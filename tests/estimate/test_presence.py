"""Which transcripts the default estimator calls present, beyond what its sparse prior says."""

from dataclasses import replace

import numpy as np
import pytest
from made_evidence import evidence_from

from grayling.data.evidence import Kind
from grayling.estimate import estimate
from grayling.options import EstimateOptions


def counts_of(evidence):
    return estimate(evidence, EstimateOptions()).counts


def faint_on_background(own, faint_others):
    """Transcript 0 shares its fragments with a background of 0.3. Of 999 others, some have 3 fragments each."""
    classes = {(0, 1000): own} | {(number + 1,): 3 for number in range(faint_others)}
    lengths, kinds = [1000] * 1000 + [1000 * (1 + 50 / 0.3)], [Kind.TRANSCRIPT] * 1000 + [Kind.BACKGROUND]
    evidence = evidence_from(classes, lengths=lengths, kinds=kinds)
    targets = replace(evidence.targets, priors=np.array([50.0]), owners=np.zeros(1, np.int64), owned=np.zeros(1))
    return counts_of(replace(evidence, targets=targets))[0]


def test_faint_fragments_on_a_background_count_only_where_the_sample_has_many_faint_transcripts():
    assert faint_on_background(2, faint_others=20) == 0
    assert faint_on_background(2, faint_others=700) == pytest.approx(2 - 0.3, abs=0.05)
    assert faint_on_background(8, faint_others=20) == pytest.approx(8 - 0.3, abs=0.05)


def test_an_isoform_that_only_the_level_of_coverage_speaks_against_is_kept_if_coverage_is_lumpy():
    """The second lacks a hundredth of the first, and the fragments are as if it were absent."""
    classes, lengths = {(0, 1): 9900, (0,): 100}, [1000, 990]
    assert counts_of(evidence_from(classes, lengths=lengths))[1] == 0
    # It gets the likelihood's maximum with half a fragment added to each. That peak is so flat that a tenth of the
    # count is 0.005 nats, which the solver may leave.
    second = np.arange(1, 10_000)
    first = 10_000 - second
    nats = 9900 * np.log(first / 1000 + second / 990) + 100.5 * np.log(first) + 0.5 * np.log(second)
    lumpy = counts_of(evidence_from(classes, lengths=lengths, learned={"lumpiness": 0.3}))
    assert lumpy[1] == pytest.approx(second[nats.argmax()], rel=0.1)
    assert lumpy.sum() == pytest.approx(10_000)


def test_a_crowd_of_isoforms_that_the_reads_hardly_tell_apart_shares_the_gene():
    """Each of 60 isoforms is 8 of 16 exons, and all are equally abundant."""
    random = np.random.default_rng(1)
    exons = np.array([random.permutation(16) < 8 for _ in range(60)])
    classes = [(np.flatnonzero(holders).tolist(), int(random.poisson(10 * holders.sum()))) for holders in exons.T]
    counts = counts_of(evidence_from(classes))
    assert np.count_nonzero(counts) > 50  # 16 would explain the reads
    assert np.abs(counts - 80).sum() < 0.4 * counts.sum()


def test_the_prior_chooses_among_a_faint_genes_isoforms_but_keeps_its_fragments():
    """Of 300 genes with 20 isoforms, 200 have two fragments, which fit all of those and a background of 0.3."""
    size = 20 * 300
    classes = {(*range(20 * gene, 20 * gene + 20), size + gene): 2 for gene in range(200)}
    lengths = [1000 + number % 20 for number in range(size)] + [1000 * (1 + 50 / 0.3)] * 200
    genes, kinds = [f"g{number // 20}" for number in range(size)] + [None] * 200, [0] * size + [Kind.BACKGROUND] * 200
    evidence = evidence_from(classes, lengths=lengths, kinds=kinds, genes=genes)
    patches = dict(priors=np.full(200, 50.0), owners=np.zeros(200, np.int64), owned=np.zeros(200))
    counts = counts_of(replace(evidence, targets=replace(evidence.targets, **patches))).reshape(300, 20)
    assert counts[:200].sum(axis=1) == pytest.approx(2 - 0.3, abs=0.05)
    assert np.count_nonzero(counts) == 200


def test_a_dropped_isoform_comes_back_by_degrees_as_coverage_gets_lumpier():
    classes, lengths = {(0, 1): 9900, (0,): 100}, [1000, 990]
    counts = [
        counts_of(evidence_from(classes, lengths=lengths, learned={"lumpiness": each}))[1]
        for each in np.arange(0, 0.1, 0.002)
    ]
    assert counts[0] == 0 and counts[-1] > 500
    assert np.diff(counts).min() >= 0 and np.diff(counts).max() < 0.15 * counts[-1]
