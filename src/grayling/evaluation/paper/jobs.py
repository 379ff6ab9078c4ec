"""What is run on each dataset. Snakemake's own environment imports this, so it needs only pydantic."""

import shutil
from typing import Literal, Self

from pydantic import BaseModel

from grayling.workflow.config import Dataset, Paper, Peer

SIMULATION = "simulation"
FIGURES = [
    *("approximation", "alignment"),  # the two questions
    *("accuracy", "errors", "spike_ins", "differences", "splicing", "mixtures", "agreement"),
    *("time", "convergence", "network", "intervals"),
]

_PROGRAMS: dict[Peer, list[str]] = {
    "kallisto": ["kallisto"],
    "salmon": ["salmon"],
    "rsem": ["rsem-prepare-reference", "rsem-calculate-expression", "bowtie2", "bowtie2-build"],
    "salmon2": ["salmon2"],
    "salmon2-sketch": ["salmon2"],
    "star": ["STAR", "salmon"],
}
SLOW: list[Peer] = ["rsem", "star"]  # these take longer than all the rest


class Job(BaseModel):
    """One dataset's work."""

    dataset: Dataset | None  # None for the simulation, which the job makes
    peers: list[list[Peer]]  # those that are asked for, on each replicate
    halves: bool = False  # whether the first library is also quantified in two halves
    fragments: int = 0  # in each library of the simulation

    @classmethod
    def of(cls, dataset: Dataset, paper: Paper, halves: bool) -> Self:
        wanted = [
            next(peers for peers in (replicate.peers, dataset.peers, paper.peers) if peers is not None)
            for replicate in dataset.replicates
        ]
        if not (dataset.reference.genome and dataset.reference.gtf):
            wanted = [[peer for peer in peers if peer != "star"] for peers in wanted]
        return cls(dataset=dataset, peers=wanted, halves=halves)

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


class Trial(BaseModel):
    """The work for one figure that has data of its own."""

    figure: Literal["splicing", "mixtures", "spike_ins", "differences"]
    peers: list[Peer]
    fragments: int = 0  # in a library of the main simulation
    folder: str | None = None  # where the data are, unless they are simulated


def installed(wanted: list[Peer]) -> list[Peer]:
    return [peer for peer, programs in _PROGRAMS.items() if peer in wanted and all(map(shutil.which, programs))]


def notes_on(wanted: list[Peer]) -> list[str]:
    """For the figures: the peers that could not run."""
    absent = dict.fromkeys(program for peer in wanted for program in _PROGRAMS[peer] if not shutil.which(program))
    names = [peer for peer in _PROGRAMS if peer in wanted and not installed([peer])]
    return [f"Not installed, so left out: {', '.join(names)} (the PATH lacks {', '.join(absent)})."] * bool(names)


def plan_trials(paper: Paper, fetched: str) -> dict[str, Trial]:
    """`fetched` is the folder to which the spike-ins are downloaded."""

    def among(*peers: Peer) -> list[Peer]:
        return [peer for peer in paper.peers if peer in peers]

    quick, trials = among("kallisto", "salmon", "salmon2", "salmon2-sketch"), []
    if not paper.datasets:
        trials += [Trial(figure="splicing", peers=among("star")), Trial(figure="mixtures", peers=quick)]
    if spike_ins := not paper.datasets if paper.spike_ins is None else paper.spike_ins:
        trials.append(Trial(figure="spike_ins", peers=quick, folder=fetched if spike_ins is True else spike_ins))
    if study := not paper.datasets if paper.study is None else paper.study:
        trials.append(Trial(figure="differences", peers=among("salmon2"), folder=None if study is True else study))
    return {each.figure: each.model_copy(update={"fragments": paper.fragments}) for each in trials}


def plan_jobs(paper: Paper) -> dict[str, Job]:
    if not paper.datasets:
        peers = [paper.peers] + [[peer for peer in paper.peers if peer not in SLOW]] * (paper.seeds - 1)
        return {SIMULATION: Job(dataset=None, peers=peers, halves=True, fragments=paper.fragments)}
    firsts = {name: dataset.replicates[0] for name, dataset in paper.datasets.items()}
    unknown = [name for name, first in firsts.items() if not (first.truth or first.alignments)]
    halved = unknown or list(paper.datasets)[:1]
    return {name: Job.of(dataset, paper, name in halved) for name, dataset in paper.datasets.items()}
