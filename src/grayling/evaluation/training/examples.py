"""Training examples: the classes of aligned libraries, with fragments drawn afresh at any depth."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grayling.align import align_reads
from grayling.data.arrays import Floats, Indices
from grayling.data.evidence import Classes, Evidence
from grayling.estimate.estimators import Draws, maximum_likelihood
from grayling.estimate.problem import Problem, arrange
from grayling.estimate.solver import CpuSolver
from grayling.options import AlignOptions, EvidenceLevel
from grayling.reads.lane import lanes_of
from grayling.reference.indexing import make_index
from grayling.reference.records import Reference
from grayling.simulate import Protocol, draw_expression, simulate_reference, write_library

_GENES = 500
_LIBRARIES: list[tuple[EvidenceLevel, Protocol]] = [
    ("full", Protocol.plain(fragments=300_000, fragment_mean=180, fragment_sd=55)),
    ("full", Protocol(fragments=300_000, unspliced=0)),
    ("full", Protocol(fragments=200_000, read_length=150, fragment_mean=300, fragment_sd=90)),
    ("full", Protocol.plain(fragments=200_000, paired=False, read_length=50)),
    ("pseudo", Protocol.plain(fragments=200_000)),
]
# Fragments for each annotated target: 0.1 M to 100 M fragments for a mammal's 100,000 transcripts.
_DEPTHS = (1, 1000)
_ENTRIES = 25_000  # in an example; a step of training takes time in proportion


@dataclass(frozen=True)
class Example:
    """Components of two targets or more, as entries of a sparse matrix in the order of its rows, the classes."""

    rows: Indices
    columns: Indices
    values: Floats  # P(class | target), up to a factor for each class
    counts: Floats
    lengths: Floats
    components: Indices  # of each target
    pools: Indices  # of each target: the component as the network sees it, which may be several joined
    optimum: Floats


def simulate_evidence(seed: int, threads: int) -> list[Evidence]:
    """Libraries in which every transcript is present, each from a reference of its own."""
    libraries = []
    for number, (level, protocol) in enumerate(_LIBRARIES, seed * len(_LIBRARIES)):
        reference, _ = simulate_reference(_GENES, number)
        if not protocol.unspliced:
            reference = replace(reference, chromosomes={}, spans=[])
        levels, options = draw_expression(reference, "dense", number), AlignOptions(evidence=level)
        libraries.append(sequence(reference, levels, protocol, number, reference, options, threads)[0])
    return libraries


def sequence(
    sources: Reference,
    levels: Floats,
    protocol: Protocol,
    seed: int,
    indexed: Reference,
    options: AlignOptions,
    threads: int = 1,
) -> tuple[Evidence, Indices]:
    """Simulate a library and align it. With the fragments that each of the `sources` gave."""
    with tempfile.TemporaryDirectory(prefix="grayling-") as folder:
        paths = [Path(folder, f"{mate}.fq") for mate in range(1 + protocol.paired)]
        given = write_library(paths, sources, levels, protocol, seed)
        lanes = lanes_of(paths[:1], paths[1:], interleaved=False)
        evidence = align_reads(
            make_index(replace(indexed, chromosomes=dict(indexed.chromosomes)), threads=threads),
            lanes,
            options,
            threads,
        )
    return evidence, given[: len(sources.transcripts)]


class Source:
    """Draws examples from one library."""

    def __init__(self, evidence: Evidence) -> None:
        classes = replace(evidence.classes, noise=np.zeros_like(evidence.classes.noise))
        targets = replace(evidence.targets, priors=0 * evidence.targets.priors)  # which new fragments would not follow
        self._evidence = replace(evidence, targets=targets, classes=classes)
        self._rows = np.repeat(np.arange(len(classes)), np.diff(classes.offsets))
        problem = arrange(self._evidence, 1)
        self._components = problem.for_all_targets(problem.target_components.astype(float)).astype(np.int64)
        # A class's factor is unknown, but the fitted library gives it: with it, each target's classes sum to about 1.
        values = classes.weights / evidence.targets.effective_lengths[classes.targets]
        fitted = problem.for_all_targets(_optimum(problem))
        self._chances = (
            values * (classes.counts / np.bincount(self._rows, values * fitted[classes.targets]))[self._rows]
        )

    def draw(self, random: np.random.Generator) -> Example | None:
        """Some components under a new expression profile, sparse or dense; None if no fragment is ambiguous."""
        classes, size = self._evidence.classes, len(self._components)
        sparse = random.random() < 0.7
        abundances = random.lognormal(0, 1.7 if sparse else 1.0, size)[self._components]
        abundances *= random.lognormal(0, 1.5 if sparse else 0.7, size) * self._evidence.targets.effective_lengths**0.5
        if sparse:
            abundances *= random.random(size) < random.uniform(0.3, 0.8)
        abundances *= np.exp(random.uniform(*np.log(_DEPTHS))) / (abundances.mean() or 1)
        drawn = random.poisson(self._chances * abundances[classes.targets])
        counts = np.bincount(self._rows, drawn).astype(np.int64)

        owners = self._components[classes.targets[classes.offsets[:-1]]]
        sizes = np.bincount(owners, np.diff(classes.offsets) * (counts > 0))
        order = random.permutation(len(sizes))
        taken = order[np.cumsum(sizes[order]) - sizes[order] < _ENTRIES]
        kept = _subset(replace(classes, counts=counts), (counts > 0) & np.isin(owners, taken))
        example = example_from(replace(self._evidence, classes=kept))
        if example is None:
            return None
        # Repeats link real genes into components of thousands of transcripts, by few fragments. Some are joined here.
        joined = random.random(example.components.max() + 1) < random.choice([0, 0, 0.1, 0.9])
        return replace(example, pools=np.where(joined[example.components], len(joined), example.components))


def example_from(evidence: Evidence) -> Example | None:
    problem, classes = arrange(evidence, 1), evidence.classes
    shared = np.diff(problem.component_targets)[problem.target_components] > 1
    targets = problem.targets[shared]
    if not len(targets):
        return None
    columns = np.full(len(evidence.targets), -1)
    columns[targets] = np.arange(len(targets))
    classes = _subset(classes, columns[classes.targets[classes.offsets[:-1]]] >= 0)
    components = np.unique(problem.target_components[shared], return_inverse=True)[1]
    return Example(
        rows=np.repeat(np.arange(len(classes)), np.diff(classes.offsets)),
        columns=columns[classes.targets],
        values=classes.weights / evidence.targets.effective_lengths[classes.targets],
        counts=classes.counts.astype(np.float64),
        lengths=evidence.targets.effective_lengths[targets],
        components=components,
        pools=components,
        optimum=_optimum(problem)[shared],
    )


def _optimum(problem: Problem) -> Floats:
    solver = CpuSolver(problem, 1)
    return np.asarray(maximum_likelihood(solver, Draws.observed(solver)).counts[0])


def _subset(classes: Classes, kept: NDArray[np.bool_]) -> Classes:
    sizes = np.diff(classes.offsets)
    entries = np.repeat(kept, sizes)
    offsets = np.concatenate([[0], np.cumsum(sizes[kept])])
    return Classes(
        offsets, classes.targets[entries], classes.weights[entries], classes.counts[kept], classes.noise[kept]
    )
