import random
from collections import defaultdict

import numpy as np
import pytest
from copied_reads import directional, distant_umis, library_of, named_lane, random_umi, tag_library
from hypothesis import given
from hypothesis import strategies as st
from placing import bases, flip, index_of, mates, mutate

from grayling.align import align_reads
from grayling.align.aligner import CpuAligner
from grayling.options import AlignOptions
from grayling.place.umi import buckets
from grayling.reference.records import GeneSpan

GENE = bases(900, 1)
UMI, OTHER_UMI = "ACGTAC", "TTGACA"


@pytest.fixture(scope="module")
def index():
    return index_of(GENE)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("molecules")


def molecules(index, folder, copies):
    library = library_of(index, folder, copies)
    placed = library.assigned + library.outcomes["genome"]
    assert placed + library.outcomes["duplicate"] == library.fragments == len(copies)
    return placed


@given(st.lists(st.tuples(st.integers(0, 2), st.booleans(), st.text("ACN", min_size=4, max_size=4), st.integers(1, 9))))
def test_molecules_are_those_of_the_plain_directional_method(index, folder, drawn):
    copies, sites = [], defaultdict(list)
    for start, reverse, umi, count in [(0, False, "AAAA", 1), *drawn]:
        read = GENE[100 + start :][:60]
        copies += [(umi, flip(read) if reverse else read)] * count
        sites[start, reverse] += [umi] * count
    assert molecules(index, folder, copies) == sum(map(directional, sites.values()))


@pytest.mark.parametrize(("counts", "expected"), [((1, 1), 1), ((2, 2), 2), ((3, 2), 1), ((4, 3), 2), ((9, 5, 3), 1)])
def test_a_umi_is_a_miscall_of_a_neighbor_with_twice_its_count_less_one(index, folder, counts, expected):
    chain = [mutate(UMI, *range(step)) for step, count in enumerate(counts) for _ in range(count)]
    assert molecules(index, folder, [(umi, GENE[100:160]) for umi in chain]) == expected


@pytest.mark.parametrize("turn", [str, flip])
def test_copies_meet_despite_miscalls_gaps_clips_and_trimming(folder, turn):
    read = GENE[100:190]
    copies = [
        read,
        read[:40],
        mutate(read, 0),
        mutate(read, 0, 1, 1, 2, 3, 9),
        read[:60] + read[62:],
        read[:65] + "A" * 25,
    ]
    assert molecules(index_of(turn(GENE)), folder, [(UMI, copy) for copy in copies]) == 1


@pytest.mark.parametrize("reverse", [False, True])
def test_copies_meet_whichever_isoforms_and_unspliced_rna_they_fit(folder, reverse):
    isoforms = GENE[:200] + GENE[400:600], GENE[:200] + GENE[700:]
    spans = [GeneSpan("g", "chr", 0, len(GENE), reverse, None)]
    index = index_of(*isoforms, genome=flip(GENE) if reverse else GENE, spans=spans)
    for source in (*isoforms, GENE):
        copies = [(UMI, source[160:][:length]) for length in (35, 42, 80)]
        assert molecules(index, folder, [*copies, (OTHER_UMI, source[160:240])]) == 2


def test_molecules_of_paralogs_stay_apart_though_their_reads_start_alike(folder):
    paralogs = GENE, mutate(GENE, *range(50, 900, 100))
    copies = [(umi, gene[100:170]) for gene in paralogs for umi in distant_umis(20)] * 2
    assert 39 <= molecules(index_of(*paralogs), folder, copies) <= 40


def test_pairs_need_both_ends_and_the_same_first_mate(index, folder):
    one, longer = mates(GENE[100:300]), mates(GENE[100:301])
    trimmed = one[0][:50], mutate(one[1], 3)[:60]
    assert molecules(index, folder, [(UMI, *pair) for pair in (one, trimmed)]) == 1
    assert molecules(index, folder, [(UMI, *pair) for pair in (one, longer, one[::-1])]) == 3


def test_a_lone_mate_is_a_copy_of_the_pair_that_has_its_end_and_umi(index, folder):
    first, second = mates(GENE[100:300])
    lone = [(UMI, first, ""), (UMI, "", second), (mutate(UMI, 2), bases(75, 2), second)]
    library = library_of(index, folder, [*lone, (UMI, first, second), *[(OTHER_UMI, "", second)] * 2])
    assert (library.assigned, library.lone_mates, library.outcomes["duplicate"]) == (2, 1, 4)


def test_the_copy_that_tells_most_is_kept(folder):
    index = index_of(GENE, GENE[:200] + GENE[700:])
    copies = [(UMI, GENE[160:195])] * 3 + [(UMI, GENE[160:240])]
    evidence = align_reads(index, [named_lane(folder, copies)], AlignOptions())
    assert evidence.classes.targets.tolist() == [0]


def test_neither_order_lanes_threads_batches_nor_memory_change_the_evidence(folder, monkeypatch):
    transcripts = [GENE, GENE[:700] + GENE[730:], mutate(GENE, *range(10, 900, 40))]
    index, copies = index_of(*transcripts), tag_library(transcripts, [300, 200, 100], seed=1, starts=30)
    copies += [(random_umi(random.Random(row), 6), GENE[100:170]) for row in range(400)]
    usual = align_reads(index, [named_lane(folder, copies)], AlignOptions())
    monkeypatch.setattr(buckets, "HELD_ROWS", 50)
    lanes = [named_lane(folder, copies[:999:-1], "a"), named_lane(folder, copies[:1000], "b")]
    other = align_reads(index, lanes, AlignOptions(), 3, CpuAligner(3, batch_size=37))
    assert other.library == usual.library
    assert all(np.array_equal(array, vars(other.classes)[name]) for name, array in vars(usual.classes).items())


def test_copies_do_not_dilute_the_learned_error_rate(index, folder):
    reads = [(UMI, mutate(GENE[start:][:100], 20 + start % 60)) for start in range(800)]
    once, often = (library_of(index, folder, reads * times).model["error_rate"][40] for times in (1, 5))
    assert often == pytest.approx(once, rel=0.01) and once == pytest.approx(0.01, rel=0.25)


def test_duplicates_neither_cause_nor_hide_a_warning_of_low_assignment(index, folder):
    copies = [(umi, GENE[row:][:60]) for row, umi in enumerate(distant_umis(10))] * 20
    foreign = [(distant_umis(1)[0], bases(60, 100 + row)) for row in range(300)]
    library = library_of(index, folder, copies + foreign[:50])
    assert library.warnings == [] and library.learned.duplication == 0.95
    assert library.outcomes["no_seed"] == 50
    assert (
        "Only 40.0% of 500 fragments were assigned. 60.0% (no_seed)"
        in library_of(index, folder, copies + foreign).warnings[0]
    )


def test_umis_without_any_placed_fragment(index, folder):
    library = library_of(index, folder, [(UMI, bases(60, 7))] * 2)
    assert (library.outcomes["no_seed"], library.outcomes["duplicate"], library.learned.duplication) == (2, 0, 0)


@pytest.mark.parametrize(
    ("count", "copies", "warned"), [(10, 300, False), (150, 3, False), (500, 3, True), (3000, 1, True)]
)
def test_saturated_umis_are_warned_of(folder, count, copies, warned):
    other, generator = bases(900, 2), random.Random(0)
    reads = [(random_umi(generator, 6), GENE[100:160]) for _ in range(count)] * copies
    reads += [(random_umi(generator, 6), other[row % 400 :][:60]) for row in range(800)]
    warnings = library_of(index_of(other, GENE), folder, reads).warnings
    assert ["saturate on 1 of the transcripts, led by t1." in warning for warning in warnings] == [True] * warned


def test_a_barcode_taken_for_the_umi_is_warned_of(index, folder):
    (warning,) = library_of(index, folder, [(UMI, GENE[start:][:60]) for start in range(100)]).warnings
    assert "UMIs hardly vary" in warning
