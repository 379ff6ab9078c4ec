"""A gene whose allele is far from the reference, among genes that match it."""

import pytest
from made_libraries import lab as lab
from made_libraries import sequenced
from made_splicing import Chromosome


def varied(lab, text, every):
    places = set(lab.random.sample(range(len(text)), len(text) // every))
    return "".join(lab.changed(base, at in places) for at, base in enumerate(text))


def counted(lab, fragments, *options, paired=True):
    others = [piece for text in list(lab.transcripts.values())[1:] for piece in lab.pieces(text, 150, 250)]
    pairs = sequenced(others + fragments, 100)
    return lab.count(pairs if paired else [first for first, _ in pairs], *options)


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("alleles", [1, 2])
def test_reads_that_agree_on_a_genes_variants_count_for_it(lab, alleles, paired):
    gene = lab.index_random([1200] * 20)["t0"]
    fragments = [each for _ in range(alleles) for each in lab.pieces(lab.changed(gene, 0.08), 400 // alleles, 250)]
    found = counted(lab, fragments, paired=paired)
    assert found.counts["t0"] > (340 if paired else 290)
    assert found.learned.divergence < 0.015


def test_reads_that_differ_as_much_but_each_in_its_own_way_do_not(lab):
    gene = lab.index_random([1200] * 20)["t0"]
    assert counted(lab, [lab.changed(each, 0.1) for each in lab.pieces(gene, 400, 250)]).counts["t0"] < 60


@pytest.mark.parametrize("divergence", [0.15, 0.2])
def test_a_distant_relative_that_the_index_lacks_does_not_count(lab, divergence):
    gene = lab.index_random([1200] * 20)["t0"]
    assert counted(lab, lab.pieces(lab.changed(gene, divergence), 2000, 250)).counts["t0"] < 60


def test_one_copy_of_a_short_repeat_is_no_allele(lab):
    gene = lab.index_random([1200] * 20)["t0"]
    copy = varied(lab, gene[600:900], 12)
    assert counted(lab, lab.pieces(copy, 400, 220)).counts["t0"] < 150


def test_an_allele_is_in_both_bams_but_the_parent_of_a_retrocopy_is_not_taken_for_one(lab):
    chromosome = Chromosome(lab, 60_000)
    starts = range(5000, 55_000, 4000)
    genes = {f"t{at}": ("+", chromosome.splice([(at, at + 600), (at + 1500, at + 2100)])) for at in starts}
    for exons, least, most in ([(1000, 1600), (2500, 3100)], 330, 400), ([(1000, 2200)], 100, 290):
        gene = chromosome.index({"g": ("+", chromosome.splice(exons))} | genes)["g"]
        allele = varied(lab, gene, 13)
        fragments = lab.pieces(allele, 400, 250)
        plain = counted(lab, fragments).outcomes["assigned"] - 150 * len(genes)
        assert least <= plain <= most
        written = counted(lab, fragments, "--write-bam", lab.folder / "t.bam", "--genome-bam", lab.folder / "g.bam")
        assert written.outcomes["assigned"] - 150 * len(genes) == plain
