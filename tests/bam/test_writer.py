import gzip
import random
from itertools import groupby

import pysam
import pytest
from made_splicing import records_of
from read_files import Read, fasta, written
from whole_runs import flipped, grayling

from grayling.align import align_reads
from grayling.align.aligner import CpuAligner
from grayling.bam.writer import writing_bam
from grayling.options import AlignOptions
from grayling.reads import Lane
from grayling.store.index import open_index

TRANSCRIPT = "".join(random.Random(5).choices("ACGT", k=600))


def align(study, folder, mates, *options):
    result = study.quantify(folder, mates, "--write-bam", folder / "out.bam", *options)
    return result, records_of(folder / "out.bam")


def read_of(bases, name="read"):
    return Read(name, bases, "I" * len(bases))


def other_than(*bases):
    return next(base for base in "ACGT" if base not in bases)


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    ("bases", "cigar", "distance"),
    [
        (TRANSCRIPT[100:200], "100M", 0),
        (TRANSCRIPT[100:150] + other_than(TRANSCRIPT[150]) + TRANSCRIPT[151:200], "100M", 1),
        (TRANSCRIPT[100:150] + "N" + TRANSCRIPT[151:200], "100M", 1),
        (TRANSCRIPT[100:150] + other_than(*TRANSCRIPT[149:151]) * 2 + TRANSCRIPT[150:200], "50M2I50M", 2),
        ("".join(map(other_than, TRANSCRIPT[88:100])) + TRANSCRIPT[100:200], "12S100M", 0),
    ],
    ids=["exact", "mismatch", "unknown", "insertion", "clip"],
)
def test_a_known_alignment(study, tmp_path, bases, cigar, distance, reverse):
    read = flipped(read_of(bases)) if reverse else read_of(bases)
    _, (record,) = align(study.reindexed(tmp_path, {"t": TRANSCRIPT}), tmp_path, [[read]])
    assert (record.flag, record.reference_name, record.reference_start) == (16 * reverse, "t", 100)
    assert (record.cigarstring, record.get_tag("NM"), record.query_sequence) == (cigar, distance, bases)


def test_records_agree_with_the_reads_with_their_mates_and_with_samtools(study, tmp_path):
    transcripts = {name: f"{bases[:200]}NNR{bases[203:]}" for name, bases in study.transcripts.items()}
    second = [read_of("", read.name) if row % 50 == 0 else read for row, read in enumerate(study.second)]
    result, records = align(study.reindexed(tmp_path, transcripts), tmp_path, [study.first, second])
    aligned = [record for record in records if not record.is_unmapped]
    assert {code for record in aligned for code, _ in record.cigartuples} == {0, 1, 2, 4}  # M, I, D, S

    recomputed = pysam.calmd("-Q", "-b", str(tmp_path / "out.bam"), str(tmp_path / "transcripts.fa"))
    expected = [record for record in records_of(written(tmp_path / "md.bam", recomputed)) if not record.is_unmapped]
    assert any("NNR" in record.get_tag("MD").replace("0", "") for record in expected)
    for tag in ("NM", "MD"):
        assert [record.get_tag(tag) for record in aligned] == [record.get_tag(tag) for record in expected]

    groups = [list(group) for _, group in groupby(records, lambda record: record.query_name)]
    placed = sum(any(not record.is_unmapped for record in group) for group in groups)
    assert placed == result.outcomes["assigned"]
    for group, *reads in zip(groups, study.first, second, strict=True):
        assert [(record.is_secondary, record.is_read2) for record in group[:2]] == [(False, False), (False, True)]
        assert all(record.is_secondary for record in group[2:])
        pairs = {}
        for record in group:
            stored = Read(record.query_name, record.query_sequence or "", record.query_qualities_str or "")
            assert (flipped(stored) if record.is_reverse else stored) == reads[record.is_read2]
            if not record.is_unmapped:
                pairs.setdefault(record.get_tag("HI"), []).append(record)
        scores = [sum(record.get_tag("AS") for record in pair) for pair in pairs.values()]
        assert scores == sorted(scores, reverse=True)
        for pair in pairs.values():
            assert {(record.get_tag("NH"), record.mate_is_unmapped) for record in pair} == {
                (len(pairs), len(pair) == 1)
            }
            if len(pair) == 2:
                one, other = pair
                assert (one.next_reference_start, other.next_reference_start) == (other.pos, one.pos)
                assert one.is_reverse == other.mate_is_reverse != other.is_reverse == one.mate_is_reverse
                span = max(one.reference_end, other.reference_end) - min(one.pos, other.pos)
                assert sorted([one.template_length, other.template_length]) == [-span, span]


def test_the_rsem_level_has_whole_pairs_only(study, tmp_path):
    _, records = align(study, tmp_path, [study.first, study.second], "--evidence", "rsem")
    for one, other in zip(records[::2], records[1::2], strict=True):
        assert (one.query_name, one.reference_id, one.is_read1) == (
            other.query_name,
            other.reference_id,
            other.is_read2,
        )
        assert one.cigarstring == other.cigarstring == (None if one.is_unmapped else "75M")


def test_unspliced_rna_stays_out_and_writing_changes_no_count(study, tmp_path):
    result, records = align(study, tmp_path, [study.first, study.second])
    assert result.abundance.shares["unspliced"] > 0.05
    assert {record.reference_name for record in records} <= {None, *study.transcripts}
    assert sum(record.is_unmapped for record in records) > 200
    assert result.table == study.run(tmp_path / "without", *study.reads).table


def test_threads_and_batches_change_no_record(study, tmp_path):
    index = open_index(study.index)
    files = []
    for threads, batch_size in (1, 5000), (1, 37), (3, 37):
        with writing_bam(tmp_path / "out.bam", index) as sink:
            align_reads(
                index, [Lane(*study.reads[1::2])], AlignOptions(), threads, CpuAligner(threads, batch_size, [sink])
            )
        files.append((tmp_path / "out.bam").read_bytes())
    assert files[1] == files[2]
    assert gzip.decompress(files[0]) == gzip.decompress(files[1])  # a batch ends a compressed block


def test_names_that_sam_forbids_are_mended(study, tmp_path):
    reads = [read_of(TRANSCRIPT[:50], name) for name in ("", "a@é", "x" * 300)]
    _, records = align(study, tmp_path, [reads])
    assert [record.query_name for record in records] == ["*", "a___", "x" * 254]


def test_an_input_is_never_replaced(study, tmp_path):
    path = written(tmp_path / "reads.fa", fasta(study.first))
    status, message = grayling("quant", "-i", study.index, "-1", path, "--write-bam", path, "-o", tmp_path / "out")
    assert (status, path.read_bytes()) == (1, fasta(study.first))
    assert "would replace" in message
