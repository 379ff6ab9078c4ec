"""The genome BAM, the junction table and the coverage, as files."""

import gzip
import subprocess
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pyBigWig
import pysam
import pytest
from made_libraries import lab as lab
from made_libraries import sequenced
from made_splicing import GENE, Chromosome, piece, records_of
from placing import flip
from read_files import written
from whole_runs import COMMAND, contents, grayling, refusal, succeed

import grayling as api
from grayling.bam import genome


def flags_for(folder):
    return ["--genome-bam", folder / "g.bam", "--junctions", folder / "SJ.out.tab", "--coverage", folder / "depth"]


@pytest.fixture(scope="module")
def outputs(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("on-genome")
    study.run(folder, *study.reads, *flags_for(folder), "--threads", 1)
    return folder


@pytest.fixture(scope="module")
def records(outputs):
    return records_of(outputs / "g.bam")


def test_every_read_is_there_once_as_it_was_given(study, records):
    for mate, reads in (64, study.first), (128, study.second):
        primary = [record for record in records if record.flag & mate and not record.is_secondary]
        found = [(each.get_forward_sequence(), bytes(each.get_forward_qualities())) for each in primary]
        assert sorted(found) == sorted(
            (read.sequence, bytes(ord(letter) - 33 for letter in read.quality)) for read in reads
        )
    assert 0 < sum(record.is_unmapped for record in records) < 0.1 * len(records)


def test_it_is_sorted_and_indexed_and_has_its_read_group(outputs, records):
    keys = [(record.reference_id % 2**32, record.reference_start) for record in records]
    assert keys == sorted(keys)
    with pysam.AlignmentFile(str(outputs / "g.bam")) as file:
        header = file.header.to_dict()
        assert (header["HD"]["SO"], header["RG"][0]["SM"], header["PG"][0]["PN"]) == ("coordinate", "g", "grayling")
        assert file.mapped == sum(not record.is_unmapped for record in records)
        home, at = records[1000].reference_name, records[1000].reference_start
        over = [
            each
            for each in records
            if each.reference_name == home
            and each.reference_start <= at < (each.reference_end or each.reference_start + 1)
        ]
        assert list(file.fetch(home, at, at + 1)) == over
    assert {record.get_tag("RG") for record in records} == {"g"}


def test_the_tags_describe_the_genome(study, records):
    sequences = {each.name: each.sequence.upper() for each in pysam.FastxFile(str(study.folder / "genome.fa"))}
    for record in (record for record in records if not record.is_unmapped):
        text, pairs = sequences[record.reference_name], record.get_aligned_pairs(matches_only=True, with_seq=True)
        assert [base.upper() for *_, base in pairs] == [text[position] for _, position, _ in pairs]
        gaps = sum(size for kind, size in record.cigartuples if kind in (1, 2))
        assert record.get_tag("NM") == gaps + sum(
            record.query_sequence[at] != text[position] for at, position, _ in pairs
        )
        assert record.has_tag("XS") >= ("N" in record.cigarstring)
        assert (record.mapping_quality == 255) == (record.get_tag("NH") == 1)


def test_the_junction_table_is_a_count_of_the_bam(study, outputs, records):
    fragments, overhangs = defaultdict(set), Counter()
    for record in (record for record in records if not record.is_unmapped):
        position, passed = record.reference_start, 0
        for kind, size in record.cigartuples:
            if kind == 3:
                key = record.reference_name, position + 1, position + size, 1 + (record.get_tag("XS") == "-")
                fragments[key].add((record.query_name, record.get_tag("NH") == 1))
                overhangs[key] = max(overhangs[key], min(passed, record.query_alignment_length - passed))
            position, passed = position + size * (kind in (0, 2, 3)), passed + size * (kind in (0, 1))
    expected = {
        key: [sum(unique for _, unique in seen), sum(not unique for _, unique in seen), overhangs[key]]
        for key, seen in fragments.items()
    }
    rows = [line.split("\t") for line in (outputs / "SJ.out.tab").read_text().splitlines()]
    assert len(rows) > 30
    assert {(row[0], *map(int, row[1:4])): list(map(int, row[6:])) for row in rows} == expected


def test_the_junction_table_has_stars_codes(lab):
    chromosome = Chromosome(lab)
    chromosome.splice(GENE)
    kinds = [(strand, motif) for motif in ("GTAG", "GCAG", "ATAC") for strand in "+-"]
    new = [
        chromosome.splice([(at - 40, at), (at + 500, at + 560)], *kind)
        for at, kind in zip(range(10_000, 16_000, 1000), kinds, strict=True)
    ]
    chromosome.index({"t": ("+", GENE)})
    lab.count(list(map(chromosome.text, [piece(GENE, 270, 100), *new])), "--junctions", lab.folder / "sj")
    expected = [
        "c 1301 1800 1 1 1 1 0 30",
        *(f"c {10_001 + 1000 * n} {10_500 + 1000 * n} {1 + n % 2} {1 + n} 0 1 0 40" for n in range(6)),
    ]
    assert (lab.folder / "sj").read_text().replace("\t", " ").splitlines() == expected


def test_the_coverage_is_the_depth_of_the_rnas_strand_per_million_reads(outputs, records):
    primary = [record for record in records if not record.flag & 0x104]
    for strand, reverse in ("forward", False), ("reverse", True):
        track = pyBigWig.open(str(outputs / f"depth.{strand}.bw"))
        depths = {name: np.zeros(length) for name, length in track.chroms().items()}
        for record in (record for record in primary if (record.is_reverse == record.is_read2) == reverse):
            depths[record.reference_name][record.get_reference_positions()] += 1e6 / len(primary)
        assert sum(depth.any() for depth in depths.values())
        for name, depth in depths.items():
            written_depth = np.zeros(len(depth))
            for start, end, value in track.intervals(name) or ():
                written_depth[start:end] = value
            np.testing.assert_allclose(written_depth, depth, rtol=1e-6)


def test_the_counts_do_not_depend_on_these_outputs(study, outputs, tmp_path):
    assert study.run(tmp_path, *study.reads).table == (outputs / "quant.sf").read_bytes()


def test_threads_pipes_and_the_other_commands_give_the_same_files(study, tmp_path):
    """With enough reads for several batches, and so for several runs to merge."""
    mates = [written(tmp_path / path.name, gzip.decompress(path.read_bytes()) * 7) for path in study.reads[1::2]]
    one, other, third = (tmp_path / name for name in ("one", "other", "third"))
    succeed("align", "-i", study.index, "-1", mates[0], "-2", mates[1], *flags_for(one), "-t", 1, "-o", tmp_path / "e")
    command = [
        *COMMAND,
        "quant",
        "-i",
        study.index,
        "-1",
        "/dev/stdin",
        "-2",
        mates[1],
        *flags_for(other),
        "-t",
        "3",
        "-o",
        tmp_path / "q",
    ]
    subprocess.run(command, input=mates[0].read_bytes(), check=True, capture_output=True)
    files = {"genome_bam": third / "g.bam", "junctions": third / "SJ.out.tab", "coverage": third / "depth"}
    api.quantify(study.index, fastq_1=mates[0], fastq_2=mates[1], output=tmp_path / "q", threads=2, **files)
    assert len(contents(one)) == 6
    assert contents(one) == contents(other) == contents(third)
    positions = [(record.reference_id % 2**32, record.reference_start) for record in records_of(one / "g.bam")]
    assert all(a <= b for a, b in pairwise(positions))


@pytest.mark.parametrize("level", ["pseudo", "rsem"])
def test_the_level_of_evidence_hardly_changes_the_alignments(study, records, tmp_path, level):
    study.run(tmp_path, *study.reads, "--genome-bam", tmp_path / "g.bam", "--evidence", level)

    def places(found):
        return {(record.query_name, record.flag, record.reference_start, record.cigarstring) for record in found}

    assert len(places(records) ^ places(records_of(tmp_path / "g.bam"))) < 0.02 * len(records)


@pytest.mark.parametrize("kind", ["adapters", "outward", "umi", "umi alone"])
def test_other_kinds_of_library(lab, kind):
    chromosome = Chromosome(lab)
    chromosome.splice(GENE)
    chromosome.index({"t": ("+", GENE)})
    real, size = [GENE[0], *GENE[2:]], 80 if kind == "adapters" else 230
    truths = [piece(real, start, size) for start in range(0, 700, 2)]
    pairs = sequenced(list(map(chromosome.text, truths)), 100)
    reads, options = {
        "adapters": (pairs, []),
        "outward": ([(flip(one), flip(other)) for one, other in pairs], []),
        "umi": ([(lab.bases(8) + one, other) for one, other in pairs], ["--umi", "N" * 8]),
        "umi alone": ([(other, lab.bases(8)) for _, other in pairs], ["--umi", "+" + "N" * 8]),
    }[kind]
    found = [records[0 if kind == "umi alone" else 1] for records in chromosome.align(reads, *options)]
    right = [record.get_blocks() == piece(truth, 0, 100) for record, truth in zip(found, truths, strict=True)]
    assert sum(right) >= 0.98 * len(right)
    assert {record.is_reverse for record in found} == {kind == "outward"}


def test_reads_that_fit_nothing_give_valid_empty_outputs(study, tmp_path):
    reads = written(tmp_path / "reads.fq", b"@r\nACGTACGTAC\n+\nFFFFFFFFFF\n")
    succeed("align", "-i", study.index, "-1", reads, *flags_for(tmp_path), "-o", tmp_path / "e")
    assert [record.flag for record in records_of(tmp_path / "g.bam")] == [4]
    assert not (tmp_path / "SJ.out.tab").read_bytes()
    assert pyBigWig.open(str(tmp_path / "depth.forward.bw")).header()["sumData"] == 0


@pytest.mark.parametrize("flag", ["--genome-bam", "--junctions", "--coverage"])
def test_what_cannot_work_is_refused_before_the_reads_are_read(study, plain, tmp_path, flag):
    bad = written(tmp_path / "bad", b"?")

    def refused(index, path, *more):
        return refusal("quant", "-i", index, flag, path, *(more or ["-1", bad]), output=tmp_path / "out")

    assert "has no genome" in refused(plain.index, tmp_path / "g")
    assert "Cannot write" in refused(study.index, bad / "g")
    assert "standard output" in refused(study.index, "-")
    assert "need the reads" in refused(study.index, tmp_path / "g", "--bam", bad)
    assert flag == "--coverage" or "is an input" in refused(study.index, bad)
    assert contents(tmp_path) == {"bad": b"?"}


def test_a_failed_run_leaves_the_earlier_files(study, tmp_path):
    command = ["align", "-i", study.index, *flags_for(tmp_path / "out"), "-o", tmp_path / "out/e", *study.reads[:3]]
    succeed(*command, study.reads[3])
    before = contents(tmp_path / "out")
    assert grayling(*command, written(tmp_path / "cut.gz", study.reads[3].read_bytes()[:-500]))[0] == 1
    assert contents(tmp_path / "out") == before


def test_long_chromosomes_get_a_csi_index_in_place_of_the_earlier_one(study, tmp_path, monkeypatch):
    command = ["align", "-i", study.index, *study.reads, "--genome-bam", tmp_path / "out/g.bam"]
    succeed(*command, "-o", tmp_path / "e")
    monkeypatch.setattr(genome, "_LONGEST_FOR_BAI", 1000)
    assert "--bam-index csi" in refusal(*command, "--bam-index", "bai", output=tmp_path / "refused")
    succeed(*command, "--read-group", "liver 1", "-o", tmp_path / "e")
    assert list(contents(tmp_path / "out")) == ["g.bam", "g.bam.csi"]
    with pysam.AlignmentFile(str(tmp_path / "out/g.bam")) as file:
        assert (file.mapped > 5000, file.header.to_dict()["RG"][0]["ID"]) == (True, "liver 1")


def test_copies_are_flagged_with_their_umi_and_left_out_of_junctions_and_coverage(lab):
    chromosome = Chromosome(lab)
    chromosome.index({"t": ("+", chromosome.splice(GENE))})
    umis = ["ACGTACGTAC", "TTGACCAGTA", "GGCATCATCN"]
    reads = [umi + chromosome.text(piece(GENE, 250, 100)) for umi in umis] * 7000
    files = []
    for threads in 1, 2:
        (folder := lab.folder / str(threads)).mkdir()
        lab.count(reads, "--umi", "N" * 10, "-t", threads, *flags_for(folder))
        files.append(contents(folder))
    assert files[0] == files[1]
    records = records_of(folder / "g.bam")
    assert [record.get_tag("RX") for record in records] == umis * 7000
    assert [record.query_name for record in records if not record.is_duplicate] == ["r0", "r1", "r2"]
    assert (folder / "SJ.out.tab").read_text() == "c\t1301\t1800\t1\t1\t1\t3\t0\t50\n"
    lab.count(
        reads[:3] + reads[:1] * 5 + [umis[0] + chromosome.text([(3600, 3700)])], "--umi=" + "N" * 10, *flags_for(folder)
    )
    assert pyBigWig.open(str(folder / "depth.both.bw")).values("c", 1299, 1300) == [750_000]


def test_spike_ins_are_aligned_on_sequences_of_their_own(lab):
    chromosome, spike = Chromosome(lab), lab.bases(800)
    transcripts = chromosome.index({"t": ("+", chromosome.splice(GENE))})
    exonless = {"ERCC-1": spike, "unplaced": chromosome.text([(9000, 9800)])}
    lab.index(transcripts | exonless, "--genome", lab.folder / "genome.fa", "--gtf", lab.folder / "genes.gtf")
    fragments = [spike[100:350], exonless["unplaced"][:250], transcripts["t"][:250]]
    found = chromosome.align(sequenced(fragments, 100), "--coverage", lab.folder / "depth")
    places = [{(each.reference_name, each.reference_start, each.get_tag("NH")) for each in own} for own in found]
    assert places == [{(name, at, 1), (name, at + 150, 1)} for name, at in [("ERCC-1", 100), ("c", 9000), ("c", 1000)]]
    track = pyBigWig.open(str(lab.folder / "depth.both.bw"))
    assert track.chroms("ERCC-1") == 800 and [each[:2] for each in track.intervals("ERCC-1")] == [
        (100, 200),
        (250, 350),
    ]


def test_the_track_of_both_strands_is_their_sum(outputs):
    forward, reverse, both = (
        pyBigWig.open(str(outputs / f"depth.{name}.bw")) for name in ("forward", "reverse", "both")
    )
    for name, length in both.chroms().items():
        one, other, total = (np.nan_to_num(track.values(name, 0, length)) for track in (forward, reverse, both))
        assert total.any() and np.allclose(one + other, total, rtol=1e-5)
