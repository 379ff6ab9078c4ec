"""Reads that differ from the reference by more than a band can hold: long gaps, moved sites, small exons and copies."""

from collections import Counter

import pytest
from made_libraries import lab as lab
from made_libraries import sequenced
from made_splicing import GENE, Chromosome, piece
from placing import flip

LONG = [(10_000, 10_200), (11_000, 19_000)]


@pytest.fixture
def chromosome(lab):
    made = Chromosome(lab)
    made.splice(GENE)
    made.splice(LONG)
    return made


def cigars(chromosome, reads, *options, strand="+", genes=None):
    """Of each read's primary record, which must be the same for its reverse complement."""
    chromosome.index(genes or {"t": ("+", GENE), "long": (strand, LONG)})
    found = [records[0].cigarstring for records in chromosome.align(reads + list(map(flip, reads)), *options)]
    assert found[: len(reads)] == found[len(reads) :]
    return found[: len(reads)]


def without_motif(chromosome, start, end):
    """The gap can slide neither way."""
    chromosome.put(start - 1, "CAA")
    chromosome.put(end - 2, "TTG")


@pytest.mark.parametrize("size", [15, 16, 17, 19, 20, 24, 52, 200, 1000, 1001, 5000])
def test_reads_cross_a_deletion_of_any_size(chromosome, size):
    without_motif(chromosome, 12_000, 12_000 + size)
    lefts = [25, 40, 50, 75]
    reads = [chromosome.text([(12_000 - left, 12_000), (12_000 + size, 12_100 + size - left)]) for left in lefts]
    kind = "D" if size <= 1000 else "N"
    table = chromosome.lab.folder / "sj"
    assert cigars(chromosome, reads, "--junctions", table) == [f"{left}M{size}{kind}{100 - left}M" for left in lefts]
    assert table.read_text() == f"c\t12001\t{12_000 + size}\t0\t0\t0\t8\t0\t50\n" * (kind == "N")


def test_a_deletion_that_one_read_shows_serves_those_with_a_short_overhang(chromosome):
    without_motif(chromosome, 12_000, 12_060)
    short, sure = (chromosome.text([(12_000 - left, 12_000), (12_060, 12_160 - left)]) for left in (94, 50))
    assert "D" not in cigars(chromosome, [short])[0]
    whole = chromosome.text([(11_906, 12_006)])
    assert cigars(chromosome, [short, sure, whole]) == ["94M60D6M", "50M60D50M", "100M"]


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize("size", [3, 30])
def test_a_gap_that_could_slide_lies_leftmost_on_either_strand(chromosome, size, strand):
    chromosome.put(11_999, "T" + "CAG" * 14 + "T")
    reads = [chromosome.text([(11_960, 12_000), (12_000 + size, 12_060 + size)])]
    assert cigars(chromosome, reads, strand=strand) == [f"40M{size}D60M"]


def test_single_reads_across_a_long_deletion_count_and_are_no_new_splicing(chromosome):
    without_motif(chromosome, 12_000, 12_052)
    chromosome.index({"t": ("+", GENE), "long": ("+", LONG)})
    reads = [chromosome.text([(12_000 - left, 12_000), (12_052, 12_152 - left)]) for left in range(40, 60)]
    counted = chromosome.lab.count([*reads, chromosome.text(piece(LONG, 150, 100))])
    assert counted.counts["long"] == pytest.approx(21, abs=0.5)
    assert counted.genes["glong"]["novel_share"] == 0


@pytest.mark.parametrize("size", [12, 18, 24, 33])
def test_a_tandem_duplication_is_an_insertion_before_its_first_copy(chromosome, size):
    chromosome.put(11_999, "A")
    chromosome.put(11_999 + size, "C")
    lefts = [17, 83 - 2 * size]
    reads = [chromosome.text([(12_000 - left, 12_000 + size), (12_000, 12_100 - size - left)]) for left in lefts]
    assert cigars(chromosome, reads) == [f"{left}M{size}I{100 - left - size}M" for left in lefts]


def test_foreign_bases_inside_a_read_are_an_insertion(chromosome):
    chromosome.put(11_999, "AA")
    inserted = "C" + chromosome.lab.bases(26) + "C"
    read = chromosome.text([(11_950, 12_000)]) + inserted + chromosome.text([(12_000, 12_022)])
    assert cigars(chromosome, [read]) == ["50M28I22M"]


def test_ordinary_reads_with_miscalls_and_foreign_ends_get_no_long_gap(chromosome):
    lab = chromosome.lab
    transcripts = chromosome.index({"t": ("+", GENE), "long": ("+", LONG)})
    fragments = lab.pieces(transcripts["long"][200:], 3000, 100, 0)
    reads = [lab.changed(each[: lab.random.randint(60, 100)] + lab.bases(40), 0.02)[:100] for each in fragments]
    steps = [step for records in chromosome.align(lab.either_way(reads)) for step in records[0].cigartuples or []]
    assert sum(kind == 4 for kind, _ in steps) > 2000
    assert not [size for kind, size in steps if kind in (1, 2) and size > 15]


@pytest.mark.parametrize("shift", [4, 8, 14])
def test_a_donor_that_a_variant_makes_gives_a_new_intron(chromosome, shift):
    chromosome.put(1300 - shift - 1, "CGA")
    chromosome.put(1800, "T")
    reads = [chromosome.text([(1300 - shift - left, 1300 - shift), (1800, 1900 - left)]) for left in (25, 50, 75)]
    assert cigars(chromosome, reads) == [f"{left}M{500 + shift}N{100 - left}M" for left in (25, 50, 75)]


def test_a_deletion_near_an_intron_stays_a_deletion(chromosome):
    without_motif(chromosome, 1286, 1290)
    assert cigars(chromosome, [chromosome.text([(1246, 1286), (1290, 1300), (1800, 1850)])]) == ["40M4D10M500N50M"]


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize("size", [6, 9, 15])
def test_an_unannotated_microexon_has_both_its_introns(chromosome, size, strand):
    exons = chromosome.splice([(20_000, 20_300), (23_000, 23_000 + size), (27_000, 27_400)], strand)
    reads = [chromosome.text(piece(exons, 300 - left, 100)) for left in (25, 45, 60)]
    expected = [f"{left}M2700N{size}M{4000 - size}N{100 - left - size}M" for left in (25, 45, 60)]
    assert cigars(chromosome, reads, genes={"m": (strand, exons[::2])}) == expected


def test_bases_that_the_intron_holds_without_motifs_are_an_insertion(chromosome):
    chromosome.put(1498, "CC" + "TACGATCCA" + "CC")
    chromosome.put(1299, "C")
    chromosome.put(1800, "C")
    (cigar,) = cigars(chromosome, [chromosome.text([(1255, 1300), (1500, 1509), (1800, 1846)])])
    assert cigar in ("45M9I500N46M", "45M500N9I46M")


def retrocopy_and_gene(chromosome):
    exons = chromosome.splice([(4500, 4700), (5500, 5650), (6500, 6630), (7500, 8000)])
    copy = list(chromosome.text(exons))
    copy[80::190] = map(flip, copy[80::190])
    chromosome.put(25_000, copy)
    chromosome.index({"t": ("+", GENE)})
    return chromosome.text(exons), "".join(copy)


def test_spliced_reads_lie_on_an_unannotated_gene_and_not_on_its_retrocopy(chromosome):
    gene, _ = retrocopy_and_gene(chromosome)
    reads = [gene[start : start + 100] for edge in (200, 350, 480) for start in range(edge - 80, edge - 20, 3)]
    found = [records[0] for records in chromosome.align(reads)]
    assert all(record.reference_start < 8000 and "N" in record.cigarstring for record in found)


def test_the_reads_of_a_retrocopy_stay_on_it_if_its_gene_is_silent(chromosome):
    _, copy = retrocopy_and_gene(chromosome)
    reads = [copy[start : start + 100] for edge in (200, 350, 480) for start in range(edge - 75, edge - 25, 3)]
    assert [records[0].cigarstring for records in chromosome.align(reads)] == ["100M"] * len(reads)


def test_many_copies_share_their_reads_evenly_but_a_better_one_takes_them_all(lab):
    chromosome, element = Chromosome(lab, 310_000), lab.bases(1500)
    for start in range(5000, 305_000, 3000):
        chromosome.put(start, element)
    chromosome.put(302_700, flip(element[700]))
    chromosome.index({"t": ("+", chromosome.splice(GENE))})
    shared = lab.pieces(element[:650], 1500, 250)
    own = [chromosome.text([(start, start + 250)]) for start in range(302_620, 302_680)]
    homes = [(records[0].reference_start - 5000) // 3000 for records in chromosome.align(sequenced(shared + own, 100))]
    sizes = Counter(homes[: len(shared)])
    assert len(sizes) == 100 and max(sizes.values()) < 35
    assert set(homes[len(shared) :]) == {99}


def test_where_mates_overrun_each_other_the_forward_one_has_the_positive_length(chromosome):
    chromosome.index({"t": ("+", GENE)})
    pair = chromosome.text([(3605, 3705)]), flip(chromosome.text([(3600, 3700)]))
    for records in chromosome.align([pair, pair[::-1]]):
        assert {(record.is_reverse, record.template_length) for record in records} == {(False, 95), (True, -95)}
