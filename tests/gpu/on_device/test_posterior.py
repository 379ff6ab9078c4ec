import numpy as np
import pytest
from made_evidence import evidence_from, random_evidence

from grayling.gpu.selftest import posterior_difference
from grayling.options import EstimateOptions
from grayling.pipeline import Run, estimate

GENES = [f"g{number // 3}" for number in range(90)]


@pytest.mark.parametrize("family", [5, 90])
def test_from_the_same_center_the_posterior_is_the_cpus_to_the_last_bit(family):
    assert posterior_difference(random_evidence(1, 90, 400, family, noise=True, unaligned=50, genes=GENES)) is None


def test_an_estimates_intervals_are_the_cpus():
    evidence = random_evidence(4, targets=90, classes=900, noise=True, unaligned=20, genes=GENES)
    cpu, gpu = (estimate(evidence, EstimateOptions(gibbs=2), Run(1, name)) for name in ("cpu", "gpu"))
    for expected, found in (cpu.intervals, gpu.intervals), (cpu.gene_intervals, gpu.gene_intervals):
        np.testing.assert_allclose(list(vars(found).values()), list(vars(expected).values()), rtol=0.01, atol=0.01)
    assert gpu.bootstraps.sum(axis=1) == pytest.approx(gpu.counts.sum(), rel=0.01)


@pytest.mark.parametrize("classes", [{}, {(0,): 5, (1,): 2}], ids=["no classes", "no tiles"])
def test_problems_with_nothing_to_deal(classes):
    abundance = estimate(evidence_from(classes, targets=2), EstimateOptions(gibbs=2), Run(1, "gpu"))
    assert abundance.bootstraps.sum(axis=1) == pytest.approx(sum(classes.values()))
