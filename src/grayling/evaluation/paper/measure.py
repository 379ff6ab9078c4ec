"""Every timed run of one dataset, one after another, and the tables that hold what they gave."""

import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from xopen import xopen

from grayling import gpu
from grayling.evaluation.compare.truth import COLUMNS, has_column, read_known
from grayling.evaluation.paper import tools
from grayling.evaluation.paper.ambiguity import own_shares, sampled_words
from grayling.evaluation.paper.jobs import SLOW, Job, installed, notes_on
from grayling.evaluation.paper.scores import read_estimates
from grayling.evaluation.paper.splicing import junctions_of, read_places, score_bam
from grayling.evaluation.paper.tables import Row, write_rows
from grayling.evaluation.paper.tools import FULL, Bench
from grayling.reads import Lane, ReadSource
from grayling.reference.records import Reference
from grayling.workflow.config import Dataset, Replicate

_THINNINGS = [16, 4, 2, 1]  # the time is also taken on every 16th fragment, and so on
_BATCH_SIZE = 1 << 14


def measure(job: Job, dataset: Dataset, output: Path, threads: int) -> None:
    """Write runs, counts, phases and splicing into `output`, with the first library's evidence and truth."""
    with tempfile.TemporaryDirectory(prefix="grayling-paper-") as scratch:
        bench, first = quantify(job, dataset, Path(scratch), output, threads), _reads(dataset.replicates[0])
        parts = (thin(first, bench.folder / "part", every) if every > 1 else first for every in _THINNINGS)
        write_rows(output / "phases.parquet", [row for part in parts for row in _median_phases(bench, part)])
        bench.quant(FULL, first, "--keep-evidence")
        shutil.copyfile(bench.table(FULL).with_name("evidence.parquet"), output / "evidence.parquet")


def quantify(job: Job, dataset: Dataset, scratch: Path, output: Path, threads: int) -> Bench:
    """Run every method on every library."""
    output.mkdir(parents=True, exist_ok=True)
    bench = Bench(scratch, dataset.reference, threads)
    reference = bench.reference()
    columns, annotated = _describe(reference, dataset), junctions_of(reference.isoforms.values())
    del reference  # a genome's memory is needed for the runs
    ours = tools.LEVELS + ([] if gpu.absence() else [tools.GPU])
    methods = [
        ours + [tools.WITH_BAM] * ("star" in peers or bool(each.alignments)) + [tools.PEERS[peer] for peer in peers]
        for each, peers in zip(dataset.replicates, map(installed, job.peers), strict=True)
    ]

    indexing = {}
    for tool in dict.fromkeys(method.tool for each in methods for method in each):
        costs = {f"index_{key}": value for key, value in bench.index(tool)._asdict().items()}
        indexing[tool] = {"version": tools.version(tool), "threads": threads, **costs}

    libraries = [(number, 0, _reads(each), methods[number - 1]) for number, each in enumerate(dataset.replicates, 1)]
    for half in (1, 2) * job.halves:
        reads = thin(libraries[0][2], bench.folder / f"half{half}", 2, half - 1)
        libraries.append((1, half, reads, [each for each in methods[0] if job.dataset or each.tool not in SLOW]))
    runs: list[Row] = []
    splicing: list[Row] = []
    for replicate, half, reads, own in libraries:
        given = dataset.replicates[replicate - 1]
        places = read_places(Path(given.alignments)) if given.alignments and not half else None
        for method, cost, fragments in bench.quant_each(own, reads):
            key = f"run{len(runs)}"
            counts, tpm = read_estimates(bench.table(method), columns["transcript"])
            columns |= {f"{key}_count": counts, f"{key}_tpm": tpm}
            place = {"key": key, "replicate": replicate, "half": half, "method": method.name}
            runs.append(place | {"fragments": fragments, "mix": given.mix} | cost._asdict() | indexing[method.tool])
            if places and method in (tools.WITH_BAM, tools.PEERS["star"]):
                scores = score_bam(bench.bam(method), places, annotated).items()
                whose = {"replicate": replicate, "method": method.name}
                splicing += [whose | {"measure": measure, "percent": value} for measure, value in scores]

    known = {
        COLUMNS[kind][1]: columns[f"{kind}1"] for kind in ("truth", "profile", "expected") if f"{kind}1" in columns
    }
    pyarrow.csv.write_csv(pa.table({"transcript": columns["transcript"], **known}), output / "truth.csv")
    write_rows(output / "counts.parquet", pa.table(columns))
    write_rows(output / "splicing.parquet", splicing)
    write_rows(output / "runs.parquet", runs, notes_on([peer for peers in job.peers for peer in peers]))
    return bench


def _median_phases(bench: Bench, reads: list[Path]) -> list[Row]:
    """Of three runs. One run's noise can exceed the step from one size to the next."""
    runs = [list(bench.phases(reads)) for _ in range(3)]
    return sorted(runs, key=lambda run: sum(row["seconds"] for row in run))[1]


def thin(reads: list[Path], stem: Path, every: int, start: int = 0, seed: int | None = None) -> list[Path]:
    """Write every `every`th fragment, from number `start` on, as gzipped FASTQ. A `seed` numbers them at random."""
    random, done = np.random.default_rng(seed), 0
    paths = [Path(f"{stem}_{mate + 1}.fq.gz") for mate in range(len(reads))]
    with ExitStack() as stack:
        source = stack.enter_context(ReadSource([Lane(reads[0], reads[1] if reads[1:] else None)], _BATCH_SIZE, 1))
        files = [stack.enter_context(xopen(path, "wb", compresslevel=1, threads=0)) for path in paths]
        while batch := source.next_batch():
            numbers = done + np.arange(len(batch)) if seed is None else random.integers(every, size=len(batch))
            for file, mate in zip(files, batch.mates, strict=True):
                text = mate.text.tobytes()
                records = [
                    b"@%b\n%b\n+\n%b\n"
                    % (text[name : name + width], text[bases : bases + length], text[quality : quality + length])
                    for name, width, bases, quality, length in mate.records[numbers % every == start].tolist()
                ]
                file.write(b"".join(records))
            done += len(batch)
    return paths


def _reads(replicate: Replicate) -> list[Path]:
    return [Path(path) for path in (replicate.fastq_1, replicate.fastq_2) if path]


def _describe(reference: Reference, dataset: Dataset) -> dict[str, Any]:
    """Columns with a row for each transcript. Truth is read now, so that a mistake in it costs no long run."""
    genes = [each.gene or each.name for each in reference.transcripts]
    words = [sampled_words(each.sequence) for each in reference.transcripts]
    columns: dict[str, Any] = {
        "transcript": [each.name for each in reference.transcripts],
        "gene": genes,
        "transcript_own": own_shares(words, np.arange(len(words))),
        "gene_own": own_shares(words, np.unique(genes, return_inverse=True)[1]),
    }
    for number, replicate in enumerate(dataset.replicates, 1):
        for kind, (key, _) in COLUMNS.items():
            path = replicate.truth if kind == "expected" else getattr(replicate, kind)
            if path and (kind != "expected" or has_column(Path(path), kind)):
                columns[f"{kind}{number}"] = read_known(Path(path), kind, columns[key])
    return columns
