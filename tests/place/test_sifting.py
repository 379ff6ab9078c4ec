"""Candidates are dropped before they are scored. None that would have counted may be among them."""

import random

import pytest
from placing import bases, index_of, mates, mutate, place_all

from grayling.place.placed import DELETION, LONE
from grayling.place.rules import RULES


def family(seed, copies=60):
    """Each copy has up to 12 changes, which spare the outer seed of each mate and are not worth a clip."""
    chance, repeat = random.Random(seed), bases(300, seed)
    places = [*range(32, 90, 3), *range(210, 268, 3)]
    changes = [chance.sample(places, chance.randrange(13)) for _ in range(copies)]
    return repeat, [mutate(repeat, *each) for each in changes], changes


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("paired", [False, True])
def test_every_copy_within_the_margin_is_placed(seed, paired):
    repeat, copies, changes = family(seed)
    losses = [11 * sum(paired or place < 100 for place in each) for each in changes]
    ((_, found),) = place_all(index_of(*copies), [mates(repeat, 100)[: 1 + paired]])
    best = min(losses)
    assert [each.target for each in found] == [
        at for at, loss in enumerate(losses) if loss <= best + RULES["full"].margin
    ]


@pytest.mark.parametrize("other_mate", [[], [bases(100, 99)]], ids=["single", "lone"])
def test_a_read_with_a_gap_beats_many_copies_that_fit_better_without_one(other_mate):
    read = bases(100, 1)
    copies = [bases(50, number) + mutate(read, 40 + number % 20, 65, 75, 85) + bases(50, 2) for number in range(30)]
    source = bases(50, 50) + read[:50] + "GATC" + read[50:] + bases(50, 3)
    ((outcome, (found,)),) = place_all(index_of(*copies, source), [(read, *other_mate)])
    assert (outcome, found.target, found.flags & LONE, found.edits) == ("assigned", 30, LONE, [(DELETION, 4)])


def test_nor_do_miscalls_hide_a_gap():
    read = bases(100, 1)
    copy, source = mutate(read, 65, 75, 85), read[:50] + "GATC" + read[50:]
    qualities = "".join("#" if at in (3, 11, 88, 97) else "I" for at in range(100))
    index = index_of(*(bases(50, 2) + each + bases(50, 3) for each in (copy, source)))
    ((_, found),) = place_all(index, [((mutate(read, 3, 11, 88, 97), qualities),)])
    assert [each.target for each in found] == [0, 1]


def test_a_pair_is_not_lost_to_a_copy_that_fits_one_mate_better():
    fragment = bases(300, 1)
    allele = mutate(fragment, *range(35, 95, 8))
    ((_, (found,)),) = place_all(index_of(allele, fragment[:120] + bases(200, 2)), [mates(fragment, 100)])
    assert (found.target, found.length, found.flags & LONE) == (0, 300, 0)


def test_the_best_pair_is_found_where_each_mate_fits_best_in_another_copy():
    """No part of the second mate that a rescue looks for is whole in the better copy."""
    fragment = bases(300, 1)
    better = mutate(fragment, 205, 211, 217, 223, 235, 265, 292)
    worse = mutate(fragment, *range(32, 100, 6))
    ((_, found),) = place_all(index_of(better, worse), [mates(fragment, 100)])
    assert [(each.target, each.flags & LONE) for each in found] == [(0, 0)]
