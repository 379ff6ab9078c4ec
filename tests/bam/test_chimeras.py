"""Fragments across a fusion: in the table as STAR-Fusion reads it, and in the BAM as Arriba does."""

import re

import pytest
from made_libraries import lab as lab
from made_libraries import sequenced
from made_splicing import GENE, Chromosome, records_of
from placing import flip
from whole_runs import succeed
from workflow_runs import require, run

OTHER = [(20_000, 20_400), (21_000, 21_300)]  # on the reverse strand
DONOR, ACCEPTOR = ("c", "1951"), ("c", "20401")  # the first bases of the two introns, from 1


@pytest.fixture
def chromosome(lab):
    made = Chromosome(lab)
    made.splice(GENE)
    made.splice(OTHER, "-")
    made.index({"t": ("+", GENE), "other": ("-", OTHER)})
    return made


@pytest.fixture
def fused(chromosome):
    """The fusion is after 450 bases."""
    return chromosome.text(GENE[:2]) + flip(chromosome.text(OTHER[:1]))


def aligned(chromosome, reads):
    path = chromosome.lab.folder / "chimeras"
    records = chromosome.align(reads, "--chimeras", path)
    header, *rows, _, totals = (line.split("\t") for line in path.read_text().splitlines())
    assert header[0] == "chr_donorA" and {len(row) for row in [header, *rows]} == {21}
    return records, rows, "\t".join(totals)


def either_way(fragments):
    return [(each[:100], flip(each)[:100]) for fragment in fragments for each in (fragment, flip(fragment))]


def test_the_table_has_each_kind_of_fragment(chromosome, fused):
    _, rows, totals = aligned(chromosome, [*either_way([fused[390:640], fused[330:580], fused[:250]]), ("A", "A")])
    assert [" ".join(row[:7] + row[9:15]) for row in rows] == [
        "c 1951 + c 20401 - 1 r0 1891 60M40S 20211 100M50p40M60S 1",
        "c 20401 + c 1951 - 2 r1 20211 100M50p40M60S 1891 60M40S 1",
        "c 1931 + c 20371 - -1 r2 1831 100M 20271 100M 1",
        "c 20371 + c 1931 - -1 r3 20271 100M 1831 100M 1",
    ]
    assert all(int(row[16]) < int(row[17]) == int(row[18]) <= int(row[15]) == 200 for row in rows)
    assert totals == "# Nreads 7\tNreadsUnique 6\tNreadsMulti 0"


def test_the_bam_has_split_reads_and_discordant_pairs(chromosome, fused):
    (split, apart), *_ = aligned(chromosome, either_way([fused[390:640], fused[330:580]])[::2])
    assert {(each.flag, each.reference_start, each.cigarstring) for each in split} == {
        (1 | 2 | 16 | 64, 20_360, "40M60S"),
        (1 | 2 | 32 | 128, 20_210, "100M"),
        (1 | 64 | 2048, 1890, "60M40S"),
    }
    assert {each.is_supplementary: each.get_tag("SA") for each in split if each.is_read1} == {
        False: "c,1891,+,60M40S,255,0;",
        True: "c,20361,-,40M60S,255,0;",
    }
    assert [(each.flag, each.reference_start, each.next_reference_start) for each in apart] == [
        (1 | 64, 1830, 20_270),
        (1 | 128, 20_270, 1830),
    ]


@pytest.mark.parametrize("paired", [False, True])
def test_every_read_with_30_bases_on_each_side_shows_the_junction_once(chromosome, fused, paired):
    fragments = [fused[450 - left :][:size] for left in range(30, 71, 4) for size in (100, 130, 240)]
    reads = [pair if paired else pair[0] for pair in either_way(fragments)[:: 1 if paired else 2]]
    records, rows, _ = aligned(chromosome, reads)
    assert [row[9] for row in rows] == [f"r{number}" for number in range(len(reads))]
    assert {frozenset([tuple(row[:2]), tuple(row[3:5])]) for row in rows} == {frozenset([DONOR, ACCEPTOR])}
    for own in records:
        assert len(own) == 2 + paired and sum(each.has_tag("SA") for each in own) == 2
        for each in own if paired else []:  # Arriba drops a read that is clipped at the other end
            at_start = each.is_reverse == each.is_supplementary
            assert not each.has_tag("SA") or each.cigartuples[0 if at_start else -1][0] == 4


def test_a_break_without_a_motif_has_one_place_and_states_its_slack(chromosome):
    chromosome.put(14_996, "ACAGTAA")
    chromosome.put(8996, "CCAGTCC")
    chromosome.index({"t": ("+", GENE)})
    fused = chromosome.text([(14_700, 15_000), (9000, 9300)])
    _, rows, _ = aligned(chromosome, either_way([fused[300 - left :][:250] for left in (40, 50, 60)]))
    assert len(rows) == 6 and len({frozenset([row[1], row[4]]) for row in rows}) == 1
    assert {(row[6], int(row[7]) + int(row[8])) for row in rows} == {("0", 4)}


def test_ordinary_fragments_are_no_chimeras_and_fusions_need_the_option(chromosome, fused):
    lab = chromosome.lab
    sources = [*lab.transcripts.values(), chromosome.text([GENE[0], GENE[3]]), "".join(chromosome.letters)]
    fragments = [lab.changed(each, 0.02) for source in sources for each in lab.pieces(source, 400, 170, 50)]
    assert not aligned(chromosome, sequenced(fragments, 100))[1]
    (records,) = chromosome.align(either_way([fused[390:640]])[:1])
    assert not [each for each in records if each.is_supplementary or each.has_tag("SA")]


def test_a_name_that_a_spreadsheet_would_run_stays_text(chromosome, fused):
    folder = chromosome.lab.folder
    (folder / "named.fa").write_text(f">=A1\n{fused[400:500]}\n")
    succeed("align", "-i", folder / "index", "-1", folder / "named.fa", "-o", folder / "e", "--chimeras", folder / "c")
    assert (folder / "c").read_text().splitlines()[1].split("\t")[9] == "'=A1"


@pytest.mark.slow
def test_star_writes_the_same_junctions_and_alignments(chromosome, fused):
    require("STAR")
    folder = chromosome.lab.folder
    _, rows, _ = aligned(chromosome, either_way([fused[start:][:250] for start in (250, 330, 385, 400, 415)]))
    (folder / "star").mkdir()
    made = "--runMode genomeGenerate --genomeFastaFiles genome.fa --sjdbGTFfile genes.gtf --genomeSAindexNbases 6"
    asked = "--readFilesIn 1.fq 2.fq --chimSegmentMin 12 --chimMultimapNmax 20 --chimOutType Junctions WithinBAM"
    for options in made, f"{asked} --outSAMtype BAM Unsorted":
        run("STAR", "--genomeDir", "star", *options.split(), cwd=folder)
    theirs = [line.split("\t") for line in (folder / "Chimeric.out.junction").read_text().splitlines()[1:]]
    assert len(rows) == 10 and [row[:15] for row in rows] == [row[:15] for row in theirs]

    def described(name):
        return {
            (each.query_name, each.flag, each.reference_start, re.sub("H", "S", each.cigarstring))
            for each in records_of(folder / name)
        }

    assert described("genome.bam") == described("Aligned.out.bam")
