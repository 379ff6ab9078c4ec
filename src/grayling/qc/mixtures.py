"""The share of a sample that comes from a second donor, by the likelihood of Jun et al. (2012).

One donor has a variant in none, half or all of the reads. A second one moves those fractions.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from grayling.data.arrays import Floats
from grayling.qc.genotypes import LEAST_DEPTH, Genotypes

SURE_NATS = 25
_SHARES = np.r_[0:0.2:0.02, 0.2:0.51:0.05]
_DEPTH = 60  # deeper sites are scaled down to it
_MOST_SITES = 3000
_IMBALANCE = 30  # the concentration of a site's true fraction around the expected one
_ODD_SITES = 0.02  # which follow no genotype
_EDITED = 3  # G, which RNA editing writes in place of A


class Mixture(NamedTuple):
    share: float
    nats: float  # by which that is likelier than one donor
    sources: list[int]  # the samples whose donor fits as the second, the likeliest first


def mixtures(genotypes: Genotypes) -> list[Mixture]:
    fractions, covered = genotypes.fractions, genotypes.depths >= LEAST_DEPTH
    # Paralogs and misalignment give odd fractions in sample after sample.
    deep = genotypes.depths >= 20
    odd = deep & (np.abs(np.abs(fractions - 0.5) - 0.36) < 0.1)
    usable = (odd.sum(axis=0) <= np.maximum(deep.sum(axis=0) / 3, 1)) & (genotypes.bases != _EDITED)
    frequencies = ((fractions * covered).sum(axis=0) + 0.5) / (covered.sum(axis=0) + 1)
    usual = np.array([(1 - frequencies) ** 2, 2 * frequencies * (1 - frequencies), frequencies**2])

    def mixture(row: int) -> Mixture:
        sites = np.flatnonzero(usable & covered[row])
        sites = sites[np.argsort(-genotypes.depths[row, sites], kind="stable")[:_MOST_SITES]]
        depths = np.minimum(genotypes.depths[row, sites], _DEPTH)
        chances = _chances()[depths.astype(np.intp), np.rint(fractions[row, sites] * depths).astype(np.intp)]
        by_second = np.einsum("nsab,an->sbn", chances, usual[:, sites])
        nats = np.log((by_second * usual[:, sites]).sum(axis=1)).sum(axis=1)
        best = int(nats.argmax())
        if nats[best] - nats[0] < SURE_NATS:
            return Mixture(float(_SHARES[best]), float(nats[best] - nats[0]), [])
        ratios = by_second[best] / (by_second[best] * usual[:, sites]).sum(axis=0)
        theirs = ratios[np.digitize(fractions[:, sites], [0.1, 0.9]), np.arange(len(sites))]
        gains = (np.log(0.97 * theirs + 0.03) * covered[:, sites]).sum(axis=1)
        gains[row] = 0
        sources = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains >= SURE_NATS)].tolist()
        return Mixture(float(_SHARES[best]), float(nats[best] - nats[0]), sources)

    return list(map(mixture, range(len(fractions))))


@cache
def _chances() -> Floats:
    """Beta-binomial: by depth, reads, share, and the two donors' copies of the variant."""
    copies, shares = np.array([0.003, 0.5, 0.99]), _SHARES[:, None, None]
    means = (1 - shares) * copies[:, None] + shares * copies

    def rising(start: Floats) -> Floats:
        return np.cumsum([np.zeros_like(means), *(np.log(start + step) for step in range(_DEPTH))], axis=0)

    with_it, without, either, factorials = (
        rising(each + 0 * means) for each in (_IMBALANCE * means, _IMBALANCE * (1 - means), _IMBALANCE, 1)
    )
    table = np.zeros((_DEPTH + 1, _DEPTH + 1, *means.shape))
    for depth in range(1, _DEPTH + 1):
        ways = factorials[depth] - factorials[: depth + 1] - factorials[depth::-1]
        chances = np.exp(ways + with_it[: depth + 1] + without[depth::-1] - either[depth])
        table[depth, : depth + 1] = (1 - _ODD_SITES) * chances + _ODD_SITES / (depth + 1)
    table[:, :2] = table[:, :2].sum(axis=1, keepdims=True)  # a sketch does not tell one read from none
    return table
