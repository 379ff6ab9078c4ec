"""Files that end where a whole one could."""

import lzma

import pytest
from read_files import bgzf, fasta, fastq, piped, written
from whole_runs import refusal


def from_bcl2fastq(reads, mate):
    """BGZF without an end block, and with that program's headers."""
    named = [read._replace(name=f"NS500:42:H5VMJBGXB:1:11101:{row}:1043") for row, read in enumerate(reads)]
    return bgzf(fastq(named, f" {mate}:N:0:ATCACG+TTAGGC"))[:-28]


@pytest.mark.parametrize("given", [written, piped])
def test_pairs_from_bcl2fastq_are_whole_without_an_end_block(study, clean, tmp_path, given):
    first = given(tmp_path / "1.fq.gz", from_bcl2fastq(study.first, 1))
    second = given(tmp_path / "2.fq.gz", from_bcl2fastq(study.second, 2))
    result = study.run(tmp_path / "out", "-1", first, "-2", second)
    assert result.table == clean.table
    assert "warning" not in result.messages


@pytest.mark.parametrize("given", [written, piped])
def test_nothing_vouches_for_single_reads_from_bcl2fastq(study, tmp_path, given):
    result = study.run(tmp_path / "out", "-1", given(tmp_path / "1.fq.gz", from_bcl2fastq(study.first, 1)))
    assert result.abundance.library.fragments == 3000
    assert "warning: 1.fq.gz lacks the end-of-file block" in result.messages


@pytest.mark.parametrize("given", [written, piped])
def test_other_reads_without_an_end_block(study, tmp_path, given):
    path = given(tmp_path / "1.fq.gz", bgzf(fastq(study.first))[:-28])
    assert f"{path} is cut short" in refusal("quant", "-i", study.index, "-1", path, output=tmp_path / "out")


def test_a_reference_whose_second_xz_stream_is_damaged(study, tmp_path):
    records = [(name, bases, "") for name, bases in study.transcripts.items()]
    first, second = lzma.compress(fasta(records[:5])), bytearray(lzma.compress(fasta(records[5:])))
    second[len(second) // 2] ^= 0x55
    path = written(tmp_path / "transcripts.fa.xz", first + second)
    assert f"{path} is corrupt" in refusal("index", path, output=tmp_path / "index")
