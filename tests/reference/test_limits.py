"""A file past a limit is refused from its count alone, so in seconds and little memory."""

import gzip
import os
import subprocess
import sys
import threading
from contextlib import suppress

import pytest
from whole_runs import COMMAND

from grayling.errors import GraylingError
from grayling.evaluation.paper import stopwatch
from grayling.io import bounded
from grayling.reference import fasta, sequences
from grayling.reference.annotation import read_annotation
from grayling.reference.read import read_reference

EXON = 'c\t.\texon\t1\t9\t.\t+\t.\tgene_id "g"; transcript_id "t{}";\n'


def lines(pattern, count):
    return "".join(map(pattern.format, range(count))).encode()


@pytest.fixture(params=["file", "pipe"])
def offer(request, tmp_path, monkeypatch):
    """Puts content at a new path. Blocks are small, so that the count runs ahead of the parser."""
    monkeypatch.setattr(bounded, "_BLOCK_SIZE", 100)
    monkeypatch.setattr(fasta, "_BLOCK_SIZE", 7)

    def write(path, content):
        with suppress(BrokenPipeError):
            path.write_bytes(gzip.compress(content))

    def at_path(content):
        path = tmp_path / f"input{len(list(tmp_path.iterdir()))}"
        if request.param == "file":
            write(path, content)
        else:
            os.mkfifo(path)
            threading.Thread(target=write, args=(path, content), daemon=True).start()
        return path

    return at_path


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_the_limit_on_lines_is_exact_and_comes_before_a_later_fault(offer, monkeypatch, end):
    monkeypatch.setattr(bounded, "MAX_LINES", 200)
    text = lines(EXON, 200).replace(b"\n", end)
    assert [each.name for each in read_annotation(offer(text)).isoforms] == [f"t{number}" for number in range(200)]
    with pytest.raises(GraylingError, match="past the limit of 200 lines"):
        read_annotation(offer(text.replace(b'c\t.\texon\t1\t9\t.\t+\t.\tgene_id "g"; transcript_id "t99"', b"?") + end))


@pytest.mark.parametrize(
    ("module", "limit", "enough", "message"),
    [
        (sequences, "MAX_TARGETS", 100, "99 sequences"),
        (sequences, "MAX_BASES", 1000, "999 bases"),
        (fasta, "MAX_BYTES", 1100, "1,099 bytes of headers"),
    ],
)
def test_the_limits_of_a_fasta_file_are_exact_and_come_before_a_later_fault(
    offer, monkeypatch, module, limit, enough, message
):
    text = lines(">t{:02} a>b\nACGTA\nacgtn\n", 100)
    monkeypatch.setattr(module, limit, enough)
    assert [each.sequence for each in read_reference([offer(text)]).transcripts] == [b"ACGTAacgtn"] * 100
    monkeypatch.setattr(module, limit, enough - 1)
    with pytest.raises(GraylingError, match=f"limit of {message}"):
        read_reference([offer(text.replace(b"t50", b"t49"))])


def test_a_line_may_have_a_million_characters(tmp_path):
    path, line = tmp_path / "genes", EXON.format(1).rstrip()
    path.write_text(f"#\n{line:1000000}\n")
    assert len(read_annotation(path).isoforms) == 1
    path.write_text(f"#\n{line:1000001}\n")
    with pytest.raises(GraylingError, match="line 2 is past the limit of 1,000,000 characters"):
        read_annotation(path)


@pytest.mark.parametrize(
    ("arguments", "start", "pattern", "count", "repeats", "message"),
    [
        (["t.fa", "--gtf"], "", EXON, 100_000, 161, "16,000,000 lines"),
        (["t.fa", "--tx2gene"], "", "t{}\tg\n", 100_000, 161, "16,000,000 lines"),
        pytest.param([], "", ">t{}\nACGT\n", 600_000, 27, "16,000,000 sequences", marks=pytest.mark.slow),
        pytest.param(
            ["t.fa", "--genome"], ">c\n", "A" * 99 + "\n", 100_000, 220, "2,147,483,647 bases", marks=pytest.mark.slow
        ),
    ],
    ids=["annotation", "tx2gene", "transcripts", "chromosome"],
)
def test_a_refusal_takes_under_2_gb(tmp_path, arguments, start, pattern, count, repeats, message):
    (tmp_path / "t.fa").write_text(">t1\nACGT\n")
    (tmp_path / "long.gz").write_bytes(
        gzip.compress(start.encode()) + gzip.compress(lines(pattern, count), 1) * repeats
    )
    command = [*COMMAND, "index", *arguments, "long.gz", "-o", "index"]
    result = subprocess.run(
        [sys.executable, "-I", stopwatch.__file__, *command], cwd=tmp_path, capture_output=True, text=True
    )
    assert f"limit of {message}" in result.stderr
    assert float(result.stdout.split()[2]) < 2000
