import numpy as np
import pytest
from made_evidence import evidence_from, random_evidence

import grayling
from grayling.errors import GraylingError
from grayling.estimate import estimate
from grayling.evaluation.compare.intervals import judge_limits
from grayling.evaluation.training.intervals.libraries import simulate_labeled
from grayling.options import EstimateOptions
from grayling.store import weights
from grayling.store.quant_folder import write_quant_folder


def intervals(classes, targets=None, **options):
    return estimate(evidence_from(classes, targets, **options), EstimateOptions()).intervals


@pytest.mark.parametrize("count", [3, 30, 300, 3000, 3_000_000])
def test_unique_fragments_get_poissons_interval(count):
    found = intervals({(0,): count, (1,): 50, (2,): 400})
    assert np.sqrt([found.low[0], found.high[0]]) - np.sqrt(count) == pytest.approx([-1.1, 1.1], abs=0.45)
    assert found.presence[0] > 0.95


def test_shared_fragments_widen_it_at_least_as_theory_says():
    """The split rests on the 2,000 unique fragments alone."""
    found = intervals({(0,): 1000, (1,): 1000, (0, 1): 18_000})
    widening = (found.high - found.low) / 2 / (1.96 * np.sqrt(20_000**2 * 0.25 / 2000 + 5000))
    assert (widening > 0.9).all() and (widening < 2).all()


def test_a_zero_gets_an_upper_limit_which_is_higher_where_it_could_hide():
    found = intervals({(0,): 30, (0, 1): 3000}, 3, lengths=[1010, 1000, 1000])
    assert found.low[1:].tolist() == [0, 0]
    assert 0.5 < found.high[2] < 4 and found.presence[2] < 0.02
    assert found.high[1] > 500 and 0.05 < found.presence[1] < 0.95


@pytest.mark.parametrize("twins", [2, 5, 100])
@pytest.mark.parametrize("count", [4, 1000, 1_000_000])
def test_each_twin_may_have_none_or_all_but_their_gene_is_sure(twins, count):
    found = estimate(evidence_from({tuple(range(twins)): count}, genes=["g"] * twins), EstimateOptions())
    assert (found.intervals.low == 0).all() and (found.intervals.high > count).all()
    gene = found.genes.intervals
    assert 0.9 * (np.sqrt(count) - 2) ** 2 <= gene.low[0] < count < gene.high[0] < 2 * (np.sqrt(count) + 2) ** 2
    assert gene.presence[0] > 0.95


@pytest.mark.parametrize("shared", [300, 30_000])
def test_near_twins_say_so_too(shared):
    found = intervals({(0,): 1, (1,): 1, (0, 1): shared})
    assert (found.low < 0.2 * shared).all() and (found.high > 0.8 * shared).all()


def test_twins_in_two_genes_leave_both_in_doubt():
    found = estimate(evidence_from({(0, 2): 1000, (1,): 20, (3,): 20}, genes=list("aabb")), EstimateOptions())
    assert (found.genes.intervals.low < 100).all() and (found.genes.intervals.high > 1000).all()


def test_lumpy_coverage_widens_a_high_count_only_as_far_as_its_fragments_are_shared():
    def widening(classes):
        even, lumpy = (intervals(classes, learned={"lumpiness": each}) for each in (0, 0.3))
        return ((lumpy.high - lumpy.low) / (even.high - even.low))[0]

    assert widening({(0,): 10_000}) == pytest.approx(1, abs=0.02)
    assert widening({(0,): 1000, (1,): 1000, (0, 1): 18_000}) > 3


@pytest.mark.parametrize("estimator", ["vb", "em", "neural"])
@pytest.mark.parametrize("seed", range(3))
def test_every_count_lies_in_its_interval_on_any_number_of_threads(estimator, seed):
    genes = [f"g{number // 3}" for number in range(61)]
    evidence = random_evidence(seed, targets=61, noise=True, unaligned=30, genes=genes)
    one, other = (estimate(evidence, EstimateOptions(estimator=estimator), threads) for threads in (1, 3))
    for found, counts in (one.intervals, one.counts), (one.genes.intervals, one.genes.counts):
        assert (found.low >= 0).all() and (found.low <= counts).all() and (counts < found.high + 1e-9).all()
        assert (found.presence >= 0).all() and (found.presence <= 1).all()
    assert np.array_equal(list(vars(one.intervals).values()), list(vars(other.intervals).values()))
    assert (one.genes.intervals.low[-1], one.genes.intervals.high[-1]) == (0, one.intervals.high[-1])


def test_they_hold_the_truth_in_libraries_that_were_not_trained_on():
    libraries = [simulate_labeled(seed=7, number=number) for number in range(4)]
    results = [estimate(each.evidence, EstimateOptions()) for each in libraries]
    low, high, presence = np.concatenate([list(vars(each.intervals).values()) for each in results], axis=1)
    expected, given = np.concatenate([(each.expected, each.given) for each in libraries], axis=1)
    judged = judge_limits(low, high, np.concatenate([each.counts[each.is_transcript] for each in results]), expected)
    assert [judged[f"cover_{name}"] for name in ("1_to_10", "11_to_100", "above_100")] == pytest.approx(
        [0.95] * 3, abs=0.06
    )
    for part in presence < 0.1, (presence >= 0.1) & (presence < 0.9), presence >= 0.9:
        assert presence[part].mean() == pytest.approx((given[part] > 0).mean(), abs=0.07)


def test_the_columns_are_stored_for_transcripts_and_genes(tmp_path):
    found = estimate(evidence_from({(0,): 9, (1, 2): 40}, genes=list("abb"), kinds=[0, 0, 1]), EstimateOptions())
    write_quant_folder(tmp_path, found)
    for table in grayling.load_transcripts(tmp_path), grayling.load_genes(tmp_path):
        stored = [table[name].to_pylist() for name in ("count_low", "count_high", "p_present")]
        assert stored == [values.tolist() for values in vars(found.intervals).values()]


def test_the_other_networks_weights_are_refused():
    with pytest.raises(GraylingError, match=r"from grayling train --intervals \(it holds weights\)"):
        estimate(evidence_from({(0,): 5}), EstimateOptions(interval_weights=weights.SHIPPED))
