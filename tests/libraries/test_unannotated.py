"""RNA that the annotation lacks is no DNA and no unspliced RNA, and takes nothing from a known gene."""

from itertools import pairwise

import pytest
from made_libraries import sequenced, spliced
from placing import flip

KINDS = pytest.mark.parametrize("kind", ["stranded", "unstranded", "single"])


def counted(lab, fragments, kind):
    pairs = sequenced(lab.either_way(fragments, 0.5 * (kind == "unstranded")))
    found = lab.count([first for first, _ in pairs] if kind == "single" else pairs)
    assert found.learned.dna == 0 and "DNA" not in found.warnings
    return found


def with_motifs(chromosome, exons):
    for (_, start), (end, _) in pairwise(exons):
        chromosome = f"{chromosome[:start]}GT{chromosome[start + 2 : end - 2]}AG{chromosome[end:]}"
    return chromosome


@pytest.mark.parametrize("copies", [1, 3])
def test_a_bacteriums_rrna_operons_are_no_dna(lab, copies):
    chromosome, genes, operon = "", {}, lab.bases(5000)
    for number in range(60):
        chromosome += lab.bases(lab.random.randint(60, 300)) + operon * (number % (60 // copies) == 10)
        genes[f"t{number}"] = lab.random.choice("+-"), [(len(chromosome), len(chromosome) + 900)]
        chromosome += lab.bases(900)
    transcripts = lab.index_genome(chromosome + lab.bases(100), genes)
    truth = {name: lab.random.randint(1, 150) for name in genes}
    rna = [piece for name, count in truth.items() for piece in lab.pieces(transcripts[name], count)]
    assert counted(lab, rna + lab.pieces(operon, 2000), "unstranded").counts == pytest.approx(truth, abs=0.01)


def test_a_genome_that_is_transcribed_from_end_to_end_is_no_dna(lab):
    chromosome = lab.bases(12_000)
    lab.index_genome(chromosome, {f"t{n}": ("+", [(2000 * n + 300, 2000 * n + 1700)]) for n in range(6)})
    found = counted(lab, lab.pieces(chromosome, 6000), "unstranded")
    assert min(found.counts.values()) > 0.95 * 6000 * 1400 / 12_000


@KINDS
@pytest.mark.parametrize("inner", [(2000, 4000), (1760, 4940)], ids=str)
def test_a_gene_inside_an_intron_takes_nothing_from_its_host(lab, kind, inner):
    chromosome = lab.bases(8000)
    host = lab.index_genome(chromosome, {"host": ("+", [(1000, 1700), (5000, 6200)])})["host"]
    found = counted(lab, lab.pieces(host, 300) + lab.pieces(chromosome[slice(*inner)], 1500), kind)
    assert found.counts["host"] == pytest.approx(300, abs=1) and found.genes["ghost"]["unspliced_count"] < 5


@KINDS
def test_a_gene_without_its_utrs_has_the_same_count_in_an_intron_as_between_genes(lab, kind):
    chromosome = lab.bases(50_000)
    genes = {"nested": ("+", [(8000, 9000)]), "free": ("+", [(38_000, 39_000)])}
    lab.index_genome(chromosome, genes | {"host": ("+", [(1000, 1200), (21_000, 21_300)])})
    starts = [lab.random.randrange(4800) for _ in range(1500)]
    found = counted(lab, [chromosome[at + start :][:180] for at in (7000, 37_000) for start in starts], kind)
    assert found.counts["nested"] == pytest.approx(found.counts["free"], rel=0.05)
    assert found.counts["free"] > 1500 * 1000 / 4800 * 0.9


@pytest.mark.parametrize("kind", ["stranded", "unstranded"])
def test_longer_utrs_and_short_introns_lose_nothing(lab, kind):
    """Many a pair has an intron between its mates, and so lies on the genome as if it were not spliced."""
    chromosome, genes = lab.bases(60_000), {}
    for number in range(20):
        first, intron = 3000 * number + 700, lab.random.randint(50, 300)
        genes[f"t{number}"] = "+", [(first, first + 120), (first + 120 + intron, first + 1000 + intron)]
        chromosome = with_motifs(chromosome, genes[f"t{number}"][1])
    lab.index_genome(chromosome, genes)
    longer = [spliced(chromosome, "+", [(a - 150, b), (c, d + 150)]) for _, ((a, b), (c, d)) in genes.values()]
    found = counted(lab, [piece for text in longer for piece in lab.pieces(text, 200, 260)], kind)
    assert min(found.counts.values()) >= 196


@KINDS
@pytest.mark.parametrize(("introns", "retained"), [(5, [2]), (5, [4]), (5, [1, 2]), (2, [0]), (1, [0])], ids=str)
def test_a_retained_intron_continues_its_gene(lab, kind, introns, retained):
    """Half of the gene's RNA retains them."""
    exons = [(1000 + 800 * number, 1300 + 800 * number) for number in range(introns + 1)]
    chromosome = with_motifs(lab.bases(8000), exons)
    plain = lab.index_genome(chromosome, {"t": ("+", exons)})["t"]
    bases = sorted({*(at for start, end in exons for at in range(start, end))})
    places = sorted({*bases, *(at for number in retained for at in range(exons[number][1], exons[number + 1][0]))})
    text, starts = "".join(chromosome[at] for at in places), range(0, len(places) - 180, 3)
    found = counted(lab, lab.pieces(plain, len(plain) // 3) + [text[start : start + 180] for start in starts], kind)
    seen = [places[start + 110 * (kind == "single") : start + 180] for start in starts]
    touching = len(plain) // 3 + sum(not set(bases).isdisjoint(each) for each in seen)
    assert found.counts["t"] == pytest.approx(touching, rel=0.02)
    assert found.genes["gt"]["unspliced_count"] < 5


def test_a_retained_intron_under_a_gene_of_the_other_strand_continues_its_own(lab):
    exons = [(1000, 1800), (2000, 2300), (3000, 3800)]
    chromosome = with_motifs(lab.bases(6000), exons)
    transcripts = lab.index_genome(chromosome, {"t": ("+", exons), "against": ("-", [(1500, 2300)])})
    retaining = spliced(chromosome, "+", [(1000, 2300), exons[2]])
    found = lab.count(
        sequenced(lab.pieces(retaining, 1000) + lab.pieces(transcripts["against"], 50)), "--strandedness=reverse"
    )
    assert found.counts["t"] == pytest.approx(1000, rel=0.03) and found.total() == pytest.approx(1050, abs=1)
    assert sum(found.outcomes.values()) == 1050 and min(found.outcomes.values()) == 0


def test_a_longer_utr_is_not_taken_for_the_unspliced_rna_that_the_gene_does_have(lab):
    exons = [(1000 + 2000 * number, 1400 + 2000 * number) for number in range(5)]
    chromosome = with_motifs(lab.bases(12_000), exons)
    lab.index_genome(chromosome, {"t": ("+", exons)})
    mature = lab.pieces(spliced(chromosome, "+", [*exons[:4], (9000, 10_400)]), 6000)
    alone = lab.count(sequenced(mature)).counts["t"]
    assert lab.count(sequenced(mature + lab.pieces(chromosome[1000:9400], 500))).counts["t"] == pytest.approx(
        alone, rel=0.015
    )


def test_antisense_rna_over_some_genes_is_no_dna(lab):
    chromosome = lab.bases(60_000)
    transcripts = lab.index_genome(chromosome, {f"t{n}": ("+", [(3000 * n + 500, 3000 * n + 2500)]) for n in range(20)})
    rna = [piece for text in transcripts.values() for piece in lab.pieces(text, 100)]
    found = counted(lab, rna + lab.pieces(flip(chromosome[:24_000]), 400), "stranded")
    assert min(found.counts.values()) >= 99.9
