"""Where the genome BAM puts reads whose true place is known."""

import re

import pyarrow.parquet as pq
import pytest
from made_libraries import lab as lab
from made_libraries import sequenced
from made_splicing import GENE, Chromosome, piece
from placing import flip


@pytest.fixture
def chromosome(lab):
    made = Chromosome(lab)
    made.splice(GENE)
    return made


def placed(chromosome, truths, genes=None):
    """The primary record of a read from each list of blocks, taken from the two strands in turn."""
    chromosome.index(genes or {"t": ("+", GENE)})
    reads = [flip(text) if row % 2 else text for row, text in enumerate(map(chromosome.text, truths))]
    return [records[0] for records in chromosome.align(reads)]


def assert_placed(chromosome, truths, genes=None):
    records = placed(chromosome, truths, genes)
    assert [record.get_blocks() for record in records] == truths
    assert not [record.cigarstring for record in records if set(record.cigarstring) & set("IDS")]
    return records


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize("motif", ["GTAG", "GCAG", "ATAC"])
def test_a_new_intron_of_each_motif(chromosome, motif, strand):
    exons = chromosome.splice([(10_000, 10_200), (11_000, 11_200)], strand, motif)
    records = assert_placed(chromosome, [piece(exons, start, 100) for start in range(120, 181, 5)])
    assert {(record.get_tag("XS"), record.get_tag("NM"), record.mapping_quality) for record in records} == {
        (strand, 0, 255)
    }


def test_the_shortest_and_the_longest_intron(lab):
    chromosome = Chromosome(lab, 1_100_000)
    lengths = {10_000: 20, 20_000: 1_000_000, 30_000: 19, 40_000: 1_000_001}
    truths = [chromosome.splice([(at - 50, at), (at + size, at + size + 50)]) for at, size in lengths.items()]
    cigars = [record.cigarstring for record in placed(chromosome, truths)]
    assert cigars[:2] == ["50M20N50M", "50M1000000N50M"]
    assert not [cigar for cigar in cigars[2:] if "N" in (cigar or "")]


@pytest.mark.parametrize("strand", "+-")
def test_annotated_junctions_take_any_overhang(chromosome, strand):
    exons = chromosome.splice([(9000, 9200), (9500, 9506), (9800, 10_000)], strand)
    assert_placed(chromosome, [piece(exons, start, 100) for start in range(101, 206)], {"t": (strand, exons)})


def test_a_skipped_exon(chromosome):
    assert_placed(chromosome, [piece([GENE[0], GENE[2]], start, 100) for start in (208, 250, 292)])


def test_two_new_junctions_in_a_read(chromosome):
    exons = chromosome.splice([(10_000, 10_040), (10_700, 10_735), (12_000, 12_025)])
    assert_placed(chromosome, [exons, exons])


@pytest.mark.parametrize("shift", [-9, -4, 4, 9])
@pytest.mark.parametrize("side", [0, 1])
def test_a_site_that_has_moved_is_not_a_gap(chromosome, side, shift):
    exons = chromosome.splice([(1000, 1300 + shift * (1 - side)), (1800 + shift * side, 1950)])
    assert_placed(chromosome, [piece(exons, start, 100) for start in (225, 250, 270)])


def test_a_known_site_needs_no_motif_at_the_other_end(chromosome):
    chromosome.put(8000 - 3, "CCCA")
    assert_placed(chromosome, [[(3900 - 1050, 2900), (8000, 8050)]])


def test_short_overhangs_are_placed_once_other_reads_show_the_junction(chromosome):
    exons = chromosome.splice([(10_000, 10_200), (15_000, 15_200)])
    short = [piece(exons, start, 100) for start in (103, 105, 195, 197)]
    assert not [record for record in placed(chromosome, short) if "N" in record.cigarstring]
    assert_placed(chromosome, [*short, piece(exons, 150, 100)])


def test_a_new_junction_beats_a_pseudogene_that_holds_the_whole_read(chromosome):
    skipping = [GENE[0], GENE[2]]
    copy = list(chromosome.text(skipping))
    copy[10::25] = map(flip, copy[10::25])
    chromosome.put(20_000, copy)
    assert_placed(chromosome, [piece(skipping, start, 100) for start in (230, 250, 270)])


def test_a_run_of_a_is_a_tail_unless_the_genome_has_it(chromosome):
    chromosome.put(10_079, "C" + "A" * 30)
    chromosome.put(12_079, "C" * 12)
    chromosome.index({"t": ("+", GENE)})
    reads = [chromosome.text([(start, start + 80)]) + "A" * 20 for start in (10_000, 12_000)]
    found = chromosome.align(reads + list(map(flip, reads)))
    assert [records[0].cigarstring for records in found] == ["100M", "80M20S"] * 2


def test_isoforms_are_one_record_and_copies_are_several_with_the_likeliest_first(chromosome):
    for start in 10_000, 20_000:
        chromosome.put(start, chromosome.text([(3600, 3700)]))
    genes = {"a.1": ("+", GENE), "a.2": ("+", GENE[:2]), "b": ("+", [(19_500, 20_600)])}
    transcripts = chromosome.index(genes)
    reads = [chromosome.text(piece(GENE, 250, 100)), chromosome.text([(3600, 3700)])]
    for name, start in ("a.1", 3600), ("b", 20_000):
        shared, repeated, *_ = chromosome.align(reads + chromosome.lab.pieces(transcripts[name], 300, 100, 0))
        assert [(record.get_tag("NH"), record.mapping_quality) for record in shared] == [(1, 255)]
        assert sorted(record.reference_start for record in repeated) == [3600, 10_000, 20_000]
        assert sorted(record.get_tag("HI") for record in repeated) == [1, 2, 3]
        assert [(record.get_tag("NH"), record.mapping_quality) for record in repeated] == [(3, 1)] * 3
        assert [record.reference_start for record in repeated if not record.is_secondary] == [start]


def test_a_mate_in_a_tandem_repeat_is_not_unique(chromosome):
    chromosome.put(10_300, chromosome.text([(10_150, 10_300)]))
    chromosome.index({"t": ("+", GENE)})
    (records,) = chromosome.align(sequenced([chromosome.text([(10_000, 10_420)])], 100))
    assert {(record.reference_start, record.get_tag("NH")) for record in records if record.is_read1} == {
        (10_170, 2),
        (10_320, 2),
    }


def test_seeded_pairs_with_miscalls_from_isoforms_that_the_index_lacks(lab):
    chromosome, rng, truths = Chromosome(lab, 200_000), lab.random, []
    genes = {}
    for number, start in enumerate(range(1000, 190_000, 20_000)):
        exons, strand = [], rng.choice("+-")
        for _ in range(7):
            exons.append((start, start + rng.randint(40, 250)))
            start = exons[-1][1] + rng.randint(30, 2000)
        chromosome.splice(exons, strand)
        genes[f"t{number}"] = strand, [exons[0], *sorted(rng.sample(exons[1:], 3))]
        real = sorted(rng.sample(exons, 6))
        size = sum(end - start for start, end in real)
        for left in (rng.randint(0, size - 250) for _ in range(100)):
            truths.append((piece(real, left, 100), piece(real, left + rng.randint(20, 150), 100)))
    chromosome.index(genes)
    reads = [
        (lab.changed(chromosome.text(one), 0.003), lab.changed(flip(chromosome.text(other)), 0.003))
        for one, other in truths
    ]
    right = 0
    for records, pair in zip(chromosome.align(reads), truths, strict=True):
        for record, blocks in zip(records, pair, strict=False):
            true = [position for block in blocks for position in range(*block)]
            right += sum(true[at] == position for at, position in record.get_aligned_pairs(matches_only=True))
    assert right > 0.997 * 200 * len(truths)


def test_a_fragment_with_a_new_junction_counts_for_its_gene_and_is_reported(chromosome):
    other = chromosome.splice([(start + 10_000, end + 10_000) for start, end in GENE])
    transcripts = chromosome.index(
        {"a.1": ("+", GENE), "a.2": ("+", GENE[1:]), "b": ("+", other), "c": ("+", [(20_000, 21_000)])}
    )
    usual = [transcripts[name][start : start + 100] for name in ("a.1", "b") for start in range(235, 265)]
    skipping = [chromosome.text(piece([GENE[0], GENE[2]], start, 100)) for start in range(245, 255)]
    counted = chromosome.lab.count(usual + skipping + [transcripts["c"][:100]])
    assert counted.counts == pytest.approx({"a.1": 40, "a.2": 0, "b": 30, "c": 1}, abs=0.5)
    genes = pq.read_table(chromosome.lab.folder / "out/genes.parquet").to_pydict()
    assert (genes["spliced_count"], genes["novel_share"]) == ([40, 30, 0], [0.25, 0, None])


@pytest.mark.parametrize("seed", range(4))
def test_patchwork_reads_on_a_crowded_chromosome_give_sound_records(lab, seed):
    """Exons of a few bases from end to end, and reads of up to 1,000 with gaps, jumps, tails and junk."""
    rng, genes = lab.random, {}
    rng.seed(seed)
    chromosome = Chromosome(lab, 6000)
    for number in range(12):
        edges = [0, *sorted(rng.sample(range(2, 5998, 2), 2 * rng.choice([3, 30, 150]))), 6000]
        genes[f"t{number}"] = rng.choice("+-"), list(zip(edges[::2], edges[1::2], strict=True))
    text = "".join(chromosome.letters)
    sources = [text, *chromosome.index(genes).values()]

    def fragment():
        source, bases, size = rng.choice(sources), "", rng.choice([40, 150, 300, 1000])
        at = rng.choice([0, max(len(source) - size, 0), rng.randrange(len(source))])
        while len(bases) < size:
            step = rng.randint(1, 200)
            bases += source[at : at + step] + rng.choice(["", "", "", "N", lab.bases(3), "A" * 15])
            at += step + rng.choice([0, 0, 1, 7, 20, 300])
        return lab.changed(bases[:size], 0.01)

    fragments = lab.either_way([fragment() for _ in range(1000)])
    reads = sequenced(fragments, rng.choice([100, 1000])) if seed % 2 else fragments
    records = [record for each in chromosome.align(reads) for record in each if not record.is_unmapped]
    assert sum("N" in record.cigarstring for record in records) > 100
    for record in records:
        assert re.fullmatch(r"(\d+S)?\d+M((\d+[IDN])+\d+M)*(\d+S)?", record.cigarstring)
        assert record.infer_query_length() == record.query_length
        assert 0 <= record.reference_start < record.reference_end <= len(text)
        wrong = sum(
            record.query_sequence[at] != text[place] for at, place in record.get_aligned_pairs(matches_only=True)
        )
        assert record.get_tag("NM") == wrong + sum(size for kind, size in record.cigartuples if kind in (1, 2))
