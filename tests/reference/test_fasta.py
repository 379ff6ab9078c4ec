import bz2
import gzip
import lzma
import os
import threading
from unittest.mock import patch

import pysam
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from grayling.errors import GraylingError
from grayling.reference import fasta
from grayling.reference.fasta import read_fasta

CLEAN = b">t1 first > one\nACGTACGT\nacgtRYKN\n>t2\nGGCC\n"
RECORDS = [("t1", "first > one", b"ACGTACGTacgtRYKN"), ("t2", "", b"GGCC")]


def read(tmp_path, content, **options):
    (tmp_path / "in.fa").write_bytes(content)
    return list(read_fasta(tmp_path / "in.fa", **options))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(b"\n", b"\r\n"),
        CLEAN.replace(b"\n", b"\r"),
        CLEAN.replace(b"\n", b" \n\n"),
        CLEAN.replace(b"\n>t2", b">t2"),
        CLEAN.replace(b"ACGT", b"ACGU"),
        CLEAN.rstrip(),
        b"\xef\xbb\xbf\n" + CLEAN,
        gzip.compress(CLEAN[:20]) + gzip.compress(CLEAN[20:]),
        bz2.compress(CLEAN),
        lzma.compress(CLEAN),
    ],
)
def test_every_usual_form_reads_as_the_clean_file(tmp_path, content):
    assert read(tmp_path, content) == RECORDS


def test_bgzf_and_zstandard(tmp_path):
    for path, opener in ((tmp_path / "a.bgz", pysam.BGZFile), (tmp_path / "a.zst", xopen)):
        with opener(str(path), "wb") as file:
            file.write(CLEAN)
        assert path.read_bytes() != CLEAN
        assert list(read_fasta(path)) == RECORDS


@pytest.mark.parametrize("content", [CLEAN, gzip.compress(CLEAN)])
def test_a_pipe(tmp_path, content):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=(content,), daemon=True).start()
    assert list(read_fasta(tmp_path / "pipe")) == RECORDS


@given(
    sequences=st.lists(st.text("ACGTn", max_size=30).map(str.encode), min_size=1, max_size=5),
    width=st.integers(1, 12),
    block_size=st.integers(1, 40),
)
def test_block_boundaries_do_not_matter(tmp_path_factory, sequences, width, block_size):
    path = tmp_path_factory.getbasetemp() / "blocks.fa"
    fasta.write_fasta(path, ((f"t{number} a>b", each) for number, each in enumerate(sequences)), width)
    with patch.object(fasta, "_BLOCK_SIZE", block_size):
        assert list(read_fasta(path)) == [(f"t{number}", "a>b", each) for number, each in enumerate(sequences)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no sequences"),
        (b"@read\nACGT\n+\nIIII\n", "is not FASTA"),
        (CLEAN + b">p\nMKV\nLLE\n", r"record 3 \(p\) has 'L' at base 4"),
        (CLEAN + b">\nACGT\n", "record 3 has no name"),
        (gzip.compress(CLEAN)[:-9], "is cut short"),
        (lzma.compress(CLEAN)[:-20] + bytes(20), "is corrupt or cut short"),
        pytest.param(b">" + b"x" * 3_000_000, "header past the limit", id="long header"),
        pytest.param(b">t " + b"x" * 999_999 + b"\nACGT\n", "header past the limit", id="header within one block"),
        pytest.param(b">t\nA" + b"\n" * 3_000_000, "blank lines past the limit", id="blank lines"),
    ],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(GraylingError, match=f"in.fa.*{message}"):
        read(tmp_path, content)


def test_reading_stops_at_the_length_limit_before_a_later_fault(tmp_path):
    with pytest.raises(GraylingError, match="t is longer than the limit of 100 bases"):
        read(tmp_path, b">t\n" + b"A" * 3_000_000 + b"!", max_length=100)
