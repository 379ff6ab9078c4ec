"""The programs under study: how each is indexed, run and timed. benchmarks/ runs them this way too."""

import json
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from grayling import __version__
from grayling.errors import GraylingError
from grayling.evaluation.paper import star
from grayling.evaluation.paper.tables import Row
from grayling.options import DEFAULT_FRAGMENT_MEAN, DEFAULT_FRAGMENT_SD
from grayling.reference.fasta import write_fasta
from grayling.reference.read import read_reference
from grayling.reference.records import Reference
from grayling.store.abundance import read_abundance
from grayling.workflow.config import ReferenceFiles

GRAYLING = [sys.executable, "-m", "grayling"]

_TABLES = {"kallisto": "abundance.tsv", "rsem": "out.isoforms.results"}  # the others write quant.sf
_VERSIONS = {
    "kallisto": ["kallisto", "version"],
    "salmon": ["salmon", "--no-version-check", "--version"],
    "salmon2": ["salmon2", "--version"],
    "rsem": ["rsem-calculate-expression", "--version"],
    "star": ["STAR", "--version"],
}


class Method(NamedTuple):
    name: str
    tool: str
    options: tuple[str, ...] = ()
    fragments: tuple[float, float] = DEFAULT_FRAGMENT_MEAN, DEFAULT_FRAGMENT_SD  # what a peer assumes of single reads


FULL = Method("Grayling full", "grayling", ("--evidence=full", "--device=cpu"))
LEVELS = [
    FULL,
    Method("Grayling rsem", "grayling", ("--evidence=rsem", "--device=cpu")),
    Method("Grayling pseudo", "grayling", ("--evidence=pseudo", "--device=cpu")),
]
WITH_BAM = FULL._replace(name="Grayling full + BAM")
GPU = Method("Grayling full, GPU", "grayling", ("--evidence=full", "--device=gpu"))
PEERS = {
    "kallisto": Method("kallisto", "kallisto"),
    "salmon": Method("salmon", "salmon"),
    "rsem": Method("Bowtie 2 + RSEM", "rsem"),
    "salmon2": Method("salmon 2", "salmon2"),
    "salmon2-sketch": Method("salmon 2, sketch", "salmon2", ("--sketch",)),
    "star": Method("STAR + salmon", "star"),
}


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    @classmethod
    def of_all(cls, steps: Iterable["Cost"]) -> "Cost":
        seconds, cpu_seconds, megabytes = zip(*steps, strict=True)
        return cls(sum(seconds), sum(cpu_seconds), max(megabytes))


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


@dataclass(frozen=True)
class Bench:
    """Runs tools on one reference. `folder` keeps an index for each tool, and each method's latest output."""

    folder: Path
    files: ReferenceFiles
    threads: int

    def reference(self) -> Reference:
        return read_reference(**self.files.model_dump())

    def index(self, tool: str) -> Cost:
        self.folder.mkdir(parents=True, exist_ok=True)
        if tool != "grayling":
            self._write_targets(reference := self.reference())
        if tool == "star":
            return timed(star.index_command(reference, self.folder / tool, self.threads))
        return timed(self._index_command(tool))

    def table(self, method: Method) -> Path:
        """The method's latest counts, which lie beside the rest of its output."""
        return self.folder / "output" / re.sub(r"\W+", "-", method.name) / _TABLES.get(method.tool, "quant.sf")

    def bam(self, method: Method) -> Path:
        """The latest genome BAM of STAR, or of WITH_BAM."""
        return self.table(method).with_name(star.GENOME_BAM)

    def quant(self, method: Method, reads: list[Path], *options: str, strandedness: str = "unstranded") -> Cost:
        self.table(method).parent.mkdir(parents=True, exist_ok=True)
        given = [*method.options, *options, *[f"--genome-bam={self.bam(method)}"] * (method == WITH_BAM)]
        commands = [self._quant_command(method, reads, given, strandedness)]
        if method.tool == "star":
            commands.insert(0, star.align_command(self.folder / "star", reads, self.bam(method).parent, self.threads))
        return Cost.of_all(map(timed, commands))

    def quant_each(self, methods: list[Method], reads: list[Path]) -> Iterator[tuple[Method, Cost, int]]:
        """Each method, its cost and the fragments read. The first must be Grayling's, which finds the strandedness."""
        for path in reads:  # or the first method alone would wait for the disk
            with path.open("rb") as file:
                while file.read(1 << 24):
                    pass
        cost = self.quant(methods[0], reads)
        library = read_abundance(self.table(methods[0]).with_name("abundance.parquet")).library
        fragments = sum(library.outcomes.values())
        yield methods[0], cost, fragments
        for method in methods[1:]:
            yield method, self.quant(method, reads, strandedness=library.strandedness), fragments

    def phases(self, reads: list[Path]) -> Iterator[Row]:
        """The clocks of each phase of `grayling quant`, with the peak memory of the whole."""
        times = self.folder / "times.json"
        clocked = FULL._replace(options=(*FULL.options, f"--write-times={times}"))
        _, cost, fragments = next(self.quant_each([clocked], reads))
        phases = json.loads(times.read_text())
        rest = {"seconds": cost.seconds, "cpu_seconds": cost.cpu_seconds}
        rest = {key: total - sum(each[key] for each in phases.values()) for key, total in rest.items()}
        for phase, clocks in {"start and exit": rest | {"serial_seconds": rest["cpu_seconds"]}, **phases}.items():
            yield dict(fragments=fragments, threads=self.threads, phase=phase, **clocks, megabytes=cost.megabytes)

    def _write_targets(self, reference: Reference) -> None:
        """Plain FASTA under Grayling's names, so that every tool has the same targets however they were given."""
        transcripts = [(each.name, each.sequence) for each in reference.transcripts]
        write_fasta(self.folder / "transcripts.fa", transcripts)
        if reference.chromosomes:
            write_fasta(self.folder / "genome.fa", reference.chromosomes.items())
            write_fasta(self.folder / "with_decoys.fa", [*transcripts, *reference.chromosomes.items()])
            (self.folder / "decoys.txt").write_text("".join(f"{name}\n" for name in reference.chromosomes))

    def _index_command(self, tool: str) -> list[object]:
        index, transcripts, genome = self.folder / tool, self.folder / "transcripts.fa", self.folder / "genome.fa"
        match tool:
            case "kallisto":
                decoy = ["--d-list", genome] if self.files.genome else []
                scratch = ["--tmp", self.folder / "kallisto-scratch"]
                return ["kallisto", "index", "-t", self.threads, "-i", index, *scratch, *decoy, transcripts]
            case "salmon" | "salmon2":
                with_decoys = [self.folder / "with_decoys.fa", "-d", self.folder / "decoys.txt"]
                targets = with_decoys if self.files.genome else [transcripts]
                options = ["--no-version-check", "index", "-p", self.threads, "--keepDuplicates"]
                return [tool, *options, "-i", index, "-t", *targets]
            case "rsem":
                return ["rsem-prepare-reference", "-p", self.threads, "--bowtie2", transcripts, index]
        given = self.files.model_dump(exclude={"transcripts"})
        options = [f"--{key.replace('_', '-')}={path}" for key, paths in given.items() for path in paths]
        return [*GRAYLING, "index", *options, "-o", index, "-t", self.threads, "--", *self.files.transcripts]

    def _quant_command(self, method: Method, reads: list[Path], given: list[str], strandedness: str) -> list[object]:
        """Grayling and salmon find the strandedness themselves."""
        index, output, paired = self.folder / method.tool, self.table(method).parent, len(reads) == 2
        mates = [word for pair in zip(["-1", "-2"], reads, strict=False) for word in pair]
        mean, sd = map(round, method.fragments)
        salmon = ["--no-version-check", "quant", "-p", self.threads, "-l", "A"]
        lengths = [] if paired else ["--fldMean", mean, "--fldSD", sd]
        match method.tool:
            case "kallisto":
                strand = {"forward": ["--fr-stranded"], "reverse": ["--rf-stranded"]}.get(strandedness, [])
                options = [*given, *strand, *([] if paired else ["--single", "-l", mean, "-s", sd])]
                return ["kallisto", "quant", "-t", self.threads, "-i", index, "-o", output, *options, *reads]
            case "salmon" | "salmon2":
                inputs = mates if paired else ["-r", *reads, *lengths]
                return [method.tool, *salmon, "-i", index, "-o", output, *inputs, *given]
            case "star":
                inputs = ["-t", self.folder / "transcripts.fa", "-a", output / star.TRANSCRIPT_BAM]
                return ["salmon", *salmon, *inputs, *lengths, "-o", output, *given]
            case "rsem":
                layout = ["--paired-end"] if paired else ["--fragment-length-mean", mean, "--fragment-length-sd", sd]
                strand = ["--strandedness", strandedness.replace("unstranded", "none")]
                options = ["-p", self.threads, "--bowtie2", "--estimate-rspd", "--no-bam-output", *layout, *strand]
                return ["rsem-calculate-expression", *given, *options, *reads, index, output / "out"]
        return [*GRAYLING, "quant", "-i", index, *mates, "-o", output, "-t", self.threads, *given]
