"""Genes with hundreds of isoforms are not repeats."""

from itertools import product

import numpy as np
import pytest
from placing import bases, index_of, mates, mutate, place, place_raw

from grayling.io.spool import Spool
from grayling.place import survey
from grayling.place.placed import MISMATCH, Placed

EXON = bases(300, 0)


def isoforms(count, exon=EXON):
    return [bases(100, 2 * number + 1) + exon + bases(100, 2 * number + 2) for number in range(count)]


@pytest.mark.parametrize("count", [20, 300, 2000])
def test_a_paralog_with_the_only_rare_seed_does_not_take_the_genes_reads(count):
    read = mutate(EXON, 120)[95:195]
    index = index_of(*isoforms(count), mutate(EXON, 120, *range(150, 192, 6)))
    assert [found.target for found in place(index, read)[1]] == list(range(count))


def test_a_mate_with_no_intact_seed_is_found_on_every_isoform():
    first, second = mates(EXON[20:260])
    _, found = place(index_of(*isoforms(300)), first, mutate(second, 14, 29, 44, 59))
    assert [one[:4] for one in found] == [(target, 120, 240, 0) for target in range(300)]


def test_isoforms_share_one_copy_of_their_edits_and_a_variant_has_its_own():
    index = index_of(*isoforms(50), mutate(EXON, 30), *isoforms(50))
    reads = mates(mutate(EXON, 60)[20:260])
    assert [[kind for kind, _ in one.edits] for one in place(index, *reads)[1]] == [
        [MISMATCH] * (2 if target == 50 else 1) for target in range(101)
    ]
    assert len(place_raw(index, [reads])[0].edits) == 1 + 2 + 1


def test_the_fit_keeps_fragments_with_many_placements_within_a_bound_and_in_any_order(monkeypatch):
    monkeypatch.setattr(survey, "_MOST_PLACEMENTS", 20_000)
    index = index_of(*isoforms(250))
    batches = [place_raw(index, [(EXON[at : at + size],) for at in range(50)])[0] for size in range(70, 78)]
    subsets = []
    for order in batches, batches[::-1], [Placed.joined(batches)]:
        with Spool() as spool:
            gathered = survey.Survey(spool, index.tables)
            for number, placed in enumerate(order):
                gathered.add(number, placed, survey.new_base_counts())
            subset = gathered.subset()
        assert 5_000 < len(subset.placements) == 250 * len(subset.fragments) <= 20_000
        subsets.append(np.sort(subset.fragments["hash"]).tolist())
    assert subsets[0] == subsets[1] == subsets[2]


@pytest.mark.parametrize("distance", [1, 64])
def test_a_paralog_is_told_from_isoforms_by_any_two_changes(distance):
    """Texts are compared by a digest of words of 64 bases, in which two changes must not cancel."""
    read, places = EXON[:140], (32, 32 + distance)
    for first, second in product(*(sorted(set("ACGT") - {read[at]}) for at in places)):
        for exon in (read[:20] + bases(8, seed) + read[28:] for seed in range(4)):
            changed = exon[: places[0]] + first + exon[places[0] + 1 : places[1]] + second + exon[places[1] + 1 :]
            _, found = place(index_of(*isoforms(8, exon), *isoforms(1, changed)), exon)
            assert [len(one.edits) for one in found] == [0] * 8 + [2]
