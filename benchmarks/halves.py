"""Split real libraries at random into halves, and see how well the halves' intervals agree.

Over transcripts and over genes with 5 fragments or more in the two halves together:
overlap  the share whose intervals overlap. Two exact, independent 95% intervals of one width do so 99.4 times in 100.
within   the share that differ by less than their intervals allow a difference to, which should be 95% or more.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from real_reads import STUDIES
from script import new_parser, run, seed, show

from grayling import load_genes, load_transcripts
from grayling.evaluation.paper.measure import thin
from grayling.evaluation.paper.tools import FULL, Bench
from grayling.workflow.config import ReferenceFiles

_FEWEST = 5
_MOUSE = {name: [f"GLDS-104_{name}_R{mate}.fastq.gz" for mate in (1, 2)] for name in ("FLT1", "GC1")}


def agreement(first: pa.Table, second: pa.Table) -> dict[str, float]:
    columns = np.array([[half[name] for name in ("count_low", "count", "count_high")] for half in (first, second)])
    columns = np.sqrt(columns[:, :, columns[:, 1].sum(axis=0) >= _FEWEST])
    # Of the two halves, the one with the smaller count comes first.
    (_, smaller, high), (low, larger, _) = np.where(columns[0, 1] <= columns[1, 1], columns, columns[::-1])
    within = larger - smaller <= np.hypot(high - smaller, larger - low)
    return {"judged": len(low), "overlap": float(np.mean(low <= high)), "within": float(within.mean())}


def study(
    transcripts: Path, samples: dict[str, list[Path]], work: Path, threads: int, seed: int
) -> Iterator[tuple[str, str, dict[str, float]]]:
    bench = Bench(work, ReferenceFiles(transcripts=[str(transcripts)]), threads)
    bench.index("grayling")
    for sample, reads in samples.items():
        tables: dict[str, list[pa.Table]] = {}
        for half in range(2):
            bench.quant(FULL, thin(reads, work / "half", 2, half, seed))
            folder = bench.table(FULL).parent
            tables.setdefault("transcripts", []).append(load_transcripts(folder))
            if (folder / "genes.parquet").exists():
                tables.setdefault("genes", []).append(load_genes(folder))
        yield from ((sample, level, agreement(*halves)) for level, halves in tables.items())


def main() -> None:
    parser = new_parser(__doc__, threads=True, data=True)
    parser.add_argument("--mouse", type=Path, help="the mouse set's transcripts.fa, to add the real mouse reads")
    parser.add_argument("--seed", type=seed, default=1)
    arguments = parser.parse_args()
    studies = [(arguments.data / path, Path(path).parent, samples) for path, samples in STUDIES.items()]
    for transcripts, folder, samples in studies + [(arguments.mouse, Path("mouse"), _MOUSE)] * bool(arguments.mouse):
        reads = {sample: [arguments.data / folder / file for file in files] for sample, files in samples.items()}
        with tempfile.TemporaryDirectory() as scratch:
            for sample, level, figures in study(transcripts, reads, Path(scratch), arguments.threads, arguments.seed):
                show(sample, level, **figures)


if __name__ == "__main__":
    run(main)
