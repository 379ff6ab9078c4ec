"""The level on which witnesses settle, and the parts of the genome that they are counted in."""

import numpy as np
import pytest
from placing import bases, index_of

from grayling.data.arrays import overlap
from grayling.model.background.agreement import agreed_levels
from grayling.model.background.parts import Parts


def level_of(counts, lengths, **options):
    return agreed_levels(
        np.asarray(counts, float), np.asarray(lengths, float), np.zeros(len(counts), int), 1, **options
    )[0]


@pytest.mark.parametrize("level", [1e-4, 1e-2, 1])
def test_even_counts_give_their_level_however_sparse_and_whatever_lies_on_some(level):
    random = np.random.default_rng(1)
    lengths = random.uniform(100, 2000, 200_000)
    counts = random.poisson(level * lengths)
    assert level_of(counts, lengths) == pytest.approx(level, rel=0.02)
    piles = (random.random(len(lengths)) < 0.4) * (100 + 100 * level * lengths)
    assert level_of(counts + piles, lengths) == pytest.approx(level, rel=0.03)
    assert level_of(counts + random.poisson(3 * level * lengths), lengths, known=3 * level * lengths) == pytest.approx(
        level, rel=0.05
    )


def test_quiet_witnesses_overrule_as_many_others_but_not_nine_times_as_many():
    assert level_of([0, 300], [1000] * 2) < 0.003
    assert level_of([0] + [300] * 9, [1000] * 10) > 0.24


@pytest.mark.parametrize("seed", range(5))
def test_overlap_is_that_of_counting_base_by_base(seed):
    starts, lengths = np.random.default_rng(seed).integers(0, [[[500]], [[60]]], (2, 2, 15))
    ends = starts + lengths
    covered = {at for start, end in zip(starts[1], ends[1], strict=True) for at in range(start, end)}
    expected = [len(covered.intersection(range(start, end))) for start, end in zip(starts[0], ends[0], strict=True)]
    assert overlap(starts[0], ends[0], starts[1], ends[1]).tolist() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_the_bases_of_parts_are_those_of_overlap(seed):
    parts = Parts(index_of(bases(300, 2), genome=bases(5000, 1)).tables)
    starts, lengths = np.random.default_rng(seed).integers([[-200], [0]], [[6000], [900]], (2, 8))
    expected = overlap(parts.starts, parts.ends, starts.clip(0), (starts + lengths).clip(0))
    assert parts.bases_in(starts, starts + lengths).tolist() == pytest.approx(expected)
