"""Each gene's count beside featureCounts on Grayling's own genome BAM, for the real libraries that have a genome.

featureCounts takes every uniquely aligned fragment that touches one gene's exons. So where Grayling has fewer, it has
taken something off, and needs a witness. A library whose files the data folder lacks is left out.
"""

import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pysam
from numpy.typing import NDArray
from script import new_parser, run, show
from sets.folder import write_tsv

from grayling.align import annotation_of
from grayling.errors import GraylingError
from grayling.evaluation.paper.tools import WITH_BAM, Bench
from grayling.evaluation.paper.trials import spike_ins
from grayling.store.abundance import VERSION, read_abundance
from grayling.store.explanation import read_explanation
from grayling.store.index import open_index
from grayling.store.parquet import read_table
from grayling.workflow.config import ReferenceFiles

_WELL_COVERED = 20
_POOR = 0.05  # of a read's bases, mismatched or clipped
_WITNESSES = ["background_count", "border_count", "junction_count", "antisense_count"]

Lanes = list[list[Path]]


@dataclass(frozen=True)
class Study:
    name: str
    genome: Path
    annotation: Path
    libraries: dict[str, Lanes]


@dataclass(frozen=True)
class Comparison:
    """The columns have a value for each gene."""

    genes: list[str]
    columns: dict[str, NDArray[np.float64]]
    dna: float

    def summary(self) -> dict[str, float | None]:
        counts, exonic = self.columns["count"], self.columns["exonic"]
        ratios = counts[exonic >= _WELL_COVERED] / exonic[exonic >= _WELL_COVERED]
        return {
            "dna_percent": 100 * self.dna,
            "total_ratio": counts.sum() / exonic.sum(),
            "zero_of_1_percent": 100 * np.mean(counts[exonic >= 1] < 0.5),
            "zero_of_3_percent": 100 * np.mean(counts[exonic >= 3] < 0.5),
            "well_covered": len(ratios),
            "over_5_below": np.sum(ratios < 0.95),
            "least_ratio": ratios.min() if len(ratios) else None,
        }

    def shortfalls(self, most: int) -> Iterator[tuple[str, dict[str, float | None]]]:
        lacking = self.columns["exonic"] - self.columns["count"]
        for row in np.argsort(-lacking, kind="stable")[: min(most, np.sum(lacking >= 0.5))]:
            yield (
                self.genes[row],
                {key: None if np.isnan(each[row]) else each[row] for key, each in self.columns.items()},
            )


def studies(data: Path, scratch: Path) -> Iterator[Study]:
    if (yeast := data / "yeast").exists():
        reads = {"SRR4238351": [[yeast / "rna_SRR4238351.fastq.gz"]]}
        yield Study("yeast", yeast / "genome.fa.gz", yeast / "annotation.gtf.gz", reads)
    if (human := data / "chr20X").exists():
        (genome := scratch / "human.fa.gz").write_bytes(
            b"".join(map(Path.read_bytes, sorted(human.glob("chr*.fa.gz"))))
        )
        yield Study("human", genome, human / "annotation.gtf.gz", {"ERR188383": [sorted(human.glob("ERR188383_*"))]})
    for folder in filter(Path.exists, (data / name for name in ("tuberculosis", "pombe", "fly", "arabidopsis"))):
        lanes = [sorted(folder.glob(path.name.replace("_1.", "_?."))) for path in sorted(folder.glob("reads*_1.fq.gz"))]
        (genome,), (annotation,) = folder.glob("genome.*"), folder.glob("annotation.*")
        yield Study(folder.name, genome, annotation, {"reads": lanes})
    if (sirv := data / "sirv").exists():
        mixes = {bam.stem: [spike_ins.write_reads(bam, scratch)] for bam in sorted(sirv.glob("*.bam"))}
        for kind in spike_ins.ANNOTATIONS:
            annotation = spike_ins.write_annotation(sirv, kind, scratch / f"{kind}.gtf")
            yield Study(f"sirv-{kind}", sirv / "genome.fa", annotation, mixes)


def compare(study: Study, work: Path, threads: int = 2) -> Iterator[tuple[str, Comparison]]:
    files = ReferenceFiles.model_validate({"genome": str(study.genome), "gtf": str(study.annotation)})
    bench = Bench(work / study.name, files, threads)
    bench.index("grayling")
    exons, folder = _write_exons(bench.folder), bench.table(WITH_BAM).parent
    for name, (first, *others) in study.libraries.items():
        bench.quant(WITH_BAM, first, *(f"-{mate}{path}" for lane in others for mate, path in enumerate(lane, 1)))
        library = read_abundance(folder / "abundance.parquet").library
        layout = ["-s", ["unstranded", "forward", "reverse"].index(library.strandedness)]
        exonic, poor = _exonic(bench.bam(WITH_BAM), exons, layout + ["-p", "--countReadPairs"] * library.paired)
        table, _ = read_table(folder / "genes.parquet", "genes", VERSION)
        genes = table["gene"].to_pylist()
        columns = {"exonic": [len(exonic[gene]) for gene in genes]}
        columns |= {column: table[column].to_numpy() for column in ["count", *_WITNESSES]}
        columns["shared_with_genes"] = read_explanation(folder / "explain.parquet")[0].genes["other_genes"].tolist()
        columns["poorly_aligned"] = [len(exonic[gene] & poor) for gene in genes]
        yield (
            name,
            Comparison(genes, {key: np.array(each, float) for key, each in columns.items()}, library.learned.dna or 0),
        )


def _write_exons(folder: Path) -> Path:
    """As the index has them, so that both programs count for the same genes, whoever published them."""
    index = open_index(folder / "grayling", 1)
    rows = (
        (index.genes[transcript], index.chromosomes[chromosome], start + 1, start + length, "+-"[reverse])
        for transcript, chromosome, reverse, start, length in annotation_of(index).exons.tolist()
    )
    write_tsv(folder / "exons.saf", rows)
    return folder / "exons.saf"


def _exonic(bam: Path, exons: Path, options: list[object]) -> tuple[dict[str, set[str]], set[str]]:
    """The names of each gene's fragments by featureCounts, and of those with a poorly aligned read."""
    command = ["featureCounts", "-F", "SAF", "-a", exons, "-R", "BAM", *options, "-o", bam.with_name("exonic"), bam]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        raise GraylingError(f"featureCounts failed:\n{done.stderr[-3000:]}")
    names, poor = defaultdict(set), set()
    with pysam.AlignmentFile(f"{bam}.featureCounts.bam") as records:
        for record in filter(lambda each: each.has_tag("XT"), records):
            names[str(record.get_tag("XT"))].add(name := str(record.query_name))
            matching = 0 if record.is_unmapped else record.query_alignment_length - int(record.get_tag("NM"))
            if matching < (1 - _POOR) * record.query_length:
                poor.add(name)
    return names, poor


def main() -> None:
    parser = new_parser(__doc__, threads=True, data=True)
    parser.add_argument("--shortfalls", type=int, default=20, help="how many genes of each library to list")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for study in studies(arguments.data, Path(scratch)):
            for library, comparison in compare(study, Path(scratch), arguments.threads):
                show(study.name, library, **comparison.summary())
                for gene, figures in comparison.shortfalls(arguments.shortfalls):
                    show(study.name, library, gene, **figures)


if __name__ == "__main__":
    run(main)
