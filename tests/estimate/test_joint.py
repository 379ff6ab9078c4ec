"""A sample's isoforms with the help of its study."""

import numpy as np
import pytest
from made_evidence import evidence_from
from made_studies import sequenced, usual_levels, varied

from grayling.estimate.joint import Sample, strength_from
from grayling.estimate.solver import CpuSolver


def opened(evidence):
    return Sample(evidence, lambda problem: CpuSolver(problem, 1), 1)


def estimated(levels):
    """The learned strength; and the true, own and joint counts, with a row for each sample."""
    evidence, true = zip(*(sequenced(each, seed) for seed, each in enumerate(levels)), strict=True)
    samples = [(sample, sample.alone()) for sample in map(opened, evidence)]
    votes = [sample.votes(own) for sample, own in samples]
    others = (sum(votes[:at] + votes[at + 1 :]) for at in range(len(votes)))
    strength = strength_from(
        [sample.predictions(own, each) for (sample, own), each in zip(samples, others, strict=True)]
    )
    joint = [sample.together(own, sum(votes), strength).counts for sample, own in samples]
    return strength, np.array(true), np.array([sample.counts(own) for sample, own in samples]), np.array(joint)


def test_like_samples_share_much_and_their_isoforms_come_nearer_the_truth_while_genes_keep_their_counts():
    strength, true, own, joint = estimated([varied(usual_levels(), seed) for seed in range(6)])
    assert strength > 4
    assert np.abs(joint - true).mean() < 0.85 * np.abs(own - true).mean()
    assert joint.reshape(6, -1, 3).sum(axis=2) == pytest.approx(own.reshape(6, -1, 3).sum(axis=2))


def test_different_tissues_share_little_and_lose_nothing():
    tissues = [300 * np.random.default_rng(seed).dirichlet([0.3] * 3, 240) for seed in range(6)]
    strength, true, own, joint = estimated(tissues)
    assert strength < 4
    assert np.abs(joint - true).mean() < 1.05 * np.abs(own - true).mean()


@pytest.mark.parametrize("strength", [4, 64, 1024])
def test_an_isoform_that_one_sample_plainly_has_keeps_its_count(strength):
    sample = opened(evidence_from({(0,): 30, (1,): 30, (0, 1): 540}, genes=["g", "g"]))
    own = sample.alone()
    counts = sample.together(own, sample.votes(own) + np.array([99, 0]), strength).counts
    assert counts == pytest.approx([300, 300], rel=0.05)


def test_fragments_that_fit_both_isoforms_follow_the_studys_molecules_and_the_samples_lengths():
    sample = opened(evidence_from([({0: 0.5, 1: 1.0}, 100)], genes=["g", "g"], lengths=[500, 1000]))
    counts = sample.together(sample.alone(), np.array([3.0, 1.0]), 64).counts
    assert counts == pytest.approx([100 * 1500 / 2500, 100 * 1000 / 2500], abs=0.5)


def test_the_added_fragments_take_none_from_a_rival_that_has_no_prior():
    """Half of the 200 shared fragments are the unspliced RNA's, whatever the prior."""
    classes = {(0,): 50, (1,): 50, (1, 2): 200, (2,): 50}
    evidence = evidence_from(classes, genes=["g"] * 3, kinds=[0, 0, 1])
    sample = opened(evidence)
    own = sample.alone()
    assert sample.together(own, sample.votes(own), 256).counts == pytest.approx([50, 150], abs=1)


def test_ambiguity_is_the_variance_beyond_counting():
    """With a tenth of the fragments telling two equal isoforms apart, each has 0.5 + 0.5 / 0.1 times Poisson's."""
    sample = opened(evidence_from({(0,): 500, (1,): 500, (0, 1): 9000, (2,): 700}, genes=["g", "g", "h"]))
    own = sample.alone()
    found = sample.together(own, sample.votes(own), 1)
    assert found.variances / found.centers == pytest.approx([5.5, 5.5, 1], rel=0.01)
