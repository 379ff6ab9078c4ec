"""The programs under study: how each is indexed, run, timed and read."""

import csv
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grayling import __version__
from grayling.errors import GraylingError
from grayling.formats.fasta import write_fasta
from grayling.options import DEFAULT_FRAGMENT_MEAN, DEFAULT_FRAGMENT_SD
from grayling.reference import Reference
from grayling.workflow.config import ReferenceFiles

GRAYLING = [sys.executable, "-m", "grayling"]
_SALMON = ["salmon", "--no-version-check"]

# Each tool's table within its output folder, and that table's columns of counts and TPM.
_TABLES = {
    "grayling": ("quant.sf", "NumReads", "TPM"),
    "kallisto": ("abundance.tsv", "est_counts", "tpm"),
    "salmon": ("quant.sf", "NumReads", "TPM"),
    "rsem": ("out.isoforms.results", "expected_count", "TPM"),
}
_VERSIONS = {
    "kallisto": ["kallisto", "version"],
    "salmon": [*_SALMON, "--version"],
    "rsem": ["rsem-calculate-expression", "--version"],
}


class Method(NamedTuple):
    name: str
    tool: str
    options: tuple[str, ...] = ()


FULL = Method("Grayling full", "grayling", ("--evidence=full", "--device=cpu"))
LEVELS = [
    FULL,
    Method("Grayling rsem", "grayling", ("--evidence=rsem", "--device=cpu")),
    Method("Grayling pseudo", "grayling", ("--evidence=pseudo", "--device=cpu")),
]
GPU = Method("Grayling full, GPU", "grayling", ("--evidence=full", "--device=gpu"))
PEERS = {
    "kallisto": Method("kallisto", "kallisto"),
    "salmon": Method("salmon", "salmon"),
    "rsem": Method("Bowtie 2 + RSEM", "rsem"),
}
METHODS = [*LEVELS, *PEERS.values(), GPU]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def timed(command: Sequence[object]) -> Cost:
    words = list(map(str, command))
    stopwatch = [sys.executable, "-I", "-S", str(Path(__file__).with_name("stopwatch.py"))]
    result = subprocess.run([*stopwatch, *words], capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise GraylingError(f"This command failed: {shlex.join(words)}\n{result.stderr[-3000:]}")
    return Cost(*map(float, result.stdout.split()))


def version(tool: str) -> str:
    if tool == "grayling":
        return __version__
    printed = subprocess.run(_VERSIONS[tool], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
    return "".join(re.findall(r"\d+(?:\.\d+)+", printed)[:1])


def read_estimates(tool: str, output: Path, names: list[str]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Counts and TPM in the order of `names`. A transcript that the tool left out has 0."""
    table, count, tpm = _TABLES[tool]
    with (output / table).open(newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        found = {next(iter(row.values())): (float(row[count]), float(row[tpm])) for row in rows}
    if strangers := found.keys() - set(names):
        raise GraylingError(f"{tool} reports {min(strangers)}, which is not a transcript of the reference.")
    counts, tpms = np.array([found.get(name, (0, 0)) for name in names], np.float64).T
    return counts, tpms


@dataclass(frozen=True)
class Bench:
    """The commands for one reference. Each tool keeps one index in `folder`."""

    folder: Path
    files: ReferenceFiles
    threads: int

    def write_peer_reference(self, reference: Reference) -> None:
        """Plain FASTA under Grayling's names, so that every tool has the same targets however they were given."""
        transcripts = [(each.name, each.sequence) for each in reference.transcripts]
        write_fasta(self.folder / "transcripts.fa", transcripts)
        if reference.chromosomes:
            write_fasta(self.folder / "genome.fa", reference.chromosomes.items())
            write_fasta(self.folder / "with_decoys.fa", [*transcripts, *reference.chromosomes.items()])
            (self.folder / "decoys.txt").write_text("".join(f"{name}\n" for name in reference.chromosomes))

    def index(self, tool: str) -> list[object]:
        index, transcripts, genome = self.folder / tool, self.folder / "transcripts.fa", self.folder / "genome.fa"
        match tool:
            case "kallisto":
                decoy = ["--d-list", genome] if self.files.genome else []
                scratch = ["--tmp", self.folder / "kallisto-scratch"]
                return ["kallisto", "index", "-t", self.threads, "-i", index, *scratch, *decoy, transcripts]
            case "salmon":
                with_decoys = [self.folder / "with_decoys.fa", "-d", self.folder / "decoys.txt"]
                targets = with_decoys if self.files.genome else [transcripts]
                return [*_SALMON, "index", "-p", self.threads, "--keepDuplicates", "-i", index, "-t", *targets]
            case "rsem":
                return ["rsem-prepare-reference", "-p", self.threads, "--bowtie2", transcripts, index]
        given = self.files.model_dump(exclude={"transcripts"}, exclude_none=True)
        options = [f"--{key.replace('_', '-')}={path}" for key, path in given.items()]
        return [*GRAYLING, "index", *options, "-o", index, "-t", self.threads, "--", *self.files.transcripts]

    def quant(self, method: Method, reads: list[Path], output: Path, strandedness: str = "unstranded") -> list[object]:
        """Grayling and salmon find the strandedness themselves. All assume the same fragments behind single reads."""
        index, paired = self.folder / method.tool, len(reads) == 2
        mates = [word for pair in zip(["-1", "-2"], reads, strict=False) for word in pair]
        mean, sd = round(DEFAULT_FRAGMENT_MEAN), round(DEFAULT_FRAGMENT_SD)
        match method.tool:
            case "kallisto":
                strand = {"forward": ["--fr-stranded"], "reverse": ["--rf-stranded"]}.get(strandedness, [])
                layout = [] if paired else ["--single", "-l", mean, "-s", sd]
                return ["kallisto", "quant", "-t", self.threads, "-i", index, "-o", output, *strand, *layout, *reads]
            case "salmon":
                given = mates if paired else ["-r", *reads, "--fldMean", mean, "--fldSD", sd]
                return [*_SALMON, "quant", "-p", self.threads, "-i", index, "-l", "A", "-o", output, *given]
            case "rsem":
                layout = ["--paired-end"] if paired else ["--fragment-length-mean", mean, "--fragment-length-sd", sd]
                strand = ["--strandedness", strandedness.replace("unstranded", "none")]
                options = ["-p", self.threads, "--bowtie2", "--estimate-rspd", "--no-bam-output", *layout, *strand]
                return ["rsem-calculate-expression", *options, *reads, index, output / "out"]
        return [*GRAYLING, "quant", "-i", index, *mates, "-o", output, "-t", self.threads, *method.options]
