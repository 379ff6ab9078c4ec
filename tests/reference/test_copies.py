"""A second copy of a gene, on an alt contig or on Y, must not cost it reads."""

import hashlib
import random

import pytest
from layouts import annotation
from placing import bases, flip
from whole_runs import succeed

import grayling
from grayling.reference.names import Kind, kind_of
from grayling.reference.read import read_reference
from grayling.store.index import open_index

PAIRS = 200
HOME, OTHER = bases(5000, 1), bases(2000, 2)


def varied(sequence, every):
    return "".join(base if place % every else flip(base) for place, base in enumerate(sequence))


def spliced(chromosome):
    return chromosome[1000:1300] + chromosome[1700:3700]


def gene(chromosome, name, identifier, symbol="SYM", shift=0):
    rest = f'+ gene_id "{identifier}"; transcript_id "{name}"; gene_name "{symbol}";'
    return f"{chromosome}:\nexon {1001 + shift} {1300 + shift} {rest}\nexon {1701 + shift} {3700 + shift} {rest}\n"


DONOR = varied(HOME, 150)
PLAIN = 'chr1:\nexon 201 1600 + gene_id "P"; transcript_id "p";\n'


def fasta(path, records):
    path.write_text("".join(f">{header}\n{sequence}\n" for header, sequence in records.items()))
    return path


def files(tmp_path, genome, rows):
    (tmp_path / "genes.gtf").write_text(annotation(PLAIN + rows))
    return {"genome": fasta(tmp_path / "genome.fa", {"chr1": OTHER, **genome}), "gtf": tmp_path / "genes.gtf"}


def counts(tmp_path, *arguments):
    """Of pairs from the donor's gene, and the messages of `index`."""
    messages = succeed("index", *arguments, "-o", tmp_path / "index")
    generator, source, reads = random.Random(1), spliced(DONOR), {}
    for number in range(PAIRS):
        fragment = source[(start := generator.randrange(2000)) : start + generator.randint(200, 300)]
        reads |= {f"r{number}/1": fragment[:100], f"r{number}/2": flip(fragment)[:100]}
    reading = "-1", fasta(tmp_path / "reads.fa", reads), "--interleaved"
    succeed("quant", "-i", tmp_path / "index", *reading, "--device", "cpu", "-o", tmp_path / "out")
    table = grayling.load_transcripts(tmp_path / "out")
    return dict(zip(table["name"].to_pylist(), table["count"].to_pylist(), strict=True)), messages


REFSEQ_X, REFSEQ_Y = (
    f"NC_{n}.1 Homo sapiens chromosome {c}, GRCh38 Primary Assembly" for n, c in ((23, "X"), (24, "Y"))
)
ORIGINAL = gene("chr6", "t", "G")
CASES = {
    "alt without annotation": ({"chr6": HOME, "chr6_GL1v1_alt": DONOR[500:4500]}, ORIGINAL, "chr6_GL1v1_alt"),
    "alt with the same identifiers, listed first": (
        {"chr6": HOME, "chr6_apd_hap1": DONOR},
        gene("chr6_apd_hap1", "t", "G") + ORIGINAL,
        "chr6_apd_hap1",
    ),
    "patch with the same symbol": (
        {"chr6": HOME, "KQ1.1 HG12_PATCH": DONOR[500:]},
        ORIGINAL + gene("KQ1.1", "copy", "G2", shift=-500),
        "second copies",
    ),
    "alt with names of its own": (
        {"chr6": HOME, "NT_1.1 chromosome 6 genomic scaffold, alternate locus group ALT_REF_LOCI_1": DONOR},
        ORIGINAL + gene("NT_1.1", "copy", "G2", "LOC2"),
        "second copies",
    ),
    "Y without annotation": ({"chrX": HOME, "chrY": bases(700, 3) + DONOR}, gene("chrX", "t", "G"), "chrY:1701-4400"),
    "Y with the same identifiers": ({"X": HOME, "Y": DONOR}, gene("Y", "t", "G") + gene("X", "t", "G"), "first place"),
    "Y known by its description": (
        {REFSEQ_X: HOME, REFSEQ_Y: HOME},
        gene("NC_23.1", "t", "G") + gene("NC_24.1", "t_1", "G_1"),
        "second copies",
    ),
    "W with variants": (
        {"Z": HOME, "W": varied(HOME, 450)},
        gene("Z", "t", "G") + gene("W", "w", "G2"),
        "second copies",
    ),
}


@pytest.mark.parametrize(("genome", "rows", "message"), CASES.values(), ids=CASES)
def test_the_gene_keeps_its_reads_and_a_warning_says_why(tmp_path, genome, rows, message):
    given = files(tmp_path, genome, rows)
    found, messages = counts(tmp_path, "--genome", given["genome"], "--gtf", given["gtf"])
    assert found.pop("t") == pytest.approx(PAIRS, rel=0.02)
    assert not any(found.values())
    assert message in messages


def test_a_copy_that_gencode_names_keeps_its_row_and_its_part_in_the_hash(tmp_path):
    records = {"ENST1.1|ENSG1.1|": spliced(HOME), "ENST1.1_PAR_Y|ENSG1.1_PAR_Y|": spliced(HOME)}
    found, _ = counts(tmp_path, fasta(tmp_path / "transcripts.fa", records))
    assert found == {"ENST1.1": pytest.approx(PAIRS), "ENST1.1_PAR_Y": 0}
    digest = hashlib.sha256(2 * spliced(HOME).encode()).hexdigest()
    assert open_index(tmp_path / "index").hashes["sequence_hash"] == digest


def test_a_copy_that_differs_only_in_its_gff3_id_leaves_the_original_its_unspliced_rna(tmp_path):
    rows = "{0}:\ntranscript 1001 3700 + ID={1};gene_id=G;transcript_id=t\nexon 1001 1300 + Parent={1}\n"
    rows += "exon 1701 3700 + Parent={1}\n"
    given = files(tmp_path, {"chrX": HOME, "chrY": HOME}, rows.format("chrX", "t") + rows.format("chrY", "t_PAR_Y"))
    reference = read_reference([fasta(tmp_path / "t.fa", dict.fromkeys(["t", "t_PAR_Y"], spliced(HOME)))], **given)
    assert reference.copies == {"t_PAR_Y"}
    assert [span[:4] for span in reference.spans] == [("G", "chrX", 1000, 3700)]
    assert reference.chromosomes["chrY"][1000:3700] == b"N" * 2700


@pytest.mark.parametrize(
    ("name", "sequence", "symbol"),
    [("chrY", varied(HOME, 40), "SYM"), ("chrY", varied(HOME, 150), "SYMY"), ("chr2", HOME, "SYM")],
    ids=["same symbol, diverged", "close, but another gene", "an autosome's duplicate"],
)
def test_a_relative_is_a_gene_of_its_own(tmp_path, name, sequence, symbol):
    rows = gene("chrX", "t", "G") + gene(name, "relative", "G2", symbol)
    reference = read_reference(**files(tmp_path, {"chrX": HOME, name: sequence}, rows))
    assert (reference.copies, reference.warnings, reference.chromosomes[name]) == (set(), [], sequence.encode())


def test_a_gene_that_only_an_alt_contig_has_keeps_its_reads(tmp_path):
    given = files(tmp_path, {"chr6_GL1v1_alt": HOME}, gene("chr6_GL1v1_alt", "t", "G"))
    assert counts(tmp_path, "--genome", given["genome"], "--gtf", given["gtf"])[0]["t"] == pytest.approx(PAIRS)


@pytest.mark.parametrize("turn", [str, flip])
def test_a_copy_on_a_contig_of_unknown_kind_is_named_and_kept(tmp_path, turn):
    reference = read_reference(**files(tmp_path, {"chr6": HOME, "tig7": turn(DONOR), "tig8": bases(3000, 4)}, ORIGINAL))
    (warning,) = reference.warnings
    assert "1 genome sequences without annotation hold a near copy of a gene (tig7 has G)" in warning
    assert reference.chromosomes["tig7"] == turn(DONOR).encode()


def test_transcripts_that_only_their_headers_put_on_an_alt_contig_are_named(tmp_path):
    records = {
        f"T{n} cdna chromosome:GRCh38:{at}:1:9:1 gene:G{n}": HOME for n, at in enumerate(["6", "CHR_HSCHR6_MHC_CTG1"])
    }
    reference = read_reference([fasta(tmp_path / "cdna.fa", records)])
    (warning,) = reference.warnings
    assert "1 transcripts lie on alt, patch or haplotype contigs (T1)" in warning and not reference.copies


@pytest.mark.parametrize(
    ("header", "kind"),
    [
        ("chr1_KN196472v1_fix", Kind.ALTERNATE),
        ("GL000250.2 HSCHR6_MHC_APD_CTG1", Kind.ALTERNATE),
        ("HSCHR6_MHC_APD_CTG1 dna:scaffold scaffold:GRCh38:HSCHR6_MHC_APD_CTG1:1:4672374:1 HAP", Kind.ALTERNATE),
        ("NW_1.1 Homo sapiens chromosome Y genomic patch of type FIX, GRCh38.p14 PATCHES", Kind.ALTERNATE),
        ("HLA-A*01:01:01:01 HLA00001", Kind.ALTERNATE),
        ("NT_1.1 Homo sapiens chromosome 1 unlocalized genomic scaffold, HSCHR1_CTG1_UNLOCALIZED", Kind.OTHER),
        ("chrUn_KI270302v1", Kind.OTHER),
        ("chr1_hap1", Kind.OTHER),
        ("XI", Kind.OTHER),
        ("X dna:chromosome chromosome:GRCh38:X:1:156040895:1 REF", Kind.X),
        ("ChrY", Kind.Y),
    ],
)
def test_the_kind_of_a_sequence(header, kind):
    assert kind_of(*header.split(" ", 1)) == kind
