"""What is run on each dataset. Snakemake's own environment imports this, so it needs only pydantic."""

import shutil
from typing import Self

from pydantic import BaseModel

from grayling.workflow.config import Dataset, Paper, Peer

SIMULATION = "simulation"
FIGURES = ["accuracy", "errors", "convergence", "network", "agreement", "time", "intervals", "splicing", "mixtures"]
SUFFIXES = ["pdf", "svg", "png", "parquet"]

_PROGRAMS: dict[Peer, list[str]] = {
    "kallisto": ["kallisto"],
    "salmon": ["salmon"],
    "rsem": ["rsem-prepare-reference", "rsem-calculate-expression", "bowtie2", "bowtie2-build"],
    "salmon2": ["salmon2"],
    "salmon2-sketch": ["salmon2"],
    "star": ["STAR", "salmon"],
}
_SLOW = "rsem", "star"  # these take longer than all the rest


class Job(BaseModel):
    """One dataset's work. It is the rule's parameter, so a newly installed peer makes the rule run again."""

    dataset: Dataset | None  # None for the simulation, which the job makes
    peers: list[list[Peer]]  # for each replicate
    halves: bool  # whether the first library is also quantified in two halves

    @classmethod
    def of(cls, dataset: Dataset, paper: Paper, halves: bool) -> Self:
        wanted = [
            next(peers for peers in (replicate.peers, dataset.peers, paper.peers) if peers is not None)
            for replicate in dataset.replicates
        ]
        if not (dataset.reference.genome and dataset.reference.gtf):
            wanted = [[peer for peer in peers if peer != "star"] for peers in wanted]
        return cls(dataset=dataset, peers=[installed(peers) for peers in wanted], halves=halves)

    @property
    def known(self) -> list[str]:
        """What is known of the first library, by the names of `grayling compare`'s flags."""
        if not self.dataset:
            return ["truth"]
        return [kind for kind in ("truth", "profile") if getattr(self.dataset.replicates[0], kind)]

    @property
    def files(self) -> list[str]:
        if not self.dataset:
            return []
        paths: list[str | None] = [*self.dataset.reference.files]
        for each in self.dataset.replicates:
            paths += [each.fastq_1, each.fastq_2, each.truth, each.profile, each.concentrations, each.qpcr]
            paths += [each.alignments]
        return [path for path in paths if path]


def installed(wanted: list[Peer]) -> list[Peer]:
    return [peer for peer, programs in _PROGRAMS.items() if peer in wanted and all(map(shutil.which, programs))]


def plan_jobs(paper: Paper) -> dict[str, Job]:
    if not paper.datasets:
        peers = installed(paper.peers)
        quick: list[Peer] = [peer for peer in peers if peer not in _SLOW]
        return {SIMULATION: Job(dataset=None, peers=[peers] + [quick] * (paper.seeds - 1), halves=True)}
    firsts = {name: dataset.replicates[0] for name, dataset in paper.datasets.items()}
    unknown = [name for name, first in firsts.items() if not (first.truth or first.alignments)]
    halved = unknown or list(paper.datasets)[:1]
    return {name: Job.of(dataset, paper, name in halved) for name, dataset in paper.datasets.items()}
