"""Every timed run of one dataset, one after another, and the tables that hold what they gave."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from xopen import xopen

from grayling import gpu
from grayling.compare.truth import COLUMNS, read_known
from grayling.formats.abundance import read_abundance
from grayling.paper import tools
from grayling.paper.ambiguity import own_shares, sampled_words
from grayling.paper.jobs import Job
from grayling.paper.tables import Row, write_rows
from grayling.paper.tools import FULL, GRAYLING, Bench, Method, timed
from grayling.reads import Lane, ReadSource
from grayling.reference import Reference, read_reference
from grayling.workflow.config import Dataset, Replicate

_THINNINGS = [16, 4, 2, 1]  # the time is also taken on every 16th fragment, and so on
_BATCH_SIZE = 1 << 14
_SIMULATED_FRAGMENTS = 25_000


def measure(job: Job, output: Path, threads: int) -> None:
    """Write runs, counts, phases and the first library's evidence, each as Parquet, into `output`."""
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="grayling-paper-") as scratch:
        dataset = job.dataset or _simulate(Path(scratch) / "simulation", len(job.peers))
        bench = Bench(Path(scratch), dataset.reference, threads)
        columns = _prepare(bench, dataset, with_peers=any(job.peers))
        ours = tools.LEVELS + ([] if gpu.absence() else [tools.GPU])
        methods = [ours + [tools.PEERS[peer] for peer in peers] for peers in job.peers]

        indexing = {}
        for tool in dict.fromkeys(method.tool for each in methods for method in each):
            cost = {f"index_{key}": value for key, value in timed(bench.index(tool))._asdict().items()}
            indexing[tool] = {"version": tools.version(tool), "threads": threads, **cost}

        first = _reads(dataset.replicates[0])
        libraries = [(number, 0, _reads(each)) for number, each in enumerate(dataset.replicates, 1)]
        if job.halves:
            libraries += [(1, half, thin(first, bench.folder / f"half{half}", 2, half - 1)) for half in (1, 2)]
        runs: list[Row] = []
        for replicate, half, reads in libraries:
            for method, run, counts, tpm in _quantify(bench, methods[replicate - 1], reads, columns["transcript"]):
                key = f"run{len(runs)}"
                columns |= {f"{key}_count": counts, f"{key}_tpm": tpm}
                place = {"key": key, "replicate": replicate, "half": half, "method": method.name}
                runs.append(place | run | indexing[method.tool])

        write_rows(output / "phases.parquet", list(_phases(bench, first)))
        timed([*bench.quant(FULL, first, bench.folder / "kept"), "--keep-evidence"])
        shutil.copyfile(bench.folder / "kept" / "evidence.parquet", output / "evidence.parquet")
    write_rows(output / "counts.parquet", pa.table(columns))
    write_rows(output / "runs.parquet", runs)


def thin(reads: list[Path], stem: Path, every: int, start: int = 0) -> list[Path]:
    """Write every `every`th fragment, from number `start` on, as gzipped FASTQ."""
    paths = [Path(f"{stem}_{mate + 1}.fq.gz") for mate in range(len(reads))]
    with ExitStack() as stack:
        source = stack.enter_context(ReadSource([Lane(reads[0], reads[1] if reads[1:] else None)], _BATCH_SIZE, 1))
        files = [stack.enter_context(xopen(path, "wb", compresslevel=1, threads=0)) for path in paths]
        while batch := source.next_batch():
            for file, mate in zip(files, batch.mates, strict=True):
                text = mate.text.tobytes()
                records = [
                    b"@%b\n%b\n+\n%b\n"
                    % (text[name : name + width], text[bases : bases + length], text[quality : quality + length])
                    for name, width, bases, quality, length in mate.records[start::every].tolist()
                ]
                file.write(b"".join(records))
            start = (start - len(batch)) % every
    return paths


def _simulate(folder: Path, seeds: int) -> Dataset:
    timed([*GRAYLING, "simulate", "--samples", seeds, "--fragments", _SIMULATED_FRAGMENTS, "--output", folder])
    reference = {"transcripts": "transcripts.fa", "genome": "genome.fa", "gtf": "genes.gtf"}
    library = {"fastq_1": "1.fq.gz", "fastq_2": "2.fq.gz", "truth": "truth.tsv"}
    return Dataset.model_validate(
        {
            "reference": {key: str(folder / name) for key, name in reference.items()},
            "replicates": [
                {key: str(folder / f"sample{seed + 1}_{name}") for key, name in library.items()}
                for seed in range(seeds)
            ],
        }
    )


def _reads(replicate: Replicate) -> list[Path]:
    return [Path(path) for path in (replicate.fastq_1, replicate.fastq_2) if path]


def _prepare(bench: Bench, dataset: Dataset, with_peers: bool) -> dict[str, Any]:
    """Columns with a row for each transcript. Truth is read now, so that a mistake in it costs no long run."""
    files = dataset.reference.model_dump(exclude={"transcripts"}, exclude_none=True)
    reference = read_reference(
        list(map(Path, dataset.reference.transcripts)), **{key: Path(path) for key, path in files.items()}
    )
    columns = _describe(reference)
    for number, replicate in enumerate(dataset.replicates, 1):
        for kind, (key, _) in COLUMNS.items():
            if path := getattr(replicate, kind):
                columns[f"{kind}{number}"] = read_known(Path(path), kind, columns[key])
    if with_peers:
        bench.write_peer_reference(reference)
    return columns


def _describe(reference: Reference) -> dict[str, Any]:
    genes = [each.gene or each.name for each in reference.transcripts]
    words = [sampled_words(each.sequence) for each in reference.transcripts]
    return {
        "transcript": [each.name for each in reference.transcripts],
        "gene": genes,
        "transcript_own": own_shares(words, np.arange(len(words))),
        "gene_own": own_shares(words, np.unique(genes, return_inverse=True)[1]),
    }


def _quantify(
    bench: Bench, methods: list[Method], reads: list[Path], names: list[str]
) -> Iterator[tuple[Method, Row, Any, Any]]:
    for path in reads:  # or the first method alone would wait for the disk
        with path.open("rb") as file:
            while file.read(1 << 24):
                pass
    strandedness, fragments = "unstranded", 0
    for method in methods:
        with tempfile.TemporaryDirectory(dir=bench.folder) as scratch:
            output = Path(scratch)
            cost = timed(bench.quant(method, reads, output, strandedness))
            if method == FULL:  # which comes first
                library = read_abundance(output / "abundance.parquet").library
                strandedness, fragments = library.strandedness, sum(library.outcomes.values())
            counts, tpm = tools.read_estimates(method.tool, output, names)
        yield method, {"fragments": fragments, **cost._asdict()}, counts, tpm


def _phases(bench: Bench, reads: list[Path]) -> Iterator[Row]:
    clocks, output = bench.folder / "clocks.json", bench.folder / "clocked"
    for every in _THINNINGS:
        part = thin(reads, bench.folder / "part", every) if every > 1 else reads
        words = bench.quant(FULL, part, output)[len(GRAYLING) :]
        cost = timed([sys.executable, "-m", "grayling.paper.phases", clocks, *words])
        phases = json.loads(clocks.read_text())
        rest = {
            key: getattr(cost, key) - sum(each[key] for each in phases.values()) for key in ("seconds", "cpu_seconds")
        }
        phases = {"start and exit": rest | {"serial_seconds": rest["cpu_seconds"]}, **phases}
        fragments = sum(read_abundance(output / "abundance.parquet").library.outcomes.values())
        for phase, clock in phases.items():
            yield {
                "fragments": fragments,
                "threads": bench.threads,
                "phase": phase,
                **clock,
                "megabytes": cost.megabytes,
            }
