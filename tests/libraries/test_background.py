"""Unspliced RNA, piles in introns and genomic DNA, beside the transcripts that they lie under."""

import pytest
from made_libraries import sequenced
from placing import flip
from read_files import fasta, written
from whole_runs import succeed

EXONS = [(1000, 1700), (5000, 5400), (9000, 10_200)]


def oriented(text, strand):
    return text if strand == "+" else flip(text)


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize("piles", [[(3000, 3250)], [(1750, 1980)], [(2500, 2750), (6000, 6250), (7700, 7950)]], ids=str)
def test_piles_in_introns_take_nothing_from_the_host(lab, strand, piles):
    chromosome = lab.bases(12_000)
    host = lab.index_genome(chromosome, {"host": (strand, EXONS)})["host"]
    small = [piece for start, end in piles for piece in lab.pieces(oriented(chromosome[start:end], strand), 1500)]
    found = lab.count(sequenced(lab.pieces(host, 400) + small))
    assert found.counts["host"] == pytest.approx(400, rel=0.03)


@pytest.mark.parametrize("pile", [0, 4000])
def test_even_unspliced_rna_is_taken_off_the_exons_with_or_without_a_pile(lab, pile):
    chromosome = lab.bases(12_000)
    host = lab.index_genome(chromosome, {"host": ("+", EXONS)})["host"]
    others = lab.pieces(chromosome[1000:10_200], 4000) + lab.pieces(chromosome[7000:7250], pile)
    assert lab.count(sequenced(lab.pieces(host, 800) + others)).counts["host"] == pytest.approx(800, rel=0.12)


def test_a_retained_intron_does_not_take_the_unspliced_rna_of_a_gene_inside_a_quiet_one(lab):
    chromosome = lab.bases(40_000)
    exons = [(20_000, 20_300), (20_900, 21_100), (22_100, 22_300), (23_200, 23_500)]
    genes = {"outer": ("+", [(1000, 1500), (38_000, 39_000)]), "inner.1": ("+", exons)}
    transcripts = lab.index_genome(chromosome, genes | {"inner.2": ("+", [(20_000, 21_100), *exons[2:]])})
    unspliced = lab.pieces(chromosome[20_000:23_500], 3500)
    found = lab.count(sequenced(lab.pieces(transcripts["inner.1"], 2000) + unspliced))
    assert found.counts["inner.1"] == pytest.approx(2000, rel=0.1)
    assert found.counts["inner.2"] < 150  # it has 1,100 of the unspliced fragments inside it


@pytest.mark.parametrize("strand", "+-")
def test_tags_in_the_last_exon_stay_with_their_transcript(lab, strand):
    chromosome = lab.bases(12_000)
    gene = lab.index_genome(chromosome, {"gene": (strand, EXONS)})["gene"]
    reads = lab.pieces(gene[-300:], 600, 60, 0) + lab.pieces(oriented(chromosome[2000:4500], strand), 12, 60, 0)
    assert lab.count(reads, "--no-length-correction").counts["gene"] == pytest.approx(600, rel=0.02)


def test_reads_that_run_past_an_annotated_end_are_the_transcripts(lab):
    chromosome = lab.bases(12_000)
    gene = lab.index_genome(chromosome, {"gene": ("+", EXONS)})["gene"]
    reads = lab.pieces(gene[-90:] + chromosome[10_200:10_240], 500, 70, 0)
    assert lab.count(reads, "--no-length-correction").counts["gene"] == pytest.approx(500, rel=0.02)


@pytest.mark.parametrize("stranded", [True, False])
def test_dna_is_measured_and_taken_off_silent_genes(lab, stranded):
    chromosome = lab.bases(120_000)
    genes = {f"t{n}": ("+-"[n % 2], [(10_000 * n + 1000, 10_000 * n + 2800)]) for n in range(12)}
    transcripts, active = lab.index_genome(chromosome, genes), list(genes)[:6]
    rna = lab.either_way(
        [piece for name in active for piece in lab.pieces(transcripts[name], 1500)], 0.5 - stranded / 2
    )
    found = lab.count(sequenced(rna + lab.either_way(lab.pieces(chromosome, 3000))))
    assert found.learned.dna == pytest.approx(0.25, abs=0.02)
    assert found.total(active) == pytest.approx(9000, rel=0.02)
    assert found.total(list(genes)[6:]) < 30  # DNA puts 240 fragments inside them
    assert "genomic DNA" in found.warnings
    clean = lab.count(sequenced(rna))
    assert (clean.learned.dna, clean.warnings) == (0, "")


def test_the_wrong_strand_of_transcripts_proves_dna_in_a_dense_genome_without_its_annotation(lab):
    chromosome = lab.bases(60_000)
    genome = written(lab.folder / "genome.fa", fasta([("c", chromosome, "")]))
    transcripts = lab.index({f"t{n}": chromosome[2000 * n + 200 :][:1600] for n in range(30)}, "--genome", genome)
    rna = [piece for name in list(transcripts)[:24] for piece in lab.pieces(transcripts[name], 500)]
    assert lab.count(sequenced(rna + lab.either_way(lab.pieces(chromosome, 3000)))).learned.dna == pytest.approx(
        0.2, abs=0.03
    )
    assert lab.count(sequenced(rna + lab.pieces(chromosome, 3000))).learned.dna == 0


def test_without_a_genome_dna_in_a_stranded_library_is_named(lab):
    transcripts = list(lab.index_random([2000] * 20).values())
    rna = [piece for each in transcripts[:12] for piece in lab.pieces(each, 800)]
    dna = lab.either_way([piece for each in transcripts for piece in lab.pieces(each, 60)])
    assert "as genomic DNA gives" in lab.count(sequenced(rna + dna)).warnings


@pytest.mark.parametrize("strand", "+-")
def test_what_was_taken_is_shown_with_its_witnesses(lab, strand, capsys):
    chromosome = lab.bases(12_000)
    host = lab.index_genome(chromosome, {"host": (strand, EXONS)})["host"]
    starts = [lab.random.randrange(1000, 10_020) for _ in range(4000)]
    nascent = [oriented(chromosome[start : start + 180], strand) for start in starts]
    places = [lab.random.randrange(len(host) - 179) for _ in range(800)]
    found = lab.count(sequenced([host[place : place + 180] for place in places] + nascent))

    def across(lefts, points):
        """The reads of 70 bases that have 12 on both sides of a point."""
        return sum(read + 12 <= point <= read + 58 for left in lefts for read in (left, left + 110) for point in points)

    gene, touching = found.genes["ghost"], sum(any(a - 180 < start < b for a, b in EXONS) for start in starts)
    assert gene["count"] + gene["background_count"] == pytest.approx(800 + touching, abs=2)
    assert gene["border_count"] == across(starts, [1700, 5000, 5400, 9000])
    assert gene["junction_count"] == across(places, [700, 1100] if strand == "+" else [1200, 1600])
    assert gene["antisense_count"] == 0
    succeed("explain", "ghost", lab.folder / "out")
    text = " ".join(capsys.readouterr().out.split())
    assert f"{gene['background_count']:,.1f} fragments on its exons were taken" in text
    assert f"have {gene['border_count']:.0f} across their borders, to {gene['junction_count']:.0f} spliced" in text


@pytest.mark.parametrize("seed", range(3))
def test_a_plasmids_dna_has_a_level_of_its_own(lab, seed):
    lab.random.seed(seed)
    chromosome, plasmid = lab.bases(60_000), lab.bases(10_000)
    genes = {f"t{n}": ("+-"[n % 2], [(6000 * n + 1000, 6000 * n + 2500)]) for n in range(10)}
    carried = {"transgene": ("+", [(1000, 2200)]), "resistance": ("+", [(6000, 6900)])}
    transcripts = lab.index_genome(chromosome, genes, (plasmid, carried))
    rna = [piece for name in [*genes, "transgene"] for piece in lab.pieces(transcripts[name], 400)]
    found = lab.count(sequenced(rna + lab.either_way(lab.pieces(plasmid, 3000))))
    assert found.total(list(genes)) == pytest.approx(4000, abs=1)
    assert found.counts["transgene"] == pytest.approx(400, rel=0.1)
    assert found.counts["resistance"] < 30  # DNA puts 160 fragments on it
    assert found.learned.dna == pytest.approx(3000 / 7400, abs=0.03)


def test_dna_does_not_pass_for_a_leak_where_no_gene_is_spliced(lab):
    chromosome = lab.bases(60_000)
    transcripts = lab.index_genome(chromosome, {f"t{n}": ("+", [(6000 * n + 500, 6000 * n + 2500)]) for n in range(10)})
    rna = [piece for text in transcripts.values() for piece in lab.pieces(text, 600)]
    found = lab.count(sequenced(rna + lab.either_way(lab.pieces(chromosome, 4000))))
    assert found.learned.strand_leak < 0.02  # a tenth of the fragments on each gene are antisense
    assert found.total() == pytest.approx(6000, rel=0.025)
