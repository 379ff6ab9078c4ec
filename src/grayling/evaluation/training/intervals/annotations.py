"""Simulated references of many kinds: from one isoform a gene, to crowds of partial ones as in GENCODE."""

from array import array
from dataclasses import replace
from itertools import chain, groupby

import numpy as np

from grayling.reference.records import Reference
from grayling.simulate.genome import reference_of, simulate_reference
from grayling.simulate.isoforms import partial_isoform

_MOST_ADDED = 60


def draw_reference(genes: int, random: np.random.Generator) -> Reference:
    plain, isoforms = simulate_reference(genes, int(random.integers(2**31)))
    kept_share = random.uniform(0.3, 1)
    lone_share = random.choice([0.1, 0.3, 0.5, 0.6, 0.9], p=[0.3, 0.3, 0.2, 0.15, 0.05])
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
            if exons := partial_isoform(random, tuple(parent.exons()), own_exon_share):
                drawn.append(replace(first, name=f"{first.gene}-v{number}", bounds=array("q", chain(*exons))))
    return reference_of(drawn, plain.chromosomes)
