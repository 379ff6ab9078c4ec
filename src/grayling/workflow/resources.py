"""Threads, memory and run time for each rule.

They follow from the user's own input files, never from intermediate ones, which do not exist yet when a group of jobs
is submitted. Each retry doubles memory and time.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grayling.study.sample_sheet import is_remote
from grayling.workflow.archived import recorded_sizes
from grayling.workflow.study import Study

_COMPRESSED = {".gz", ".bgz", ".bz2", ".xz", ".zst", ".bam"}
_COMPRESSION_RATIO = 4
_MOST_THREADS = 16
_BASE_MB = 1000
# The size of a file by address is not known in time, so it is taken for a mammal's, in megabytes of text.
_REMOTE_MB = {"reads": 8000, "genome": 3200, "transcripts": 450, "index": 6500}
_BASE_MINUTES = 10


@dataclass(frozen=True)
class Need:
    threads: int
    megabytes: float
    core_minutes: float  # of one core, so that the time holds however few threads the job is granted

    def mem_mb(self, attempt: int) -> int:
        return math.ceil((_BASE_MB + self.megabytes) * 2.0 ** (attempt - 1))

    def runtime(self, attempt: int) -> int:
        return math.ceil((_BASE_MINUTES + self.core_minutes) * 2.0 ** (attempt - 1))


def text_megabytes(paths: Iterable[str | None], kind: str) -> float:
    """The size once inflated. A file that another rule has yet to make counts when Snakemake asks again."""
    given = list(filter(None, paths))
    sizes = {path: Path(path).stat().st_size for path in given if not is_remote(path) and Path(path).is_file()}
    return _inflated(sizes) + _REMOTE_MB[kind] * sum(map(is_remote, given))


def _inflated(sizes: Mapping[str, int]) -> float:
    return (
        sum(size * (_COMPRESSION_RATIO if Path(path).suffix in _COMPRESSED else 1) for path, size in sizes.items())
        / 1e6
    )


def _threads(megabytes: float, per_thread: float) -> int:
    return min(_MOST_THREADS, max(2, math.ceil(megabytes / per_thread)))


class Resources:
    """`threads`, `mem_mb` and `runtime` each take a rule's name and give the function that Snakemake calls."""

    def __init__(self, study: Study) -> None:
        self._study = study

    def threads(self, rule: str) -> Callable[[Any], int]:
        return lambda wildcards: self.need(rule, wildcards.get("sample")).threads

    def mem_mb(self, rule: str) -> Callable[[Any, int], int]:
        return lambda wildcards, attempt: self.need(rule, wildcards.get("sample")).mem_mb(attempt)

    def runtime(self, rule: str) -> Callable[[Any, int], int]:
        return lambda wildcards, attempt: self.need(rule, wildcards.get("sample")).runtime(attempt)

    def need(self, rule: str, sample: str | None = None) -> Need:
        config, samples = self._study.config, self._study.samples
        genome = text_megabytes(config.reference.genome, "genome")
        # Transcripts cut from a genome come to about a seventh of it in GENCODE.
        transcripts = text_megabytes(config.reference.transcripts, "transcripts") or genome / 7
        index = 2.5 * (transcripts + genome)
        if config.reference.index:
            transcripts = self._study.contents.transcript_megabytes or _REMOTE_MB["transcripts"]
            index = 1.2 * (self._study.contents.index_megabytes or _REMOTE_MB["index"])
        reads = text_megabytes(samples[sample].files, "reads") if sample in samples else 0
        if sample and not reads:
            reads = _inflated(recorded_sizes(sample))
        replicates = config.estimate.bootstraps + config.estimate.gibbs
        match rule:
            case "index":
                bases = transcripts + genome
                return Need(_threads(bases, 100), 8 * transcripts + 4 * genome, bases / 100)
            case "align":
                buffers = 2500 if config.align_device == "gpu" else 1000 if config.align.on_genome else 0
                minutes = reads / (150 if config.align.on_genome else 500)
                return Need(_threads(reads, 1000), index + reads / 10 + buffers, minutes)
            case "estimate":
                work = min(reads, 10_000) * (1 + replicates)
                return Need(_threads(work, 20_000), transcripts * (2 + replicates / 100) + reads / 10, work / 10_000)
            case "compare":
                return Need(2, 4 * transcripts + reads / 10, min(reads, 10_000) / 40)
            case "train":
                return Need(2, 7000, 120 if config.train.intervals else 60)
            case "differences":
                threads, million_cells = min(len(samples), 4), len(samples) * transcripts / 1500
                return Need(threads, 2 * threads * transcripts + 200 * million_cells, 2 + million_cells)
            case "collect" | "report":
                # One matrix of 8-byte cells and as much again to work in, at about 1,500 bases a transcript.
                million_cells = len(samples) * transcripts / 1500
                return Need(
                    _threads(million_cells, 20) if rule == "collect" else 1, 16 * million_cells, million_cells / 10
                )
        raise ValueError(f"no resources are known for the rule {rule}")
