"""The whole command on a small simulated study, for tests of what a user sees."""

import io
import sys
from contextlib import redirect_stderr
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pysam
import pytest
from read_files import Read, fasta, fastq, written

from grayling.cli import main
from grayling.data.abundance import Abundance
from grayling.simulate import Protocol, write_simulation
from grayling.store.abundance import read_abundance

COMMAND = [sys.executable, "-m", "grayling"]


def grayling(*arguments):
    """Run in this process. Returns the exit status and standard error; a traceback fails the test."""
    with patch.object(sys, "argv", ["grayling", *map(str, arguments)]), redirect_stderr(io.StringIO()) as messages:
        try:
            main()
        except SystemExit as stop:
            return stop.code, messages.getvalue()
    return 0, messages.getvalue()


def succeed(*arguments):
    status, messages = grayling(*arguments)
    assert status == 0, messages
    return messages


def refusal(*arguments, output):
    """The one error of a command that must fail and leave nothing."""
    status, messages = grayling(*arguments, "-o", output)
    assert status == 1, messages
    assert messages.count("error: ") == 1
    assert not output.exists()
    return messages


def flipped(read):
    return Read(read.name, read.sequence[::-1].translate(str.maketrans("ACGT", "TGCA")), read.quality[::-1])


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


@dataclass
class Result:
    abundance: Abundance
    table: bytes  # quant.sf
    messages: str

    @property
    def outcomes(self):
        return self.abundance.library.outcomes


@dataclass
class Study:
    """Reverse-stranded pairs with variants, bias, unspliced RNA and noise, and an index with the genome."""

    folder: Path
    index: Path
    transcripts: dict[str, str]
    first: list[Read]
    second: list[Read]

    @property
    def reads(self):
        return ["-1", self.folder / "sample1_1.fq.gz", "-2", self.folder / "sample1_2.fq.gz"]

    def reindexed(self, folder, transcripts):
        """The same reads, with an index of these transcripts alone."""
        path = written(folder / "transcripts.fa", fasta((name, bases, "") for name, bases in transcripts.items()))
        succeed("index", path, "-o", folder / "index")
        return replace(self, index=folder / "index", transcripts=transcripts)

    def run(self, output, *arguments):
        messages = succeed("quant", "-i", self.index, "-o", output, "--device", "cpu", *arguments)
        return Result(read_abundance(output / "abundance.parquet"), (output / "quant.sf").read_bytes(), messages)

    def quantify(self, folder, mates, *arguments):
        """Run on one list of reads for each mate."""
        for number, reads in enumerate(mates, 1):
            arguments += (f"-{number}", written(folder / f"{number}.fq", fastq(reads)))
        return self.run(folder / "result", *arguments)


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    return _small_study(tmp_path_factory.getbasetemp())


@cache  # each folder of tests that imports the fixture gets one of its own
def _small_study(base):
    folder = base / "small-study"
    reference, _ = write_simulation(folder, Protocol(fragments=3000, variants=0.004), genes=16, seed=8)
    files = ("--genome", folder / "genome.fa", "--gtf", folder / "genes.gtf")
    succeed("index", folder / "transcripts.fa", *files, "-o", folder / "index")
    first, second = (
        [Read(record.name, record.sequence, record.quality) for record in pysam.FastxFile(str(path))]
        for path in (folder / "sample1_1.fq.gz", folder / "sample1_2.fq.gz")
    )
    transcripts = {each.name: each.sequence.decode().upper() for each in reference.transcripts}
    return Study(folder, folder / "index", transcripts, first, second)
