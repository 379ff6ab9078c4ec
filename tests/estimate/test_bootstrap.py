import numpy as np
import pytest
from made_evidence import evidence_from, random_evidence

from grayling.estimate import estimate
from grayling.options import EstimateOptions


def replicates(evidence, count, seed=0, threads=1, estimator="em"):
    return estimate(evidence, EstimateOptions(estimator=estimator, bootstraps=count, seed=seed), threads).bootstraps


def test_replicates_of_unique_fragments_are_binomial():
    drawn = replicates(evidence_from({(0,): 300, (1,): 700}), 1000)
    assert drawn.sum(axis=1) == pytest.approx(1000)
    assert drawn[:, 0].mean() == pytest.approx(300, abs=2)
    assert drawn[:, 0].std() == pytest.approx(np.sqrt(1000 * 0.3 * 0.7), rel=0.1)


def test_shared_fragments_widen_the_spread_as_theory_says():
    """The split rests on the 200 unique fragments alone."""
    drawn = replicates(evidence_from({(0,): 100, (1,): 100, (0, 1): 1800}), 1000)
    assert drawn[:, 0].std() == pytest.approx(2000 * np.sqrt(0.25 / 200), rel=0.1)


@pytest.mark.parametrize("estimator", ["em", "vb"])
def test_a_replicate_depends_only_on_the_seed_and_its_number(estimator):
    evidence = random_evidence(2, noise=True)
    first = replicates(evidence, 9, estimator=estimator)
    assert first[:6].tobytes() == replicates(evidence, 6, threads=3, estimator=estimator).tobytes()
    assert not np.allclose(first, replicates(evidence, 9, seed=1, estimator=estimator))
    assert len({row.tobytes() for row in first}) == 9
