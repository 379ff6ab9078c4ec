"""Simulated references of many kinds: from one isoform a gene, to crowds of partial ones as in GENCODE."""

from array import array
from dataclasses import replace
from itertools import chain, groupby

import numpy as np

from grayling.reference.genome import cut_transcript, gene_spans
from grayling.reference.records import Reference
from grayling.simulate import simulate_reference

Exons = list[tuple[int, int]]

_SHORTEST = 100
_MOST_ADDED = 60


def draw_reference(genes: int, random: np.random.Generator) -> Reference:
    plain, isoforms = simulate_reference(genes, int(random.integers(2**31)))
    kept_share, lone_share = (
        random.uniform(0.3, 1),
        random.choice([0.1, 0.3, 0.5, 0.6, 0.9], p=[0.3, 0.3, 0.2, 0.15, 0.05]),
    )
    added_mean, own_exon_share = random.choice([0, 1, 2, 3, 6]), random.uniform(0.2, 0.9)
    drawn = []
    for _, members in groupby(isoforms, lambda isoform: isoform.gene):
        first, *others = members
        drawn.append(first)
        if random.random() < lone_share:
            continue
        drawn += [isoform for isoform in others if random.random() < kept_share]
        for number in range(min(random.poisson(added_mean * random.lognormal(-0.3, 0.8)), _MOST_ADDED)):
            parent = [first, *others][random.integers(1 + len(others))]
            exons = _variant(parent.exons(), random)
            if random.random() < own_exon_share:
                exons = _with_own_exon(exons, random)
            if sum(end - start for start, end in exons) >= _SHORTEST:
                drawn.append(replace(first, name=f"{first.gene}-v{number}", bounds=array("q", chain(*exons))))
    transcripts = [cut_transcript(isoform, plain.chromosomes) for isoform in drawn]
    spans = gene_spans(drawn, {isoform.gene for isoform in drawn})
    return Reference(transcripts, plain.chromosomes, spans, isoforms={each.name: each for each in drawn})


def _variant(exons: Exons, random: np.random.Generator) -> Exons:
    """A few hundred bases of the parent, or else all of it but a little at its ends."""
    length = sum(end - start for start, end in exons)
    if random.random() < 0.7:
        size = min(int(random.lognormal(6.4, 0.5)), length)
        first = int(random.integers(length - size + 1))
    else:
        first, cut = (min(int(bases), length // 3) for bases in random.lognormal(3.5, 1.5, 2))
        size = length - first - cut
    part, passed = [], 0
    for start, end in exons:
        low, high = max(first - passed, 0), min(first + size - passed, end - start)
        if low < high:
            part.append((start + low, start + high))
        passed += end - start
    return part


def _with_own_exon(exons: Exons, random: np.random.Generator) -> Exons:
    """With a stretch of an intron as a new exon, at an end or inside."""
    if len(exons) < 2:
        return exons
    intron = int(random.choice([0, len(exons) - 2, int(random.integers(len(exons) - 1))]))
    before, after = exons[: intron + 1], exons[intron + 1 :]
    low, high = before[-1][1] + 25, after[0][0] - 25
    if high - low < 25:
        return exons
    size = min(int(random.lognormal(4.7, 0.6)) + 20, high - low)
    start = int(random.integers(low, high - size + 1))
    return [*before * (intron > 0), (start, start + size), *after * (intron == 0 or len(after) > 1)]
