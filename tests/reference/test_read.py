import random

import pytest

from grayling.errors import GraylingError
from grayling.reference import sequences
from grayling.reference.names import match_names
from grayling.reference.read import read_reference
from grayling.reference.records import GeneSpan

CHROMOSOME = "".join(random.Random(1).choices("ACGT", k=400))
GENOME = f">chr1 assembled\n{CHROMOSOME}\n>chrM\n{CHROMOSOME[::-1]}\n"


def exon(chromosome, start, end, strand, transcript, gene, biotype="protein_coding"):
    attributes = f'gene_id "{gene}"; transcript_id "{transcript}"; gene_type "{biotype}";'
    return f"{chromosome}\t.\texon\t{start}\t{end}\t.\t{strand}\t.\t{attributes}\n"


GTF = (
    exon("chr1", 11, 50, "+", "A.1", "GA")
    + exon("chr1", 101, 140, "+", "A.1", "GA")
    + exon("chr1", 91, 160, "+", "A2.1", "GA")
    + exon("chr1", 301, 340, "-", "B.2", "GB", "rRNA")
    + exon("chr1", 201, 240, "-", "B.2", "GB", "rRNA")
    + exon("chrM", 1, 60, "+", "M.1", "GM")
)
TRANSCRIPTS = [
    ("A.1", "GA", None, (CHROMOSOME[10:50] + CHROMOSOME[100:140]).encode()),
    ("A2.1", "GA", None, CHROMOSOME[90:160].encode()),
    (
        "B.2",
        "GB",
        "rRNA",
        (CHROMOSOME[200:240] + CHROMOSOME[300:340]).translate(str.maketrans("ACGT", "TGCA"))[::-1].encode(),
    ),
    ("M.1", "GM", "mitochondrial", CHROMOSOME[::-1][:60].encode()),
]
FASTA = "".join(f">{name}\n{sequence.decode()}\n" for name, _, _, sequence in TRANSCRIPTS)
TX2GENE = "".join(f"{name}\t{gene}\n" for name, gene, *_ in TRANSCRIPTS)
GENES = ["GA", "GA", "GB", "GM"]


@pytest.fixture
def read(tmp_path):
    def from_texts(**texts):
        for name, text in texts.items():
            (tmp_path / name).write_text(text)
        paths = {name: tmp_path / name for name in texts}
        return read_reference([paths.pop("fasta")] if "fasta" in paths else [], **paths)

    return from_texts


def genes(reference):
    return [transcript.gene for transcript in reference.transcripts]


@pytest.mark.parametrize("fasta", [{}, {"fasta": FASTA}])
def test_genome_and_gtf_give_transcripts_and_the_spans_of_genes_with_introns(read, fasta):
    reference = read(genome=GENOME, gtf=GTF, **fasta)
    assert reference.transcripts == TRANSCRIPTS
    assert reference.spans == [
        GeneSpan("GA", "chr1", 10, 160, False, None),
        GeneSpan("GB", "chr1", 200, 340, True, "rRNA"),
    ]
    assert list(reference.chromosomes) == ["chr1", "chrM"]
    assert not reference.warnings


def test_identical_sequences_keep_their_rows(read):
    assert read(fasta=">a\nACGT\n>b\nACGT\n").transcripts == [("a", None, None, b"ACGT"), ("b", None, None, b"ACGT")]


def test_headers_tell_genes_and_categories(read):
    headers = {
        "ENST1.2|ENSG1.5|-|-|X-201|X|4|lncRNA|": ("ENST1.2", "ENSG1.5", None),
        "ENST2.1|ENSG2.1|-|-|MT-ND1-201|MT-ND1|4|protein_coding|": ("ENST2.1", "ENSG2.1", "mitochondrial"),
        "ENST3.1|ENSG3.1|-|-|RNA5S1-201|RNA5S1|4|rRNA|": ("ENST3.1", "ENSG3.1", "rRNA"),
        "ENST4.1 cdna chromosome:GRCh38:MT:1:4:1 gene:ENSG4.1 gene_biotype:x": ("ENST4.1", "ENSG4.1", "mitochondrial"),
        "ENST5.1 ncrna chromosome:GRCh38:1:1:4:1 gene:ENSG5.1 gene_biotype:rRNA": ("ENST5.1", "ENSG5.1", "rRNA"),
        "NR_003286.4 Homo sapiens RNA, 18S ribosomal N5 (RNA18SN5), ribosomal RNA": ("NR_003286.4", None, "rRNA"),
        "T6 gene:G\0": ("T6", None, None),
        "gi|12|ref|NM_1.1| ribosomal RNA processing 1": ("gi|12|ref|NM_1.1|", None, None),
    }
    reference = read(fasta="".join(f">{header}\nACGT\n" for header in headers))
    assert [transcript[:3] for transcript in reference.transcripts] == list(headers.values())


@pytest.mark.parametrize("annotation", [{"gtf": GTF}, {"tx2gene": TX2GENE}])
def test_versions_on_one_side_only_still_match(read, annotation):
    def bare(text):
        return text.replace(".1", "").replace(".2", "")

    assert genes(read(fasta=bare(FASTA), **annotation)) == GENES
    assert genes(read(fasta=FASTA, **{kind: bare(text) for kind, text in annotation.items()})) == GENES


@pytest.mark.parametrize(
    ("names", "known", "matches"),
    [
        (["T.1", "T.2"], ["T.2", "T.1"], {"T.1": "T.1", "T.2": "T.2"}),
        (["T.1", "T.2"], ["T"], {}),
        (["T"], ["T.1", "T.2"], {}),
        (["T.1", "T.3"], ["T.1", "U"], {"T.1": "T.1"}),
        (["T.3"], ["T.2"], {"T.3": "T.2"}),
        (["Y7.2.1", "Y7.3.1"], ["Y7.2", "Y7.3"], {"Y7.2.1": "Y7.2", "Y7.3.1": "Y7.3"}),
        (["T.1", "T.1_PAR_Y"], ["T.2", "T.2_PAR_Y"], {"T.1": "T.2", "T.1_PAR_Y": "T.2_PAR_Y"}),
    ],
)
def test_exact_matches_come_first_and_ambiguous_ones_are_not_made(names, known, matches):
    assert match_names(names, known) == matches


@pytest.mark.parametrize(
    "table",
    [
        "\ufeffMy genes\r\n\r\nTXNAME;GENEID\r\n" + TX2GENE.replace("\t", " ; ").replace("\n", "\r\n;\r\n"),
        TX2GENE.replace("\t", " "),
        TX2GENE + TX2GENE,
        TX2GENE.replace("\n", "\tsymbol, long\n"),
        "".join(f"{gene}\t{name}\n" for name, gene, *_ in TRANSCRIPTS),
        '"","tx","gene"\n' + "".join(f'"7","{name}","{gene}"\n' for name, gene, *_ in TRANSCRIPTS),
        "tx\tgene_name\tgene_id\n" + "".join(f"7\t{name}\tx\t{gene}\n" for name, gene, *_ in TRANSCRIPTS),
        "Gene stable ID,Transcript stable ID,Gene name\n" + "".join(f"{g},{name},x\n" for name, g, *_ in TRANSCRIPTS),
    ],
)
def test_tx2gene_as_tools_and_spreadsheets_write_it(read, table):
    reference = read(fasta=FASTA, tx2gene=table)
    assert (genes(reference), reference.warnings) == (GENES, [])


def test_tx2gene_may_hold_whole_gencode_headers(read):
    assert genes(read(fasta=">ENST1.1|ENSG1.1|x|\nACGT\n", tx2gene="ENST1.1|ENSG1.1|x|\tG\n")) == ["G"]


def test_sequences_may_be_named_by_gff3_identifiers(read):
    gff3 = "1\t.\tmRNA\t1\t4\t.\t+\t.\tID=rna-NM_1.2;Parent=gene-G;transcript_id=NM_1.2\n"
    assert genes(read(fasta=">rna-NM_1.2\nACGT\n", gtf=gff3)) == genes(read(fasta=">NM_1\nACGT\n", gtf=gff3)) == ["G"]


@pytest.mark.parametrize("annotation", [{"gtf": GTF}, {"tx2gene": TX2GENE}])
def test_transcripts_missing_from_the_annotation_stay_and_are_counted(read, annotation):
    reference = read(fasta=FASTA + ">new\nACGT\n", **annotation)
    assert genes(reference) == [*GENES, None]
    (warning,) = reference.warnings
    assert "1 of 5 transcripts" in warning and "(new)" in warning


def test_spike_ins_come_last_once_even_if_genome_and_gtf_have_them(read):
    spike = ">ERCC-1\nACGTACGT\n"
    reference = read(genome=GENOME + spike, gtf=GTF + exon("ERCC-1", 1, 8, "+", "tERCC-1", "g"), spike_ins=spike)
    assert reference.transcripts == [*TRANSCRIPTS, ("ERCC-1", "ERCC-1", None, b"ACGTACGT")]
    assert (list(reference.chromosomes), reference.warnings) == (["chr1", "chrM"], [])


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"genome": GENOME, "gtf": GTF + exon("patch", 1, 9, "+", "P", "GP")}, "lacks (patch). They are left out."),
        ({"genome": GENOME, "gtf": GTF + exon("chrM", 1, 9, "+", "A.1", "GA")}, "more than one chromosome"),
        ({"fasta": FASTA, "genome": GENOME.replace(CHROMOSOME, CHROMOSOME[::-1]), "gtf": GTF}, "different assemblies"),
    ],
)
def test_doubtful_references_give_the_transcripts_and_a_warning(read, texts, message):
    reference = read(**texts)
    assert reference.transcripts == TRANSCRIPTS
    (warning,) = reference.warnings
    assert message in warning


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"fasta": FASTA + ">A.1 again\nACGT\n"}, "fasta, record 5 repeats the name A.1"),
        ({"fasta": FASTA, "spike_ins": ">A.1\nACGT\n"}, "spike_ins, record 1 repeats the name A.1, which .*fasta"),
        ({"fasta": FASTA, "genome": GENOME + GENOME}, "genome, record 3 repeats the name chr1"),
        ({"fasta": FASTA + ">cut\n"}, r"record 5 \(cut\) has no sequence"),
        ({"fasta": ">x\nACGT\n", "gtf": GTF}, "no transcript identifier in common.*'A.1'.*'x'"),
        ({"fasta": ">x\nACGT\n", "tx2gene": TX2GENE}, "no transcript identifier in common.*'M.1'.*'x'"),
        ({"fasta": FASTA, "tx2gene": TX2GENE + "A.1\tGB\n"}, "line 5 puts A.1 in the gene GB.* in GA"),
        ({"fasta": FASTA, "tx2gene": "A.1\nB.2\n"}, "needs two columns"),
        ({"fasta": GENOME, "gtf": GTF}, "chr1, which is a chromosome.*Is this a genome"),
        ({"fasta": ">1\n" + "A" * 1_000_001}, "1 is longer than the limit.*Is this a genome"),
        ({"fasta": ">chrI\n" + "A" * 230_000}, "Is this a genome"),
        ({"genome": GENOME.replace("chr", ""), "gtf": GTF}, "gtf has chr1, chrM, but .*genome has 1, M"),
        ({"genome": GENOME.replace("chrM", "MT"), "gtf": GTF}, "gtf has chrM, but .*genome has MT"),
        ({"genome": ">NC_000001.11\nACGT\n", "gtf": GTF}, "gtf has chr1, chrM, but .*genome has NC_000001.11"),
        ({"genome": GENOME, "gtf": GTF.replace("340", "401")}, "B.2 ends at base 401 of chr1, which has 400"),
        ({"genome": GENOME}, "or both --genome and --gtf"),
        ({"fasta": FASTA, "gtf": GTF, "tx2gene": TX2GENE}, "not both"),
    ],
)
def test_bad_references_are_refused_with_the_cause(read, texts, message):
    with pytest.raises(GraylingError, match=message):
        read(**texts)


@pytest.mark.parametrize(
    ("limit", "enough", "message"),
    [
        ("MAX_TARGETS", 6, "5 sequences and gene spans"),
        ("MAX_BASES", 1090, "1,089 bases"),
        ("MAX_SEQUENCE_LENGTH", 400, "399 bases"),
    ],
)
def test_limits_hold_exactly(read, monkeypatch, limit, enough, message):
    monkeypatch.setattr(sequences, limit, enough)
    assert read(genome=GENOME, gtf=GTF).transcripts == TRANSCRIPTS
    monkeypatch.setattr(sequences, limit, enough - 1)
    with pytest.raises(GraylingError, match=f"limit of {message}"):
        read(genome=GENOME, gtf=GTF)


def test_a_file_too_large_for_the_index_is_refused_unread(tmp_path):
    with (tmp_path / "huge.fa").open("wb") as sparse:
        sparse.truncate(40_000_000_000)
    with pytest.raises(GraylingError, match="limit of 32,000,000,000 bases"):
        read_reference([tmp_path / "huge.fa"])


def test_real_gencode_headers(shared_data):
    reference = read_reference([shared_data / "airway-chr1/gencode.v28.transcripts.1.1.10M.fa.gz"])
    assert len(reference.transcripts) == 1373
    assert reference.transcripts[0][:2] == ("ENST00000456328.2", "ENSG00000223972.5")
    assert len(reference.transcripts[0].sequence) == 1657
