"""Transcripts that are not one run of exons, and the names by which a FASTA file has them."""

import pytest
from layouts import LAYOUTS, annotation
from placing import bases, flip

from grayling.errors import GraylingError
from grayling.reference.read import read_reference

GENOME = bases(9000, 1)
RING = "region 1 9000 + ID=ring;Is_circular=true\n"


def read(tmp_path, rows, genome=f">chr1\n{GENOME}\n", fasta=None):
    for name, text in {"genes": annotation(rows), "genome": genome, "fasta": fasta or ""}.items():
        (tmp_path / name).write_text(text)
    return read_reference([tmp_path / "fasta"] if fasta else [], tmp_path / "genome", tmp_path / "genes")


def sequences(reference):
    return {each.name: each.sequence.decode() for each in reference.transcripts}


@pytest.mark.parametrize(("strand", "turn"), [("+", str), ("-", flip)])
@pytest.mark.parametrize(
    "rows",
    [
        "gene 8701 9200 {0} ID=g\nCDS 8701 9200 {0} Parent=g",
        "CDS 8701 9000 {0} ID=g\nCDS 1 200 {0} ID=g",
        "gene 1 200 {0} ID=g\ngene 8701 9000 {0} ID=g\nCDS 1 200 {0} Parent=g\nCDS 8701 9000 {0} Parent=g",
    ],
)
def test_a_gene_across_the_origin(tmp_path, rows, strand, turn):
    reference = read(tmp_path, RING + rows.format(strand))
    assert (sequences(reference), reference.spans) == ({"g": turn(GENOME[8700:] + GENOME[:200])}, [])


def test_a_linear_sequence_has_no_origin_to_cross(tmp_path):
    with pytest.raises(GraylingError, match=r"g ends at base 9,200 of chr1.*Is_circular"):
        read(tmp_path, "CDS 8701 9200 + ID=g")


def test_a_trans_spliced_rna_has_its_pieces_in_the_stated_order(tmp_path):
    reference = read(tmp_path, LAYOUTS["RefSeq plastid, GFF3"].rows)
    assert sequences(reference)["Cp2"] == flip(GENOME[1000:1114]) + GENOME[5000:5232] + GENOME[5774:5800]


def test_predictions_that_start_their_numbers_again_on_each_contig_all_count(tmp_path):
    rows = LAYOUTS["AUGUSTUS, GFF3"].rows.strip()
    reference = read(tmp_path, f"{rows}\nchr2:\n{rows}", f">chr1\n{GENOME}\n>chr2\n{GENOME[1000:]}\n")
    assert [(name, gene, sequence.decode()) for name, gene, _, sequence in reference.transcripts] == [
        ("g1.t1", "g1", GENOME[100:300] + GENOME[600:900]),
        ("g1.t1@chr2:101", "g1@chr2", GENOME[1100:1300] + GENOME[1600:1900]),
    ]
    assert "named by their place too" in reference.warnings[0]


@pytest.mark.parametrize(
    ("layout", "name", "gene"),
    [
        ("WormBase, GFF3", "Y1.1.1", "WBGene1"),
        ("WormBase, GFF3", "Transcript:Y1.1.1", "WBGene1"),
        ("Phytozome, GFF3", "Potri.001G1.1", "Potri.001G1"),
        ("Phytozome, GFF3", "Potri.001G1.1.v4.1", "Potri.001G1"),
        ("Prokka, GFF3", "KP_1", "KP_1_gene"),
        ("FlyBase, GFF3", "abc-RB", "FBgn1"),
    ],
)
def test_a_publishers_own_fasta_finds_its_genes(tmp_path, layout, name, gene):
    reference = read(tmp_path, LAYOUTS[layout].rows, fasta=f">{name}\n{GENOME[100:900]}\n")
    assert [(each.name, each.gene) for each in reference.transcripts] == [(name, gene)]


@pytest.mark.parametrize(
    ("rows", "warning"),
    [("exon 1 90 . Parent=t", "have no strand, and are read as forward (t)"), ("mRNA 1 90 + ID=t", "as one exon (t)")],
)
def test_what_is_assumed_is_said(tmp_path, rows, warning):
    reference = read(tmp_path, rows)
    assert sequences(reference) == {"t": GENOME[:90]}
    assert warning in reference.warnings[0]


def test_a_cds_alone_is_doubted_only_beside_whole_genes(tmp_path):
    assert read(tmp_path, "CDS 1 90 + ID=c").warnings == []
    (warning,) = read(tmp_path, "CDS 1 90 + ID=c\nexon 201 290 + Parent=t").warnings
    assert "a CDS without a gene or RNA, which may be only a prediction (c)" in warning
