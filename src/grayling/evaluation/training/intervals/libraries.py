"""Training libraries, from simulated molecules through reads and the aligner, with the truth about each transcript."""

from array import array
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from grayling.data.arrays import Floats
from grayling.data.evidence import Evidence
from grayling.estimate.estimators import Draws, maximum_likelihood, variational
from grayling.estimate.problem import arrange
from grayling.estimate.solver import CpuSolver
from grayling.evaluation.training.examples import sequence
from grayling.evaluation.training.intervals.annotations import draw_reference
from grayling.evaluation.training.intervals.profiles import draw_profile
from grayling.options import AlignOptions
from grayling.reference.genome import cut_transcript, reverse_complement
from grayling.reference.records import Reference, Transcript
from grayling.simulate import Protocol
from grayling.simulate.library import expected_counts

_DEPTHS = (3, 500)  # fragments for each transcript: 0.3 M to 50 M for a mammal's 100,000
_GENES = (250, 1200)
_USUAL_FRAGMENTS = 250_000
_MOST_FRAGMENTS = 600_000
_ESTIMATED_SHARE = 0.75
_TAG_BREAKS = 4  # for each kb
_FLANK = 80


@dataclass(frozen=True)
class Labeled:
    evidence: Evidence
    # For each transcript:
    expected: Floats  # the fragments that it gives on average
    given: Floats  # the fragments that it gave


def simulate_labeled(seed: int, number: int) -> Labeled:
    random = np.random.default_rng([seed, number])
    depth = np.exp(random.triangular(*np.log([_DEPTHS[0], 150, _DEPTHS[1]])))
    reference = draw_reference(int(np.clip(_USUAL_FRAGMENTS / 4 / depth, *_GENES)), random)
    shares = draw_profile(reference, random)
    fragments = min(int(depth * len(shares)), _MOST_FRAGMENTS)
    if random.random() < _ESTIMATED_SHARE:
        shares = _estimated(reference, shares, min(int(fragments * random.uniform(1, 3)), _MOST_FRAGMENTS), random)
    protocol = _draw_protocol(fragments, random)
    with_genome = random.random() < (0.8 if protocol.unspliced else 0.15)
    sources, levels = reference, shares
    if protocol.unspliced and with_genome and not protocol.three_prime_bias:
        sources, levels = _with_introns_and_dna(reference, shares, random)
    if not with_genome:
        reference, protocol = Reference(reference.transcripts), replace(protocol, unspliced=protocol.unspliced / 4)
    options = AlignOptions(evidence=random.choice(["full", "rsem", "pseudo"], p=[0.9, 0.04, 0.06]).item())
    if not protocol.paired:
        options = replace(options, fragment_mean=protocol.fragment_mean, fragment_sd=protocol.fragment_sd)
    if protocol.three_prime_bias == _TAG_BREAKS:
        options = replace(options, length_correction=random.random() < 0.5)
    drawn = int(random.integers(2**31))
    evidence, given = sequence(sources, levels, protocol, drawn, reference, options)
    expected = expected_counts(sources, levels, protocol, drawn, given)
    return Labeled(evidence, expected[: len(shares)], given[: len(shares)].astype(np.float64))


def _estimated(reference: Reference, shares: Floats, fragments: int, random: np.random.Generator) -> Floats:
    """The profile as estimated from lumpy reads, which is the only kind that is known of any tissue.

    It lacks the isoforms that reads hardly show, and has some that only the lumps speak for.
    """
    plain = Reference(reference.transcripts)
    protocol = Protocol.plain(
        fragments=fragments,
        paired=random.random() < 0.6,
        read_length=50,
        lumps=random.uniform(0.7, 2),
        unspliced=random.uniform(0, 0.04),
    )
    evidence, _ = sequence(
        reference, shares, protocol, int(random.integers(2**31)), plain, AlignOptions(evidence="rsem")
    )
    solver = CpuSolver(arrange(evidence, 1), 1)
    estimator = variational if random.random() < 0.7 else maximum_likelihood
    counts = solver.problem.for_all_targets(estimator(solver, Draws.observed(solver)).counts[0])
    rates = np.where(counts < 0.01, 0, counts) / np.maximum(evidence.targets.effective_lengths, 50)
    return np.asarray(rates / rates.sum())


def _draw_protocol(fragments: int, random: np.random.Generator) -> Protocol:
    read_length = int(random.choice([50, 75, 100, 150], p=[0.2, 0.35, 0.35, 0.1]))
    mean = max(random.uniform(150, 320), 1.3 * read_length)
    plain = Protocol.plain(
        fragments=fragments,
        paired=random.random() < 0.8,
        read_length=read_length,
        strandedness=random.choice(["unstranded", "reverse"]).item(),
        fragment_mean=mean,
        fragment_sd=mean * random.uniform(0.15, 0.35),
        error_rate=random.uniform(0.001, 0.008),
        noise=0.01,
    )
    if random.random() < 0.4:
        return plain

    def now_and_then(chance: float, least: float, most: float) -> float:
        return random.uniform(least, most) * (random.random() < chance)

    return replace(
        plain,
        variants=0.001,
        lumps=now_and_then(0.85, 0.5, 1.7),
        gc_bias=now_and_then(0.4, 0.1, 0.8),
        sequence_bias=now_and_then(0.3, 0.2, 0.8),
        three_prime_bias=_TAG_BREAKS if random.random() < 0.04 else now_and_then(0.3, 0.05, 0.9),
        unspliced=now_and_then(0.8, 0.01, 0.15),
    )


def _with_introns_and_dna(
    reference: Reference, shares: Floats, random: np.random.Generator
) -> tuple[Reference, Floats]:
    """Total RNA: further molecules, which the index does not have. Each intron gets a level of its own."""
    majors: dict[str, str] = {}
    totals: dict[str, float] = {}
    for number in np.argsort(shares, kind="stable"):
        name, gene = reference.transcripts[number].name, str(reference.transcripts[number].gene)
        majors[gene], totals[gene] = name, totals.get(gene, 0) + shares[number]
    extras, levels, usual = [], [], np.exp(random.uniform(np.log(0.003), np.log(0.05)))
    for gene, name in majors.items():
        isoform, level = reference.isoforms[name], totals[gene] * usual * random.lognormal(0, 1)
        for (before, start), (end, after) in pairwise(isoform.exons()):
            bounds = array("q", [max(before, start - _FLANK), min(after, end + _FLANK)])
            extras.append(cut_transcript(replace(isoform, gene="", bounds=bounds), reference.chromosomes))
            levels.append(level * random.lognormal(0, 1))
    dna = shares.mean() * np.exp(random.uniform(np.log(3e-4), np.log(2e-2))) * (random.random() < 0.7)
    for bases in reference.chromosomes.values():
        extras += [Transcript("dna", "", None, strand) for strand in (bases, reverse_complement(bases))]
        levels += [dna, dna]
    return replace(reference, transcripts=reference.transcripts + extras), np.r_[shares, levels]
