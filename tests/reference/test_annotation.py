import pytest

from grayling.errors import GraylingError
from grayling.reference.annotation import read_annotation


def lines(*rows):
    return "".join(f"1\tsource\t{kind}\t{start}\t{end}\t.\t-\t.\t{rest}\n" for kind, start, end, rest in rows)


IDS = 'gene_id "G1"; transcript_id "T1"; havana_transcript_id "X"; gene_biotype "rRNA";'
GTF = lines(
    ("gene", 1, 90, 'gene_id "G1"; transcript_id "";'),
    ("transcript", 1, 90, IDS),
    ("CDS", 5, 10, IDS),
    ("exon", 61, 90, IDS),
    ("exon", 1, 30, IDS),
)
ENSEMBL = lines(
    ("ncRNA_gene", 1, 90, "ID=gene:G1;biotype=rRNA;gene_id=G1"),
    ("rRNA", 1, 90, "ID=transcript:T1;Parent=gene:G1;biotype=rRNA;transcript_id=T1"),
    ("exon", 1, 30, "Parent=transcript:T1"),
    ("exon", 61, 90, "Parent=transcript:T1"),
)
NCBI = lines(
    ("region", 1, 900, "ID=1:1..900;Dbxref=taxon:9606"),
    ("gene", 1, 90, "ID=gene-G1;Name=G1"),
    ("rRNA", 1, 90, "ID=rna-T1;Parent=gene-G1;transcript_id=T1"),
    ("exon", 1, 30, "ID=exon-T1-1;Parent=rna-T1"),
    ("exon", 61, 90, "ID=exon-T1-2;Parent=rna-T1"),
)


def read(tmp_path, text):
    (tmp_path / "genes").write_text(text)
    return [
        (model.name, model.gene, model.biotype.lower(), model.chromosome, model.reverse, model.exons())
        for model in read_annotation(tmp_path / "genes").isoforms
    ]


@pytest.mark.parametrize(
    "text",
    [
        GTF,
        "\ufeff#!genome-build X\ntrack name=x\n\n" + GTF.replace("\n", "\r\n"),
        GTF.replace('"T1"', "T1").replace('"G1"', "G1"),
        GTF + GTF,
        GTF.replace('gene_id "G1"; transcript_id "T1";', 'ref_gene_id "R"; transcript_id "T1"; gene_id "G1";'),
        "##gff-version 3\n" + ENSEMBL + "###\n##FASTA\n>1\nACGT\n",
        "".join(reversed(ENSEMBL.splitlines(keepends=True))),
        NCBI,
    ],
)
def test_each_dialect_gives_the_same_transcript(tmp_path, text):
    assert read(tmp_path, text) == [("T1", "G1", "rrna", "1", True, [(0, 30), (60, 90)])]


def test_a_gff3_exon_may_have_several_parents_and_escaped_names(tmp_path):
    text = lines(("mRNA", 1, 9, "ID=a%2C1;Parent=g"), ("mRNA", 1, 9, "ID=b;Parent=g"), ("exon", 1, 9, "Parent=a%2C1,b"))
    assert [(name, gene, exons) for name, gene, *_, exons in read(tmp_path, text)] == [
        ("a,1", "g", [(0, 9)]),
        ("b", "g", [(0, 9)]),
    ]


def test_a_bacterial_gene_is_its_coding_sequence(tmp_path):
    text = lines(("gene", 1, 90, "ID=gene-b1"), ("CDS", 1, 90, "ID=cds-p1;Parent=gene-b1"))
    assert read(tmp_path, text) == [("b1", "b1", "gene", "1", True, [(0, 90)])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no features"),
        (">t1\nACGT\n", "line 1 is not GTF or GFF3"),
        (GTF.replace("\t", " "), "separated by tabs"),
        (GTF + "1\tsource\texon\t5", "line 6 is not GTF"),
        (GTF.replace("61\t90", "90\t61"), "line 4: start '90' and end '61'"),
        (GTF.replace("61\t90", "6e1\t90"), "whole numbers"),
        (GTF.replace("\t-\t", "\t-1\t"), "the strand '-1'"),
        (GTF + lines(("exon", 1, 9, 'gene_id "G2";')), "line 6: this exon has no transcript_id"),
        (ENSEMBL + lines(("exon", 1, 9, "Name=e")), "line 5: this exon has no Parent"),
        (ENSEMBL.replace("T1", "T%0A1"), "unprintable character"),
        (GTF.splitlines()[0], "no exon lines"),
    ],
)
def test_bad_annotation_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(GraylingError, match=f"genes.*{message}"):
        read(tmp_path, text)


@pytest.mark.parametrize("strand", ["*", "0", "NA", ""])
@pytest.mark.parametrize("kind", ["chromosome", "region", "repeat_region", "gene"])
def test_the_strand_of_a_row_that_is_not_used_does_not_matter(tmp_path, kind, strand):
    row = f"1\tsource\t{kind}\t1\t9000\t.\t{strand}\t.\tID=unused\n"
    assert read(tmp_path, row + ENSEMBL) == read(tmp_path, ENSEMBL)


def test_a_bad_strand_is_blamed_on_the_row_that_is_used(tmp_path):
    rows = "1\ts\tchromosome\t1\t90\t.\tNA\t.\tID=1\n1\ts\texon\t1\t9\t.\t{}\t.\tParent=t\n"
    assert read(tmp_path, rows.format("*")) == read(tmp_path, rows.format("."))
    with pytest.raises(GraylingError, match="line 2: the strand 'up'"):
        read(tmp_path, rows.format("up"))
