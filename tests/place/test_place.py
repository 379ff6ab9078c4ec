import pytest
from placing import ADAPTER, bases, flip, index_of, mates, mutate, place

from grayling.place.placed import ANTISENSE, CLIP, DELETION, INSERTION, LONE, LONE_REVERSE, MISMATCH
from grayling.reference.records import GeneSpan

EXONS = [bases(300, seed) for seed in range(3)]
LONG, SHORT = "".join(EXONS), EXONS[0] + EXONS[2]
INDEX = index_of(LONG, SHORT)


def layouts(result):
    return [found[:5] for found in result[1]]


def test_a_pair_around_a_skipped_exon_has_a_length_for_each_isoform():
    assert layouts(place(INDEX, *mates(SHORT[200:420]))) == [(0, 200, 520, 0, []), (1, 200, 220, 0, [])]


def test_swapped_mates_are_antisense():
    assert layouts(place(INDEX, *mates(flip(LONG[320:520])))) == [(0, 320, 200, ANTISENSE, [])]


def test_a_mismatch_is_recorded_with_its_quality_and_bases_on_the_reads_strand():
    first, second = mates(LONG[320:520])
    wrong = mutate(second, 10)
    change = "ACTG".index(second[10]) << 2 | "ACTG".index(wrong[10])
    result = place(INDEX, first, (wrong, "I" * 10 + "5" + "I" * 64))
    assert layouts(result) == [(0, 320, 200, 0, [(MISMATCH, 20 << 4 | change)])]


@pytest.mark.parametrize("at", [15, 37, 60])
def test_indels_become_gaps_and_keep_the_fragments_length(at):
    fragment = LONG[320:520]
    assert layouts(place(INDEX, *mates(fragment[:at] + fragment[at + 3 :]))) == [(0, 320, 200, 0, [(DELETION, 3)])]
    inserted = flip(fragment[:-at] + "GATC" + fragment[-at:])
    assert layouts(place(INDEX, *mates(inserted))) == [(0, 320, 200, ANTISENSE, [(INSERTION, 4)])]


@pytest.mark.parametrize("length", [30, 45, 73, 74, 75])
def test_adapter_read_through_costs_a_pair_nothing(length):
    assert layouts(place(INDEX, *mates(LONG[400 : 400 + length]))) == [(0, 400, length, 0, [])]


def test_a_single_read_that_is_mostly_adapter_is_assigned():
    length = LONG.index("C", 440) - 400  # so that the adapter's first base does not match by chance
    assert layouts(place(INDEX, LONG[400 : 400 + length] + ADAPTER)) == [(0, 400, length, LONE, [])]


def test_dovetailed_mates_pair_but_not_for_rsem():
    reads = LONG[405:480], flip(LONG[400:475])
    assert layouts(place(INDEX, *reads)) == [(0, 405, 70, 0, [])]
    assert place(INDEX, *reads, level="rsem") == ("low_score", [])


@pytest.mark.parametrize("other", [bases(75, 9), "", "ACGT", "G" * 75, "N" * 75])
def test_a_lone_mate_counts_but_not_for_rsem(other):
    assert layouts(place(INDEX, other, flip(LONG[400:475]))) == [(0, 400, 75, LONE | LONE_REVERSE, [])]
    assert place(INDEX, other, flip(LONG[400:475]), level="rsem")[1] == []


def test_a_poor_lone_mate_counts_only_if_the_other_is_too_short_to_contradict_it():
    poor = mutate(LONG[400:475], 40, 50, 60)
    assert place(INDEX, poor, bases(75, 9)) == ("low_score", [])
    assert place(INDEX, poor, "ACGT")[0] == "assigned"


def test_a_mate_with_no_intact_seed_is_found_beside_its_partner():
    first, second = mates(LONG[320:520])
    ((target, start, length, flags, edits),) = layouts(place(INDEX, first, mutate(second, 14, 29, 44, 59)))
    assert (target, start, length, flags, len(edits)) == (0, 320, 200, 0, 4)


def test_poly_a_and_poly_g_tails_are_cut():
    transcript = bases(400, 4) + "C"
    index = index_of(transcript)
    assert layouts(place(index, *mates(transcript[250:] + "A" * 40))) == [(0, 250, 151, 0, [])]
    assert layouts(place(index, transcript[-35:] + "G" * 60)) == [(0, 366, 35, LONE, [])]


def test_a_read_that_hangs_over_a_transcript_is_clipped():
    assert layouts(place(INDEX, *mates("CATCATCA" + LONG[:200]))) == [(t, 0, 200, 0, [(CLIP, 8)]) for t in (0, 1)]


def test_a_near_paralog_is_kept_and_a_far_one_is_not():
    index = index_of(LONG, mutate(LONG, 330), mutate(LONG, 330, 350, 500))
    assert [found.target for found in place(index, *mates(LONG[320:520]))[1]] == [0, 1]
    assert [found.target for found in place(index, *mates(LONG[320:520]), level="pseudo")[1]] == [0]


@pytest.mark.parametrize(
    ("read", "outcome"),
    [(LONG[:28], "too_short"), (bases(75, 5), "no_seed"), (LONG[400:429] + bases(46, 6), "low_score")],
)
def test_each_failure_has_its_outcome(read, outcome):
    assert place(INDEX, read) == (outcome, [])


def test_a_smaller_k_aligns_reads_of_twenty_bases():
    assert layouts(place(index_of(LONG, k=20), LONG[400:420])) == [(0, 400, 20, LONE, [])]


def test_every_one_of_many_identical_transcripts_is_placed():
    assert len(place(index_of(*[LONG] * 1000), *mates(LONG[320:520]))[1]) == 1000


def test_a_read_with_more_copies_than_the_cap_is_repetitive():
    assert place(index_of(*[LONG[:100]] * 4097), LONG[:75]) == ("repetitive", [])


class TestGenome:
    INTRON, BETWEEN = bases(800, 7), bases(600, 8)
    PSEUDOGENE = mutate(SHORT, 250, 260)
    GENOME = BETWEEN + flip(EXONS[0] + INTRON + EXONS[2]) + PSEUDOGENE
    INDEX = index_of(SHORT, genome=GENOME, spans=[GeneSpan("g", "chr", 600, 2000, True, None)])
    START = int(INDEX.tables.sequences["start"][1])  # a placement on the genome counts from the start of the text

    def test_an_intronic_pair_keeps_its_place_on_the_genome(self):
        reads = mates(self.INTRON[100:300])
        result = place(self.INDEX, *reads)
        assert (result[0], layouts(result)) == ("genome", [(1, self.START + 1400, 200, ANTISENSE, [])])
        assert place(self.INDEX, *reads, level="pseudo") == ("genome", [])
        assert place(self.INDEX, *reads, level="rsem") == ("no_seed", [])

    def test_an_exonic_pair_goes_to_the_transcript_and_each_copy_in_the_genome(self):
        assert layouts(place(self.INDEX, *mates(SHORT[10:210]))) == [
            (0, 10, 200, 0, []),
            (1, self.START + 1790, 200, ANTISENSE, []),
            (1, self.START + 2010, 200, 0, []),
        ]

    def test_an_intergenic_pair_is_set_aside(self):
        result = place(self.INDEX, *mates(self.BETWEEN[100:300]))
        assert (result[0], layouts(result)) == ("genome", [(1, self.START + 100, 200, 0, [])])

    def test_one_variant_does_not_lose_a_pair_to_a_pseudogene_but_two_differences_do(self):
        assert place(self.INDEX, *mates(self.PSEUDOGENE[255:455]))[0] == "assigned"
        assert place(self.INDEX, *mates(self.PSEUDOGENE[240:440]))[0] == "genome"
