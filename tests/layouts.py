"""Made-up genes in the layouts of several publishers, each with the transcripts that it describes.

A row is `kind start end strand attributes`, and a line that ends in a colon names the chromosome of the rows below.
A transcript is `name gene chromosome strand exons`.
"""

from typing import NamedTuple


class Layout(NamedTuple):
    rows: str
    transcripts: str
    labels: dict[str, tuple[str | None, str | None]]  # symbol and biotype of some genes
    left_out: dict[str, int]
    unlike_gffread: frozenset[str] = frozenset()  # transcripts that gffread lacks, or gives other exons

    @property
    def text(self):
        return annotation(self.rows)

    @property
    def expected(self):
        return [line.strip() for line in self.transcripts.strip().splitlines()]


def annotation(rows):
    chromosome, lines = "chr1", []
    for row in map(str.strip, rows.strip().splitlines()):
        if row.startswith("#"):
            lines.append(row)
        elif row.endswith(":"):
            chromosome = row[:-1]
        else:
            kind, start, end, strand, attributes = row.split(None, 4)
            lines.append(
                "\t".join(
                    [chromosome, "made", kind, start, end, ".", strand, "0" if kind == "CDS" else ".", attributes]
                )
            )
    return "".join(f"{line}\n" for line in lines)


def described(isoform):
    pieces = [
        f"{piece.chromosome} {'+-'[piece.reverse]} " + ",".join(f"{start + 1}-{end}" for start, end in piece.exons())
        for piece in isoform.pieces()
    ]
    return f"{isoform.name} {isoform.gene} {' then '.join(pieces)}"


LAYOUTS = {}

LAYOUTS["RefSeq eukaryote, GFF3"] = Layout(
    """
    region 1 9000 + ID=chr1:1..9000;Name=1;gbkey=Src
    gene 101 900 + ID=gene-ABC1;Name=ABC1;gene=ABC1;gene_biotype=protein_coding
    mRNA 101 900 + ID=rna-NM_1.2;Parent=gene-ABC1;gene=ABC1;transcript_id=NM_1.2
    exon 101 300 + ID=exon-NM_1.2-1;Parent=rna-NM_1.2;transcript_id=NM_1.2
    exon 601 900 + ID=exon-NM_1.2-2;Parent=rna-NM_1.2;transcript_id=NM_1.2
    CDS 151 300 + ID=cds-NP_1.1;Parent=rna-NM_1.2;protein_id=NP_1.1
    CDS 601 750 + ID=cds-NP_1.1;Parent=rna-NM_1.2;protein_id=NP_1.1
    pseudogene 1001 1600 - ID=gene-ABC1P;Name=ABC1P;gene_biotype=pseudogene;pseudo=true
    exon 1401 1600 - ID=id-ABC1P;Parent=gene-ABC1P;gbkey=exon
    exon 1001 1200 - ID=id-ABC1P-2;Parent=gene-ABC1P;gbkey=exon
    gene 2001 2080 + ID=gene-MIR9;Name=MIR9;gene_biotype=miRNA
    primary_transcript 2001 2080 + ID=rna-NR_2.1;Parent=gene-MIR9;transcript_id=NR_2.1
    exon 2001 2080 + ID=exon-NR_2.1-1;Parent=rna-NR_2.1
    miRNA 2011 2032 + ID=rna-MIR9;Parent=rna-NR_2.1;gene=MIR9
    exon 2011 2032 + ID=exon-MIR9-1;Parent=rna-MIR9
    gene 3001 3500 + ID=gene-IGV1;Name=IGV1;gene_biotype=V_segment
    V_gene_segment 3001 3500 + ID=id-IGV1;Parent=gene-IGV1;gbkey=V_segment
    exon 3001 3100 + ID=id-IGV1-1;Parent=id-IGV1
    exon 3201 3500 + ID=id-IGV1-2;Parent=id-IGV1
    exon 4001 4100 + ID=id-chr1:4001..4100;gbkey=exon;number=2
    enhancer 5001 5200 + ID=id-GeneID:7;gbkey=regulatory
    cDNA_match 101 300 + ID=aln0;Target=NM_1.2 1 200 +
    """,
    """
    NM_1.2 ABC1 chr1 + 101-300,601-900
    ABC1P ABC1P chr1 - 1001-1200,1401-1600
    NR_2.1 MIR9 chr1 + 2001-2080
    MIR9 MIR9 chr1 + 2011-2032
    id-IGV1 IGV1 chr1 + 3001-3100,3201-3500
    """,
    {"ABC1": ("ABC1", "protein_coding"), "ABC1P": ("ABC1P", "pseudogene"), "MIR9": ("MIR9", "miRNA")},
    {"region": 1, "enhancer": 1, "cDNA_match": 1, "exon without a parent": 1},
)

LAYOUTS["RefSeq eukaryote and organelle, GTF"] = Layout(
    """
    gene 101 900 + gene_id "ABC1"; transcript_id ""; gene "ABC1"; gene_biotype "protein_coding";
    transcript 101 900 + gene_id "ABC1"; transcript_id "NM_1.2"; note "one; two"; transcript_biotype "mRNA";
    exon 101 300 + gene_id "ABC1"; transcript_id "NM_1.2"; exon_number "1";
    exon 601 900 + gene_id "ABC1"; transcript_id "NM_1.2"; exon_number "2";
    gene 1001 1600 - gene_id "ABC1P"; transcript_id ""; gene_biotype "pseudogene";
    MT:
    exon 1 70 + gene_id ""; transcript_id "unknown_transcript_1"; product "tRNA-Phe"; exon_number "1";
    exon 81 150 + gene_id ""; transcript_id "unknown_transcript_1"; product "tRNA-Val"; exon_number "1";
    gene 201 800 + gene_id "ND1"; transcript_id ""; gene "ND1"; gene_biotype "protein_coding";
    CDS 201 797 + gene_id "ND1"; transcript_id "unknown_transcript_1"; gbkey "CDS";
    stop_codon 798 800 + gene_id "ND1"; transcript_id "unknown_transcript_1"; gbkey "CDS";
    CDS 904 1500 - gene_id "ND6"; transcript_id "unknown_transcript_1"; gbkey "CDS";
    stop_codon 901 903 - gene_id "ND6"; transcript_id "unknown_transcript_1"; gbkey "CDS";
    """,
    """
    NM_1.2 ABC1 chr1 + 101-300,601-900
    MT:1-70 MT:1-70 MT + 1-70
    MT:81-150 MT:81-150 MT + 81-150
    ND1 ND1 MT + 201-800
    ND6 ND6 MT - 901-1500
    """,
    {"ABC1": ("ABC1", "protein_coding"), "ND1": ("ND1", "protein_coding")},
    {"gene without a transcript": 1},
    frozenset({"MT:1-70", "MT:81-150", "ND1"}),
)

LAYOUTS["RefSeq plastid, GFF3"] = Layout(
    """
    gene 101 900 - ID=gene-Cp1;Name=rps16;gene_biotype=protein_coding;locus_tag=Cp1
    exon 861 900 - ID=id-Cp1;Parent=gene-Cp1;number=1
    intron 301 860 - ID=id-Cp1-2;Parent=gene-Cp1;number=1
    CDS 861 900 - ID=cds-NP_1.1;Parent=gene-Cp1
    CDS 101 300 - ID=cds-NP_1.1;Parent=gene-Cp1
    gene 1001 1114 - ID=gene-Cp2;Name=rps12;exception=trans-splicing;part=1
    gene 5001 5800 + ID=gene-Cp2;Name=rps12;exception=trans-splicing;part=2
    CDS 1001 1114 - ID=cds-NP_2.1;Parent=gene-Cp2;exception=trans-splicing
    CDS 5001 5232 + ID=cds-NP_2.1;Parent=gene-Cp2;exception=trans-splicing
    CDS 5775 5800 + ID=cds-NP_2.1;Parent=gene-Cp2;exception=trans-splicing
    gene 2001 2700 + ID=gene-Cp3;Name=trnK;gene_biotype=tRNA
    tRNA 2001 2700 + ID=rna-Cp3;Parent=gene-Cp3
    exon 2001 2037 + ID=exon-Cp3-1;Parent=rna-Cp3
    exon 2666 2700 + ID=exon-Cp3-2;Parent=rna-Cp3
    exon 2001 2037 + ID=id-Cp3;Parent=gene-Cp3;number=1
    """,
    """
    Cp1 Cp1 chr1 - 101-300,861-900
    Cp2 Cp2 chr1 - 1001-1114 then chr1 + 5001-5232 then chr1 + 5775-5800
    Cp3 Cp3 chr1 + 2001-2037,2666-2700
    """,
    {"Cp1": ("rps16", "protein_coding"), "Cp3": ("trnK", "tRNA")},
    {},
    frozenset({"Cp2"}),
)

LAYOUTS["RefSeq bacterium, GFF3"] = Layout(
    """
    region 1 9000 + ID=chr1:1..9000;Is_circular=true
    gene 101 700 + ID=gene-b1;Name=thrA;gene=thrA;gene_biotype=protein_coding;locus_tag=b1
    CDS 101 700 + ID=cds-WP_1.1;Parent=gene-b1;protein_id=WP_1.1
    gene 2001 2600 + ID=gene-b2;Name=b2;gene_biotype=protein_coding;locus_tag=b2
    CDS 2001 2600 + ID=cds-WP_1.1;Parent=gene-b2;protein_id=WP_1.1
    gene 3001 3901 + ID=gene-b3;Name=prfB;gene_biotype=protein_coding
    CDS 3001 3075 + ID=cds-WP_3.1;Parent=gene-b3;exception=ribosomal slippage
    CDS 3077 3901 + ID=cds-WP_3.1;Parent=gene-b3;exception=ribosomal slippage
    gene 4001 5500 - ID=gene-b4;Name=rrsA;gene_biotype=rRNA
    rRNA 4001 5500 - ID=rna-b4;Parent=gene-b4
    exon 4001 5500 - ID=exon-b4-1;Parent=rna-b4
    riboswitch 6001 6100 + ID=id-chr1:6001..6100
    """,
    """
    b1 b1 chr1 + 101-700
    b2 b2 chr1 + 2001-2600
    b3 b3 chr1 + 3001-3901
    b4 b4 chr1 - 4001-5500
    """,
    {"b1": ("thrA", "protein_coding"), "b4": ("rrsA", "rRNA")},
    {"region": 1, "riboswitch": 1},
    frozenset({"b3"}),
)

LAYOUTS["GenBank, GTF"] = Layout(
    """
    gene 101 900 + gene_id "FN_01"; transcript_id ""; gene_biotype "protein_coding"; locus_tag "FN_01";
    exon 101 300 + gene_id "FN_01"; transcript_id "gnl|WGS:AB|mrna.FN_01"; partial "true";
    exon 601 900 + gene_id "FN_01"; transcript_id "gnl|WGS:AB|mrna.FN_01"; partial "true";
    gene 1001 1600 + gene_id "FN_02"; transcript_id ""; gene "dnaA"; gene_biotype "protein_coding";
    CDS 1001 1597 + gene_id "FN_02"; transcript_id "unassigned_transcript_2"; protein_id "AB2.1";
    stop_codon 1598 1600 + gene_id "FN_02"; transcript_id "unassigned_transcript_2";
    CDS 2001 2597 + gene_id "FN_03"; transcript_id ""; protein_id "AB3.1";
    stop_codon 2598 2600 + gene_id "FN_03"; transcript_id "";
    """,
    """
    gnl|WGS:AB|mrna.FN_01 FN_01 chr1 + 101-300,601-900
    unassigned_transcript_2 FN_02 chr1 + 1001-1600
    FN_03 FN_03 chr1 + 2001-2600
    """,
    {"FN_01": (None, "protein_coding"), "FN_02": ("dnaA", "protein_coding")},
    {},
    frozenset({"FN_03"}),
)

LAYOUTS["TAIR, GFF3"] = Layout(
    """
    chromosome 1 9000 . ID=chr1;Name=chr1
    gene 101 900 + ID=AT1G1;Note=protein_coding_gene;Name=AT1G1
    mRNA 101 900 + ID=AT1G1.1;Parent=AT1G1;Name=AT1G1.1;Index=1
    protein 151 750 + ID=AT1G1.1-Protein;Name=AT1G1.1;Derives_from=AT1G1.1
    exon 101 300 + Parent=AT1G1.1
    five_prime_UTR 101 150 + Parent=AT1G1.1
    CDS 151 300 + Parent=AT1G1.1,AT1G1.1-Protein;
    exon 601 900 + Parent=AT1G1.1
    CDS 601 750 + Parent=AT1G1.1,AT1G1.1-Protein;
    pseudogene 1001 1600 - ID=AT1G2;Note=pseudogene;Name=AT1G2
    pseudogenic_transcript 1001 1600 - ID=AT1G2.1;Parent=AT1G2;Name=AT1G2.1
    pseudogenic_exon 1401 1600 - Parent=AT1G2.1
    pseudogenic_exon 1001 1200 - Parent=AT1G2.1
    transposable_element 1901 2700 + ID=AT1TE1;Name=AT1TE1
    transposon_fragment 1901 2700 + Parent=AT1TE1
    transposable_element_gene 2001 2600 + ID=AT1G3;Name=AT1G3;Derives_from=AT1TE1
    mRNA 2001 2600 + ID=AT1G3.1;Parent=AT1G3;Name=AT1G3.1
    exon 2001 2600 + Parent=AT1G3.1
    gene 3001 3200 + ID=AT1G4;Name=AT1G4;symbol=MIR1;locus_type=mirna
    miRNA_primary_transcript 3001 3200 + ID=AT1G4.1;Parent=AT1G4
    exon 3001 3200 + ID=AT1G4:exon:1;Parent=AT1G4.1
    miRNA 3011 3031 + ID=ath-miR1;Derives_from=AT1G4.1
    """,
    """
    AT1G1.1 AT1G1 chr1 + 101-300,601-900
    AT1G2.1 AT1G2 chr1 - 1001-1200,1401-1600
    AT1G3.1 AT1G3 chr1 + 2001-2600
    AT1G4.1 AT1G4 chr1 + 3001-3200
    """,
    {"AT1G1": ("AT1G1", "protein_coding"), "AT1G3": ("AT1G3", "transposable_element_gene"), "AT1G4": ("MIR1", "mirna")},
    {
        "chromosome": 1,
        "protein": 1,
        "transposable_element": 1,
        "transposon_fragment": 1,
        "miRNA within a transcript": 1,
    },
)

LAYOUTS["Phytozome, GFF3"] = Layout(
    """
    gene 101 900 - ID=Potri.001G1.v4.1;Name=Potri.001G1
    mRNA 101 900 - ID=Potri.001G1.1.v4.1;Name=Potri.001G1.1;pacid=42;longest=1;Parent=Potri.001G1.v4.1
    five_prime_UTR 751 900 - ID=Potri.001G1.1.v4.1.five_prime_UTR.1;Parent=Potri.001G1.1.v4.1;pacid=42
    CDS 601 750 - ID=Potri.001G1.1.v4.1.CDS.1;Parent=Potri.001G1.1.v4.1;pacid=42
    CDS 151 300 - ID=Potri.001G1.1.v4.1.CDS.2;Parent=Potri.001G1.1.v4.1;pacid=42
    three_prime_UTR 101 150 - ID=Potri.001G1.1.v4.1.three_prime_UTR.1;Parent=Potri.001G1.1.v4.1;pacid=42
    """,
    "Potri.001G1.1 Potri.001G1 chr1 - 101-300,601-900",
    {"Potri.001G1": ("Potri.001G1", "protein_coding")},
    {},
)

LAYOUTS["WormBase, GFF3"] = Layout(
    """
    gene 101 900 + ID=Gene:WBGene1;Name=WBGene1;locus=abc-1;sequence_name=Y1.1;biotype=protein_coding
    mRNA 101 900 + ID=Transcript:Y1.1.1;Parent=Gene:WBGene1;Name=Y1.1.1
    mRNA 131 900 + ID=Transcript:Y1.1.2;Parent=Gene:WBGene1;Name=Y1.1.2
    exon 101 300 + Parent=Transcript:Y1.1.1
    exon 131 300 + Parent=Transcript:Y1.1.2
    intron 301 600 + Parent=Transcript:Y1.1.1
    exon 601 900 + Parent=Transcript:Y1.1.1,Transcript:Y1.1.2
    CDS 151 300 + ID=CDS:Y1.1;Parent=Transcript:Y1.1.1,Transcript:Y1.1.2
    CDS 601 750 + ID=CDS:Y1.1;Parent=Transcript:Y1.1.1,Transcript:Y1.1.2
    CDS 181 300 + ID=CDS:Y1.1:wp90
    CDS 601 750 + ID=CDS:Y1.1:wp90
    gene 1001 1600 - ID=Gene:WBGene2;Name=WBGene2;biotype=pseudogene
    pseudogenic_transcript 1001 1600 - ID=Pseudogene:Y1.2;Parent=Gene:WBGene2;Name=Y1.2
    exon 1001 1600 - Parent=Pseudogene:Y1.2
    operon 101 1600 + ID=Operon:CEOP1;genes=WBGene1
    transcript_region 2001 2600 + Note=read depth
    intron 2101 2200 + Note=seen in reads
    """,
    """
    Y1.1.1 WBGene1 chr1 + 101-300,601-900
    Y1.1.2 WBGene1 chr1 + 131-300,601-900
    Y1.2 WBGene2 chr1 - 1001-1600
    """,
    {"WBGene1": ("abc-1", "protein_coding"), "WBGene2": ("WBGene2", "pseudogene")},
    {"CDS within a transcript": 1, "operon": 1, "transcript_region": 1, "intron without a parent": 1},
)

LAYOUTS["FlyBase, GFF3"] = Layout(
    """
    gene 101 900 + ID=FBgn1;Name=abc
    mRNA 101 900 + ID=FBtr1;Name=abc-RA;Parent=FBgn1
    mRNA 101 900 + ID=FBtr2;Name=abc-RB;Parent=FBgn1
    exon 101 300 + Name=abc:1;Parent=FBtr1,FBtr2
    exon 601 900 + Name=abc:2;Parent=FBtr1
    exon 701 900 + Name=abc:3;Parent=FBtr2
    protein 151 750 + ID=FBpp1;Name=abc-PA;Derives_from=FBtr1
    gene 1001 1600 - ID=FBgn2;Name=CR2
    pseudogene 1001 1600 - ID=FBtr3;Name=CR2-RA;Parent=FBgn2
    exon 1001 1600 - Parent=FBtr3
    """,
    """
    FBtr1 FBgn1 chr1 + 101-300,601-900
    FBtr2 FBgn1 chr1 + 101-300,701-900
    FBtr3 FBgn2 chr1 - 1001-1600
    """,
    {"FBgn1": ("abc", "protein_coding"), "FBgn2": ("CR2", "pseudogene")},
    {"protein": 1},
)

LAYOUTS["FlyBase, GTF"] = Layout(
    """
    gene 101 900 + gene_id "FBgn1"; gene_symbol "abc";
    mRNA 101 900 + gene_id "FBgn1"; gene_symbol "abc"; transcript_id "FBtr1"; transcript_symbol "abc-RA";
    5UTR 101 150 + gene_id "FBgn1"; gene_symbol "abc"; transcript_id "FBtr1";
    exon 101 300 + gene_id "FBgn1"; gene_symbol "abc"; transcript_id "FBtr1";
    exon 601 900 + gene_id "FBgn1"; gene_symbol "abc"; transcript_id "FBtr1";
    gene 1001 1600 - gene_id "FBgn2"; gene_symbol "CR2";
    pseudogene 1001 1600 - gene_id "FBgn2"; gene_symbol "CR2"; transcript_id "FBtr3";
    exon 1001 1600 - gene_id "FBgn2"; gene_symbol "CR2"; transcript_id "FBtr3";
    mRNA 2001 3300 . gene_id "FBgn3"; gene_symbol "mod"; transcript_id "FBtr4";
    exon 2001 2300 + gene_id "FBgn3"; gene_symbol "mod"; transcript_id "FBtr4";
    5UTR 3201 3300 - gene_id "FBgn3"; gene_symbol "mod"; transcript_id "FBtr4";
    exon 3001 3300 - gene_id "FBgn3"; gene_symbol "mod"; transcript_id "FBtr4";
    """,
    """
    FBtr1 FBgn1 chr1 + 101-300,601-900
    FBtr3 FBgn2 chr1 - 1001-1600
    FBtr4 FBgn3 chr1 - 3001-3300 then chr1 + 2001-2300
    """,
    {"FBgn1": ("abc", "protein_coding"), "FBgn2": ("CR2", "pseudogene")},
    {},
    frozenset({"FBtr4"}),
)

LAYOUTS["SGD, GFF3"] = Layout(
    """
    telomere 1 80 - ID=TEL01L;Name=TEL01L
    gene 151 750 + ID=YAL1W;Name=YAL1W;gene=ABC1;Note=A%20protein%3B%20verified
    CDS 151 300 + Parent=YAL1W_id001,YAL1W_id002;Name=YAL1W_CDS
    intron 301 600 + Parent=YAL1W_id001,YAL1W_id002;Name=YAL1W_intron
    CDS 601 750 + Parent=YAL1W_id001,YAL1W_id002;Name=YAL1W_CDS
    mRNA 101 900 + ID=YAL1W_id001;Name=YAL1W_id001;Parent=YAL1W
    mRNA 131 800 + ID=YAL1W_id002;Name=YAL1W_id002;Parent=YAL1W
    gene 1301 1900 + ID=YAL2W;Name=YAL2W
    five_prime_UTR_intron 1001 1300 + Parent=YAL2W_mRNA
    CDS 1301 1900 + Parent=YAL2W_mRNA
    mRNA 1001 1900 + ID=YAL2W_mRNA;Parent=YAL2W
    tRNA_gene 2001 2103 + ID=tP(UGG)A;Name=tP(UGG)A;gene=TRN1
    noncoding_exon 2001 2036 + Parent=tP(UGG)A_tRNA
    intron 2037 2067 + Parent=tP(UGG)A_tRNA
    noncoding_exon 2068 2103 + Parent=tP(UGG)A_tRNA
    tRNA 2001 2103 + ID=tP(UGG)A_tRNA;Parent=tP(UGG)A
    snoRNA_gene 3001 3100 - ID=snR1;Name=snR1
    noncoding_exon 3001 3100 - Parent=snR1
    ###
    ##FASTA
    """,
    """
    YAL1W_id001 YAL1W chr1 + 101-300,601-900
    YAL1W_id002 YAL1W chr1 + 131-300,601-800
    YAL2W_mRNA YAL2W chr1 + 1301-1900
    tP(UGG)A_tRNA tP(UGG)A chr1 + 2001-2036,2068-2103
    snR1 snR1 chr1 - 3001-3100
    """,
    {"YAL1W": ("ABC1", "protein_coding"), "tP(UGG)A": ("TRN1", "tRNA"), "snR1": ("snR1", "snoRNA")},
    {"telomere": 1},
    frozenset({"YAL1W_id001", "YAL1W_id002", "YAL2W_mRNA"}),
)

LAYOUTS["UCSC, GTF"] = Layout(
    """
    transcript 101 900 + gene_id "ABC1"; transcript_id "NM_1";  gene_name "ABC1";
    exon 101 300 + gene_id "ABC1"; transcript_id "NM_1"; exon_number "1"; exon_id "NM_1.1"; gene_name "ABC1";
    5UTR 101 150 + gene_id "ABC1"; transcript_id "NM_1"; exon_number "1"; exon_id "NM_1.1"; gene_name "ABC1";
    CDS 151 300 + gene_id "ABC1"; transcript_id "NM_1"; exon_number "1"; exon_id "NM_1.1"; gene_name "ABC1";
    exon 601 900 + gene_id "ABC1"; transcript_id "NM_1"; exon_number "2"; exon_id "NM_1.2"; gene_name "ABC1";
    exon 1001 1100 - gene_id "NR_2"; transcript_id "NR_2";
    exon 5001 5100 - gene_id "NR_2"; transcript_id "NR_2_dup1";
    """,
    """
    NM_1 ABC1 chr1 + 101-300,601-900
    NR_2 NR_2 chr1 - 1001-1100
    NR_2_dup1 NR_2 chr1 - 5001-5100
    """,
    {"ABC1": ("ABC1", "protein_coding"), "NR_2": (None, None)},
    {},
)

LAYOUTS["Prokka, GFF3"] = Layout(
    """
    CDS 101 700 + ID=KP_1;Parent=KP_1_gene,KP_1_mRNA;gene=dnaA;locus_tag=KP_1
    gene 101 700 + ID=KP_1_gene;Name=dnaA;gene=dnaA;locus_tag=KP_1
    mRNA 101 700 + ID=KP_1_mRNA;Name=dnaA;gene=dnaA;locus_tag=KP_1
    sig_peptide 101 160 + inference=ab initio prediction
    CDS 697 1296 + ID=KP_2;locus_tag=KP_2;product=hypothetical protein
    tmRNA 2001 2360 - ID=KP_3;Name=ssrA;gene=ssrA;locus_tag=KP_3
    repeat_region 3001 3400 . note=CRISPR with 6 repeat units
    """,
    """
    KP_1_mRNA KP_1_gene chr1 + 101-700
    KP_2 KP_2 chr1 + 697-1296
    KP_3 KP_3 chr1 - 2001-2360
    """,
    {"KP_1_gene": ("dnaA", "protein_coding"), "KP_2": (None, "protein_coding"), "KP_3": ("ssrA", "tmRNA")},
    {"sig_peptide": 1, "repeat_region": 1},
)

LAYOUTS["Bakta, GFF3"] = Layout(
    """
    region 1 9000 + ID=chr1;Name=chr1;Is_circular=true
    CDS 101 700 + ID=BK_05;Name=replication initiator;locus_tag=BK_05;gene=dnaA
    tRNA 1001 1076 - ID=BK_10;Name=tRNA-Ala(tgc);locus_tag=BK_10;gene=trnA
    gene 2001 2110 + ID=BK_15_gene;locus_tag=BK_15;gene=ffs
    ncRNA 2001 2110 + ID=BK_15;Parent=BK_15_gene;locus_tag=BK_15
    regulatory_region 3001 3100 + ID=XYZ_1;Name=riboswitch
    oriC 4001 4300 ? ID=XYZ_2;Name=origin of replication
    """,
    """
    BK_05 BK_05 chr1 + 101-700
    BK_10 BK_10 chr1 - 1001-1076
    BK_15 BK_15_gene chr1 + 2001-2110
    """,
    {"BK_05": ("dnaA", "protein_coding"), "BK_10": ("trnA", "tRNA"), "BK_15_gene": ("ffs", "ncRNA")},
    {"region": 1, "regulatory_region": 1, "oriC": 1},
)

LAYOUTS["StringTie, GTF"] = Layout(
    """
    # StringTie version 2
    transcript 101 900 + gene_id "STRG.1"; transcript_id "STRG.1.1"; ref_gene_id "G1"; ref_gene_name "ABC1";
    exon 101 300 + gene_id "STRG.1"; transcript_id "STRG.1.1"; exon_number "1"; cov "3.5";
    exon 601 900 + gene_id "STRG.1"; transcript_id "STRG.1.1"; exon_number "2"; cov "3.5";
    transcript 101 1200 + gene_id "STRG.1"; transcript_id "STRG.1.10"; cov "2.0";
    exon 101 1200 + gene_id "STRG.1"; transcript_id "STRG.1.10"; exon_number "1";
    transcript 2001 2600 . gene_id "STRG.2"; transcript_id "STRG.2.1"; cov "2.0";
    exon 2001 2600 . gene_id "STRG.2"; transcript_id "STRG.2.1"; exon_number "1";
    """,
    """
    STRG.1.1 STRG.1 chr1 + 101-300,601-900
    STRG.1.10 STRG.1 chr1 + 101-1200
    STRG.2.1 STRG.2 chr1 + 2001-2600
    """,
    {"STRG.1": ("ABC1", None)},
    {},
)

LAYOUTS["AUGUSTUS, GTF"] = Layout(
    """
    # start gene g1
    gene 1 900 + g1
    transcript 1 900 + g1.t1
    intron 1 100 + transcript_id "g1.t1"; gene_id "g1";
    intron 301 600 + transcript_id "g1.t1"; gene_id "g1";
    CDS 101 300 + transcript_id "g1.t1"; gene_id "g1";
    CDS 601 900 + transcript_id "g1.t1"; gene_id "g1";
    stop_codon 898 900 + transcript_id "g1.t1"; gene_id "g1";
    # protein sequence = [MKV]
    gene 1001 1900 - g2
    transcript 1001 1900 - g2.t1
    tts 1001 1001 - transcript_id "g2.t1"; gene_id "g2";
    exon 1001 1900 - transcript_id "g2.t1"; gene_id "g2";
    single 1101 1700 - transcript_id "g2.t1"; gene_id "g2";
    CDS 1101 1700 - transcript_id "g2.t1"; gene_id "g2";
    """,
    """
    g1.t1 g1 chr1 + 101-300,601-900
    g2.t1 g2 chr1 - 1001-1900
    """,
    {"g1": (None, "protein_coding")},
    {"tts": 1},
)

LAYOUTS["AUGUSTUS, GFF3"] = Layout(
    """
    gene 101 900 + ID=g1
    transcript 101 900 + ID=g1.t1;Parent=g1
    start_codon 101 103 + Parent=g1.t1
    CDS 101 300 + ID=g1.t1.cds;Parent=g1.t1
    CDS 601 900 + ID=g1.t1.cds;Parent=g1.t1
    """,
    "g1.t1 g1 chr1 + 101-300,601-900",
    {"g1": (None, "protein_coding")},
    {},
)
