"""Time every command, the Python API and the workflow, each beside its peers, as medians of runs that take turns.

SETS holds the sets `mouse`, `clean`, `total`, `study` and `large` of make_set.py, as far as the parts need them.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from scaling import concatenate
from script import new_parser, positive, run, show
from sets.folder import bench_of, reads_of, write_tsv
from side_by_side import index_once
from xopen import xopen

from grayling.evaluation.paper.tools import FULL, GRAYLING, PEERS, Bench, Cost, Method, timed
from grayling.evaluation.paper.trials import spike_ins
from grayling.workflow.config import ReferenceFiles

Race = tuple[str, dict[str, Callable[[], Cost]]]
SALMON, SKETCH, KALLISTO = PEERS["salmon2"], PEERS["salmon2-sketch"], PEERS["kallisto"]
_MAKE_SET = [sys.executable, Path(__file__).with_name("make_set.py")]
_QUANTIFY = (
    "import grayling, sys; _, index, first, second, output, threads = sys.argv; "
    "grayling.quantify(index, fastq_1=first, fastq_2=second, output=output, threads=int(threads))"
)
_TXIMPORT = "invisible(tximport::tximport(file.path(commandArgs(TRUE), 'quant.sf'), 'salmon', TRUE, txOut=TRUE))"


@dataclass(frozen=True)
class Races:
    sets: Path
    data: Path
    work: Path
    threads: int

    def small(self) -> Iterator[Race]:
        folder = self.data / "airway-chr1"
        transcripts = str(folder / "gencode.v28.transcripts.1.1.10M.fa.gz")
        bench = self._indexed(self._own_bench("airway", transcripts=transcripts), SALMON, KALLISTO)
        samples = [sorted(folder.glob(path.name.replace("_R1", "_R?"))) for path in sorted(folder.glob("*_R1*"))]
        yield (
            "48,000 real pairs",
            self._quants(bench, samples[0], SALMON, SKETCH, KALLISTO) | self._api(bench, samples[0]),
        )
        yield "the workflow on 4 such samples", {"Grayling": self._workflow(bench, samples)}

    def real(self) -> Iterator[Race]:
        bench, reads = self._set("mouse", SALMON, KALLISTO), self._real_reads()
        yield "3 M real pairs", self._quants(bench, reads, SALMON, SKETCH, KALLISTO) | self._api(bench, reads)
        yield "the workflow on 2 such samples", {"Grayling": self._workflow(bench, [reads, self._real_reads("again")])}

    def distinct(self) -> Iterator[Race]:
        """All real libraries of a kind as one, with no read repeated."""
        reads = self._real_reads(times=1)
        yield "100,000 distinct mouse pairs", self._quants(self._set("mouse", SALMON), reads, SALMON, SKETCH)
        folder = self.data / "sirv"
        gtf = spike_ins.write_annotation(folder, "right", self.work / "sirv.gtf")
        bench = self._indexed(self._own_bench("sirv", genome=str(folder / "genome.fa"), gtf=str(gtf)), SALMON)
        libraries = [spike_ins.write_reads(folder / f"{name}.bam", self.work) for name in spike_ins.LIBRARIES]
        for path, parts in zip(reads, zip(*libraries, strict=True), strict=True):
            with xopen(path, "wb") as file:
                file.writelines(part.read_bytes() for part in parts)
        yield "the spike-ins' distinct pairs", self._quants(bench, reads, SALMON, SKETCH)

    def options(self) -> Iterator[Race]:
        bench, reads = self._set("mouse", SALMON), self._real_reads()
        for own, other in ("--bootstraps", "--numBootstraps"), ("--gibbs", "--numGibbsSamples"):
            runs = partial(bench.quant, FULL, reads, own, "100"), partial(bench.quant, SALMON, reads, other, "100")
            yield f"3 M real pairs, {own} 100", dict(zip(("Grayling", SALMON.name), runs, strict=True))
        yield "3 M real pairs, --umi", {"Grayling": partial(bench.quant, FULL, reads, "--umi", "N" * 8)}

    def mouse(self) -> Iterator[Race]:
        bench = self._set("mouse", SALMON, KALLISTO)
        yield "index of mouse", {"Grayling": partial(bench.index, "grayling")}
        yield "mouse", self._quants(bench, reads_of(self.sets / "mouse"), SALMON, SKETCH, KALLISTO)

    def results(self) -> Iterator[Race]:
        bench = self._set("mouse")
        bench.quant(FULL, reads_of(self.sets / "mouse"), "--keep-evidence")
        sample, samples = bench.table(FULL).parent, [self.work / f"sample{number}" for number in range(500)]
        for link in samples:
            link.symlink_to(sample.absolute())
        yield "compare on mouse", self._command("compare", sample / "evidence.parquet", "-o", self.work / "c.parquet")
        peer = {"tximport": partial(timed, ["Rscript", "-e", _TXIMPORT, *samples])}
        yield (
            "collect on 500 samples of mouse",
            self._command("collect", *samples, "-o", self.work / "all") | peer,
        )
        yield (
            "report on 24 of them",
            self._command("report", *samples[:24], "-o", self.work / "report.html", threads=False),
        )

    def bam(self) -> Iterator[Race]:
        bench, reads, bam = self._set("clean", SALMON), reads_of(self.sets / "clean"), self.work / "own.bam"
        yield "clean", self._quants(bench, reads, SALMON)
        peer = partial(bench.quant, SALMON, reads, "--writeBam", str(self.work / "other.bam"))
        yield (
            "clean, --write-bam",
            {"Grayling": partial(bench.quant, FULL, reads, "--write-bam", str(bam)), SALMON.name: peer},
        )
        inputs = "-t", bench.folder / "transcripts.fa", "-a", bam, "-o", self.work / "from-bam"
        peer = partial(timed, ["salmon2", "quant", "-p", self.threads, "-l", "A", *inputs])
        own = self._command("quant", "-i", bench.folder / "grayling", "--bam", bam, "-o", self.work / "from-own")
        yield "clean, --bam", own | {SALMON.name: peer}

    def genome(self) -> Iterator[Race]:
        bench, reads = self._set("total"), reads_of(self.sets / "total")
        outputs = [f"--{name}={self.work / name}" for name in ("chimeras", "genome-bam", "junctions", "coverage")]
        for label, options in ("total", []), ("total, --chimeras", outputs[:1]), ("total, all four outputs", outputs):
            yield label, {"Grayling": partial(bench.quant, FULL, reads, *options)}

    def differences(self) -> Iterator[Race]:
        bench, study = self._set("study"), self.sets / "study"
        samples = [self.work / f"{group}{number}" for group in ("control", "treated") for number in range(1, 5)]
        for sample in samples:
            bench.quant(FULL, reads_of(study / sample.name), "--keep-evidence")
            bench.table(FULL).parent.rename(sample)
        design = "--samples", study / "samples.tsv", "--contrast", "group:treated:control"
        yield (
            "differences on 8 samples of study",
            self._command("differences", *samples, *design, "-o", self.work / "calls"),
        )

    def isoforms(self) -> Iterator[Race]:
        genome, annotation = self.sets / "total/genome.fa", self.sets / "total/annotation.gtf"
        for count in 80, 300:
            gtf, fasta, stem = (self.work / f"{count}{suffix}" for suffix in (".gtf", ".fa", ""))
            timed([*_MAKE_SET, "isoforms", annotation, gtf, "--isoforms", count])
            timed([*_MAKE_SET, "transcripts", genome, gtf, fasta])
            timed([*_MAKE_SET, "reads", genome, gtf, stem, "--pairs", 500_000])
            bench = self._indexed(
                self._own_bench(f"isoforms{count}", transcripts=str(fasta), gtf=str(gtf)), SALMON, KALLISTO
            )
            reads = [Path(f"{stem}_{mate}.fq.gz") for mate in (1, 2)]
            yield f"genes of {count} isoforms", self._quants(bench, reads, SALMON, SKETCH, KALLISTO)

    def large(self) -> Iterator[Race]:
        yield "large", self._quants(self._set("large"), reads_of(self.sets / "large"))

    def _set(self, name: str, *peers: Method) -> Bench:
        return self._indexed(bench_of(self.sets / name, self.threads), *peers)

    def _own_bench(self, name: str, **files: str) -> Bench:
        return Bench(self.work / name, ReferenceFiles.model_validate(files), self.threads)

    def _indexed(self, bench: Bench, *peers: Method) -> Bench:
        show(bench.folder, "Grayling", "index", **bench.index("grayling")._asdict())
        for peer in peers:
            show(bench.folder, peer.name, "index", **index_once(bench, peer.tool)._asdict())
        return bench

    def _real_reads(self, name: str = "real", times: int = 30) -> list[Path]:
        """100,000 distinct pairs, so many times."""
        reads = [self.work / f"{name}_{mate}.fq.gz" for mate in (1, 2)]
        for mate, path in enumerate(reads, 1):
            concatenate(times * sorted(self.data.glob(f"mouse/GLDS-104_*_R{mate}.fastq.gz")), path)
        return reads

    def _quants(self, bench: Bench, reads: list[Path], *peers: Method) -> dict[str, Callable[[], Cost]]:
        return {"Grayling": partial(bench.quant, FULL, reads)} | {
            each.name: partial(bench.quant, each, reads) for each in peers
        }

    def _command(self, *words: object, threads: bool = True) -> dict[str, Callable[[], Cost]]:
        return {"Grayling": partial(timed, [*GRAYLING, *words, *["-t", self.threads] * threads])}

    def _api(self, bench: Bench, reads: list[Path]) -> dict[str, Callable[[], Cost]]:
        words = bench.folder / "grayling", *reads, self.work / "api", self.threads
        return {"grayling.quantify": partial(timed, [sys.executable, "-c", _QUANTIFY, *words])}

    def _workflow(self, bench: Bench, samples: list[list[Path]]) -> Callable[[], Cost]:
        """From the reference to the report."""

        def from_scratch() -> Cost:
            folder = Path(tempfile.mkdtemp(dir=self.work))
            rows = [(f"sample{number}", *reads) for number, reads in enumerate(samples)]
            write_tsv(folder / "samples.tsv", [("sample", "fastq_1", "fastq_2"), *rows])
            config = {"samples": "samples.tsv", "reference": bench.files.model_dump(mode="json", exclude_defaults=True)}
            (folder / "config.yaml").write_text(json.dumps(config))
            return timed([*GRAYLING, "run", folder / "config.yaml", "--directory", folder, "--cores", self.threads])

        return from_scratch


def main() -> None:
    parts = [name for name in vars(Races) if not name.startswith("_")]
    parser = new_parser(__doc__, threads=True, data=True)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--parts", nargs="+", default=parts, choices=parts)
    parser.add_argument("--runs", type=positive, default=3)
    arguments = parser.parse_args()
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as work:
            races = Races(arguments.sets.absolute(), arguments.data.absolute(), Path(work), arguments.threads)
            for label, entrants in getattr(races, part)():
                rounds = [[each() for each in entrants.values()] for _ in range(arguments.runs)]
                for name, costs in zip(entrants, zip(*rounds, strict=True), strict=True):
                    show(label, name, **Cost(*map(median, zip(*costs, strict=True)))._asdict())


if __name__ == "__main__":
    run(main)
