from collections import Counter
from pathlib import Path

import pytest
from made_evidence import random_evidence
from placing import bases, mates
from read_files import Read, fastq, written
from whole_runs import refusal, succeed

from grayling.estimate import estimate
from grayling.options import EstimateOptions

GENOME = bases(9000, 1)
GENOME += GENOME[1000:1400] + bases(1000, 2)
# `same` is `long` again, `short` skips its middle, and the paralog starts with a copy of their first exon.
ISOFORMS = {
    "long": ("ENSG1.4", "Actb", [(1000, 1400), (3000, 3400), (5000, 5400)]),
    "same": ("ENSG1.4", "Actb", [(1000, 1400), (3000, 3400), (5000, 5400)]),
    "short": ("ENSG1.4", "Actb", [(1000, 1400), (5000, 5400)]),
    "copy": ("ENSG2.1", "Actb-ps1", [(9000, 9800)]),
}


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explain")
    (folder / "genome.fa").write_text(f">chr7\n{GENOME}\n")
    rows = (
        f'chr7\tx\texon\t{start + 1}\t{end}\t.\t+\t.\tgene_id "{gene}"; transcript_id "{name}"; gene_name "{symbol}";\n'
        for name, (gene, symbol, exons) in ISOFORMS.items()
        for start, end in exons
    )
    (folder / "genes.gtf").write_text("".join(rows))
    fragments = [
        GENOME[at:][:150]
        for first, count in ((1010, 30), (3010, 20), (5010, 50), (9500, 7))
        for at in range(first, first + count)
    ]
    fragments += [GENOME[1300 + at : 1400] + GENOME[5000 : 5050 + at] for at in range(11)]
    reads = [Read(f"r{at}", read, "I" * 75) for at, each in enumerate(fragments) for read in mates(each)]
    succeed("index", "--genome", folder / "genome.fa", "--gtf", folder / "genes.gtf", "-o", folder / "index")
    succeed(
        "quant",
        "-i",
        folder / "index",
        "-1",
        written(folder / "r.fq", fastq(reads)),
        "--interleaved",
        "-o",
        folder / "liver",
    )
    return folder / "liver"


@pytest.mark.parametrize("name", ["Actb", "ACTB", "ENSG1", "ENSG1.4", "short"])
def test_a_gene_is_explained_by_any_of_its_names(sample, capsys, name):
    succeed("explain", name, sample)
    text = " ".join(capsys.readouterr().out.split())
    assert text.startswith("Actb (ENSG1.4), chr7:1,001-5,400, forward strand")
    assert "111 fragments fit the gene: 81 fit no other gene's transcripts" in text
    assert "30 also fit Actb-ps1 (ENSG2.1)" in text and "cannot separate long and same" in text
    drawn = {name: text.split(f" {name} ")[1].split()[0].replace("-", " ").split() for name in ("long", "short")}
    assert (len(drawn["long"]), len(drawn["short"])) == (3, 2)
    assert text.split(" short ")[2].split()[4:8] == ["91", "11", "80", "30"]


def test_a_misspelling_gets_suggestions_and_no_figure(sample, tmp_path):
    assert "Did you mean Actb" in refusal("explain", "Atcb", sample, output=tmp_path / "gene.png")


def test_the_figure_has_every_isoform(sample, tmp_path):
    succeed("explain", "Actb", sample, "-o", tmp_path / "gene.svg")
    assert all(f"<!-- {name} -->" in (tmp_path / "gene.svg").read_text() for name in ("long", "same", "short", "liver"))


def test_results_of_the_first_release_show_what_they_can_and_say_how_to_get_the_rest(tmp_path, capsys):
    succeed("explain", "g", Path(__file__).parents[1] / "stored/0.1.0/sample", "-o", tmp_path / "gene.png")
    text = " ".join(capsys.readouterr().out.split())
    assert "t1 181.8 100 t2 18.2 10" in text and "run grayling estimate" in text and "--genome and --gtf" in text


@pytest.mark.parametrize("seed", range(3))
def test_the_sharing_is_that_of_counting_class_by_class(seed):
    evidence = random_evidence(seed, genes=[f"g{at // 3}" for at in range(36)] + ["g0"] * 4, kinds=[0] * 36 + [1] * 4)
    sharing, classes = estimate(evidence, EstimateOptions()).sharing, evidence.classes
    of_transcripts, of_genes, pairs = Counter(), Counter(), Counter()
    for first, last, count in zip(classes.offsets, classes.offsets[1:], classes.counts.tolist(), strict=False):
        members = [each for each in classes.targets[first:last].tolist() if each < 36]
        genes, unspliced = Counter(each // 3 for each in members), len(members) < last - first
        for each in members:
            flags = [True, len(members) == 1, genes[each // 3] > 1, len(genes) > 1, unspliced]
            of_transcripts.update({(each, at): count for at, flag in enumerate(flags) if flag})
        for gene in genes:
            flags = [True, len(genes) == 1, genes[gene] > 1, len(genes) > 1, unspliced]
            of_genes.update({(gene, at): count for at, flag in enumerate(flags) if flag})
            pairs.update({(gene, other): count for other in genes if other != gene})
    assert sharing.transcripts.tolist() == [tuple(of_transcripts[row, at] for at in range(5)) for row in range(36)]
    assert sharing.genes.tolist() == [tuple(of_genes[row, at] for at in range(5)) for row in range(12)]
    assert {(gene, other): count for gene, other, count in sharing.partners.tolist()} == pairs
