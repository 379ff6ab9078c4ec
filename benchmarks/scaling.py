"""How time and memory grow with threads and reads on the `mouse` set, and speed on real reads beside kallisto."""

import argparse
import gzip
import json
import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from measure import GRAYLING, SHARED, quant, reads_of, show, timed

from grayling.align.aligner import CpuAligner
from grayling.reads import Lane, ReadSource

PARTS = ["threads", "phases", "reads", "pipe", "real"]


def head(paths: list[Path], pairs: int, work: Path) -> list[Path]:
    for path in paths:
        with gzip.open(path) as source, gzip.open(work / path.name, "wb", compresslevel=4) as target:
            target.writelines(islice(source, 4 * pairs))  # not held in memory, which a child would count as its peak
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


def show_phases(index: Path, reads: list[Path], work: Path, threads: int) -> None:
    show("start-up", seconds=timed(*GRAYLING, "quant", "--help").seconds)
    options = ["-o", work / "phases", "-t", threads, "--device", "cpu"]
    command = ["quant", "-i", index, "-1", reads[0], "-2", reads[1], "--keep-evidence", *options]
    timed(sys.executable, "-m", "grayling.paper.phases", work / "clocks.json", *command)
    for phase, clocks in json.loads((work / "clocks.json").read_text()).items():
        show(phase, **clocks)
    show("grayling estimate", **asdict(timed(*GRAYLING, "estimate", work / "phases/evidence.parquet", *options)))
    start = time.process_time()
    with ReadSource([Lane(*reads)], CpuAligner.batch_size, 1) as source:
        while source.next_batch():
            pass
    show("inflate and scan alone", cpu_seconds=time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mouse", type=Path, help="after side_by_side.py has run on it with kallisto")
    parser.add_argument("--parts", nargs="+", default=PARTS, choices=PARTS)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    index, reads, threads = arguments.mouse / "grayling/index", reads_of(arguments.mouse), arguments.threads
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        output = work / "output"
        if "threads" in arguments.parts:
            for count in 1, threads:
                show("10 M pairs", f"{count} threads", **asdict(quant(index, reads, output, count)))
        if "phases" in arguments.parts:
            show_phases(index, reads, work, threads)
        if "reads" in arguments.parts:
            show("1 M pairs", **asdict(quant(index, head(reads, 1_000_000, work), output, threads)))
        if "pipe" in arguments.parts:
            with pipes(reads, 10, work) as piped:
                show("100 M pairs through pipes", **asdict(quant(index, piped, output, threads)))
        if "real" in arguments.parts:
            real = [work / f"real_{mate}.fq.gz" for mate in (1, 2)]
            for mate, path in enumerate(real, 1):
                concatenate(30 * sorted(SHARED.glob(f"data/mouse/*_R{mate}.fastq.gz")), path)
            show("3 M real pairs", "grayling", **asdict(quant(index, real, output, threads)))
            kallisto = [
                "kallisto",
                "quant",
                "-t",
                threads,
                "-i",
                arguments.mouse / "kallisto/index",
                "-o",
                work / "kallisto",
            ]
            show("3 M real pairs", "kallisto", **asdict(timed(*kallisto, *real)))


if __name__ == "__main__":
    main()
