"""How time and memory grow with threads and reads on the `mouse` set."""

import gzip
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

from script import new_parser, run, show
from sets.folder import bench_of, reads_of

from grayling.align.aligner import CpuAligner
from grayling.evaluation.paper.tools import FULL, GRAYLING, Bench, timed
from grayling.reads import Lane, ReadSource

PARTS = ["threads", "phases", "reads", "pipe"]


def head(paths: list[Path], pairs: int, work: Path) -> list[Path]:
    for path in paths:
        with gzip.open(path) as source, gzip.open(work / path.name, "wb", compresslevel=4) as target:
            target.writelines(islice(source, 4 * pairs))
    return [work / path.name for path in paths]


def concatenate(sources: list[Path], target: Path) -> None:
    with target.open("wb") as output:
        for source in sources:
            with source.open("rb") as file:
                shutil.copyfileobj(file, output)


@contextmanager
def pipes(paths: list[Path], repeats: int, work: Path) -> Iterator[list[Path]]:
    """Named pipes that give each file several times over."""
    names = [work / f"pipe_{path.name}" for path in paths]
    for path, name in zip(paths, names, strict=True):
        os.mkfifo(name)
        threading.Thread(target=concatenate, args=([path] * repeats, name), daemon=True).start()
    yield names


def show_phases(bench: Bench, reads: list[Path], work: Path) -> None:
    for row in bench.phases(reads):
        show(row["phase"], **{key: value for key, value in row.items() if key.endswith("seconds")})
    bench.quant(FULL, reads, "--keep-evidence")
    evidence = bench.table(FULL).with_name("evidence.parquet")
    cost = timed([*GRAYLING, "estimate", evidence, "-o", work / "estimate", "-t", bench.threads, "--device=cpu"])
    show("grayling estimate", **cost._asdict())
    start = time.process_time()
    with ReadSource([Lane(reads[0], reads[1])], CpuAligner.batch_size, 1) as source:
        while source.next_batch():
            pass
    show("inflate and scan alone", cpu_seconds=time.process_time() - start)


def main() -> None:
    parser = new_parser(__doc__, threads=True)
    parser.add_argument("mouse", type=Path, help="after side_by_side.py has run on it")
    parser.add_argument("--parts", nargs="+", default=PARTS, choices=PARTS)
    arguments = parser.parse_args()
    bench, reads = bench_of(arguments.mouse, arguments.threads), reads_of(arguments.mouse)
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        if "threads" in arguments.parts:
            for count in 1, bench.threads:
                show("all pairs", f"{count} threads", **replace(bench, threads=count).quant(FULL, reads)._asdict())
        if "phases" in arguments.parts:
            show_phases(bench, reads, work)
        if "reads" in arguments.parts:
            show("the first 1 M pairs", **bench.quant(FULL, head(reads, 1_000_000, work))._asdict())
        if "pipe" in arguments.parts:
            with pipes(reads, 10, work) as piped:
                show("all pairs ten times, through pipes", **bench.quant(FULL, piped)._asdict())


if __name__ == "__main__":
    run(main)
