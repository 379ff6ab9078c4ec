"""Bad input gives one error, a non-zero exit and no output."""

import gzip
import random
import subprocess
from contextlib import suppress

import numpy as np
import pytest
from read_files import fastq, written
from whole_runs import COMMAND, grayling, refusal

from grayling.errors import GraylingError
from grayling.store.abundance import read_abundance


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda reads: fastq(reads[:-1]), "ends after 2,999 reads"),
        (lambda reads: fastq(reads[:2000] + reads[2001:]), "out of step at record 2,001"),
        (lambda reads: fastq(reads)[:-20], "is cut short"),
        (lambda reads: fastq(reads)[:-1] + b"I\n", "quality line that is not as long"),
        (lambda reads: gzip.compress(fastq(reads))[:-100], "is cut short"),
        (lambda reads: gzip.compress(fastq(reads))[:-8] + bytes(8), "is corrupt"),
        (lambda reads: b"transcript\tgene\n", "not a FASTQ or FASTA file"),
    ],
)
def test_a_bad_read_file(study, tmp_path, spoil, cause):
    second = written(tmp_path / "second", spoil(study.second))
    arguments = ["-i", study.index, *study.reads[:3], second, "--write-bam", tmp_path / "out.bam"]
    for command in ("quant", "align"):
        message = refusal(command, *arguments, output=tmp_path / "out")
        assert str(second) in message
        assert cause in message
    assert list(tmp_path.iterdir()) == [second]


def damaged_copies(whole, count):
    """Cut short, with a hole as a crash leaves one, and with one bit changed."""
    generator = random.Random(0)
    yield from (whole[:size] for size in (0, 3, 30, len(whole) // 2, len(whole) - 1))
    yield whole[: len(whole) // 3] + bytes(len(whole) // 3) + whole[len(whole) // 3 * 2 :]
    for place in generator.sample(range(len(whole)), count):
        yield whole[:place] + bytes([whole[place] ^ 1 << generator.randrange(8)]) + whole[place + 1 :]


def test_a_damaged_index_is_refused_unless_only_padding_changed(study, clean, tmp_path):
    whole = (study.index / "index.bin").read_bytes()
    (tmp_path / "index").mkdir()
    arguments = ["quant", "-i", tmp_path / "index", *study.reads]
    assert "not a Grayling index" in refusal(*arguments, output=tmp_path / "out")
    for number, damaged in enumerate(damaged_copies(whole, 30)):
        path = written(tmp_path / "index" / "index.bin", damaged)
        status, message = grayling(*arguments, "-o", tmp_path / str(number))
        if status:
            assert f"{path} is damaged" in message
        else:
            assert (tmp_path / str(number) / "quant.sf").read_bytes() == clean.table


def test_damaged_evidence_is_refused_unless_the_result_is_the_same(study, clean, tmp_path):
    whole = (study.folder / "clean" / "evidence.parquet").read_bytes()
    for number, damaged in enumerate(damaged_copies(whole, 150)):
        path = written(tmp_path / "evidence.parquet", damaged)
        status, message = grayling("estimate", path, "-o", tmp_path / str(number))
        if status:
            assert message.startswith(f"error: {path} ")
            assert not (tmp_path / str(number)).exists()
        else:
            assert (tmp_path / str(number) / "quant.sf").read_bytes() == clean.table


def test_a_damaged_abundance_is_refused_unless_it_reads_the_same(study, clean, tmp_path):
    for damaged in damaged_copies((study.folder / "clean" / "abundance.parquet").read_bytes(), 400):
        with suppress(GraylingError):
            abundance = read_abundance(written(tmp_path / "abundance.parquet", damaged))
            assert abundance.targets.names == clean.abundance.targets.names
            assert np.array_equal(abundance.tpm, clean.abundance.tpm)


def test_one_kind_of_parquet_given_for_another(study, clean, tmp_path):
    message = refusal("estimate", study.folder / "clean" / "abundance.parquet", output=tmp_path / "out")
    assert "holds abundance, but evidence is needed" in message


@pytest.mark.parametrize(
    ("command", "start", "endless", "cause"),
    [
        ("quant", "@read\n", "ACGT", "limit of 1,000 bases"),
        ("quant", ">read\n", "ACGT\n", "limit of 1,000 bases"),
        ("quant", "@", "name", "limit of 16,384 bytes"),
        ("quant", "@read\nACGT\n+\n", "IIII", "limit of 16,384 bytes"),
        ("quant", "", "\n", "limit of 16,384 bytes"),
        ("index", ">transcript\n", "ACGT", "limit of 1,000,000 bases"),
        ("index", ">", "name", "limit of 1,000,000 characters"),
    ],
)
def test_endless_input_is_refused_under_caps_on_memory_and_processor_time(
    study, tmp_path, command, start, endless, cause
):
    capped = ["sh", "-c", 'ulimit -d 1000000 && ulimit -t 20 && exec "$@"', "sh", *COMMAND, command, "-t", "2"]
    inputs = ["-i", study.index, "-1", "/dev/stdin"] if command == "quant" else ["/dev/stdin"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*capped, *inputs, "-o", tmp_path / "out"], **pipes) as process:
        with suppress(BrokenPipeError):
            process.stdin.write(start.encode())
            while True:
                process.stdin.write(endless.encode() * 100_000)
        assert cause in process.stderr.read().decode()
    assert process.returncode == 1
    assert not (tmp_path / "out").exists()
