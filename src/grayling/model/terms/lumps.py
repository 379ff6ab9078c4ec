"""Lumpy coverage: some stretches of a transcript give more fragments than others, for no reason that bias explains.

EM takes every rise and fall for an isoform that starts or ends there. So each stretch, a site, gets a factor with a
Gamma prior of mean 1, which all isoforms that share it have in common. That cancels in a fragment's weights, and
leaves only effective lengths to change: an isoform that covers a lump of its abundant neighbor is longer by that much.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.data.arrays import Floats
from grayling.data.evidence import Classes, Targets
from grayling.model.classes import SiteCounts
from grayling.model.subset import Expectation, Subset
from grayling.model.tables import MOST_TARGETS, Model, fixed
from grayling.place.placed import OVERHANG
from grayling.threads import map_threads

_FEWEST_FRAGMENTS = 10  # of the subset, for a transcript to get sites
_WHOLE = 0.9  # the share of its fragments in a site for which the transcript must be the likeliest source
_PRIOR_FRAGMENTS = 5
_WELL_COVERED, _FEWEST_SITES, _JUDGES = 20, 30, 500  # lumpiness is measured on so many transcripts at most
_LEAST_LUMPINESS = 0.12
_LARGEST_FACTOR = 3  # a greater change of coverage is left to speak of isoforms
_PASSES = 40
_SLICES = 8  # fixed, so that sums do not depend on threads


@dataclass(frozen=True)
class Sites:
    """Site 0 stands for none."""

    lumpiness: float  # the standard deviation of a site's log factor; 0 if too small to matter
    firsts: NDArray[np.int32]  # by transcript
    owners: NDArray[np.int64]  # each site's transcript
    shares: Floats  # of its transcript's effective length; 0 if the site is not used
    counts: Floats  # every target's fragments, as the subset tells

    def marked_in(self, model: Model, effective_lengths: Floats) -> Model:
        """A model that ends each fragment's row with its site."""
        rates = fixed(np.log(np.maximum(self.counts, 1e-6) / effective_lengths))
        return replace(model, first_sites=self.firsts, rate_terms=rates, site_base=len(model.targets))


def find_sites(
    model: Model, subset: Subset, expectation: Expectation, bias: Floats, lengths: Floats, tier: int
) -> Sites:
    drawn, leads = subset.drawn(model, expectation), subset.drawn_is_likeliest(model, expectation)
    inside = drawn["flags"] & OVERHANG == 0
    drawn, leads = drawn.compress(inside), leads[inside]
    fragments = np.bincount(drawn["target"], minlength=model.transcript_count)
    leading = np.bincount(drawn["target"], leads, len(fragments))

    def lay_out(wanted: NDArray[np.int64]) -> tuple[NDArray[np.int32], NDArray[np.int64], Floats, Floats]:
        sizes = model.targets["length"][wanted] // _align.SITE_BASES + 1
        fits = np.cumsum(sizes) < MOST_TARGETS - len(model.targets) - 1
        wanted, sizes = wanted[fits], sizes[fits]
        firsts, owners = np.zeros(len(fragments), np.int32), np.r_[0, np.repeat(wanted, sizes)]
        firsts[wanted] = np.cumsum(sizes) - sizes + 1
        own = firsts[drawn["target"]]
        sites = np.where(own, own + (drawn["start"] + drawn["length"] // 2) // _align.SITE_BASES, 0)
        seen, led = (np.bincount(sites, weights, len(owners)).astype(np.float64) for weights in (None, leads))
        # A site that other transcripts lead in part would seem to have too few fragments.
        whole = led + _PRIOR_FRAGMENTS * (leading / np.maximum(fragments, 1))[owners] >= _WHOLE * (
            seen + _PRIOR_FRAGMENTS
        )
        parts = np.array_split(wanted, len(wanted) // 500 + 1)
        factors = np.exp(bias).astype(np.float32)
        shares = map_threads(lambda part: _align.site_shares(model, factors, lengths, part), parts, subset.threads)
        return firsts, owners, np.r_[0, np.concatenate(shares).view(np.float64)] * whole, seen

    ranked = np.argsort(-leading, kind="stable")[: np.count_nonzero(leading >= _FEWEST_FRAGMENTS)]
    firsts, owners, shares, seen = lay_out(ranked[:_JUDGES])
    sites = Sites(_lumpiness(seen, owners, shares), firsts, owners, shares, subset.counts * 2**tier)
    if sites.lumpiness:
        firsts, owners, shares, _ = lay_out(ranked)
    return replace(sites, firsts=firsts, owners=owners, shares=shares)


def lumpy_lengths(sites: Sites, classes: Classes, site_counts: SiteCounts, targets: Targets, threads: int) -> Floats:
    """Effective lengths that allow for the lumps. They come from EM in which a fragment counts 1 / its site's factor.

    It needs all fragments, since the subset's sampling noise would pass for lumps.
    """
    bounds = np.searchsorted(classes.offsets, np.linspace(0, classes.offsets[-1], _SLICES + 1)).tolist()
    lengths, priors = targets.effective_lengths, targets.all_priors
    rates, factors = (sites.counts + priors + 0.1) / lengths, np.ones(len(sites.owners))

    def one_slice(number: int) -> Floats:
        first, last = bounds[number : number + 2]
        return _align.sum_lumps(classes, site_counts, sites.owners, rates, factors, first, last).view(np.float64)

    for _ in range(_PASSES):
        sums = np.sum(map_threads(one_slice, range(_SLICES), threads), axis=0)
        plain, evened, at_sites = np.split(sums, [len(rates), 2 * len(rates)])
        factors = _factors(sites, at_sites * rates[sites.owners] * (sites.shares > 0))
        rates = np.maximum(evened * rates + priors, 1e-6) / lengths
    is_transcript = np.arange(len(lengths)) < len(sites.firsts)
    return np.where(is_transcript & (evened > 0), lengths * plain / np.maximum(evened, 1e-300), lengths)


def _expected(observed: Floats, owners: NDArray[np.int64], shares: Floats) -> Floats:
    return shares * (np.bincount(owners, observed * (shares > 0)) / (np.bincount(owners, shares) + 1e-300))[owners]


def _lumpiness(observed: Floats, owners: NDArray[np.int64], shares: Floats) -> float:
    """From the steps between near sites, which a wrong trend hardly moves; by the median, which isoforms do not.

    Next neighbors are too near, since their fragments cover the same bases.
    """
    expected = _expected(observed, owners, shares)
    left = np.flatnonzero((owners[2:] == owners[:-2]) & (np.minimum(expected[2:], expected[:-2]) >= _WELL_COVERED))
    if len(left) < _FEWEST_SITES:
        return 0.0
    logs = np.log((observed + 0.5) / (expected + 0.5))
    steps, chance = logs[left + 2] - logs[left], np.median(1 / expected[left] + 1 / expected[left + 2])
    variance = ((np.median(np.abs(steps)) / 0.6745) ** 2 - chance) / 2
    return float(np.sqrt(variance)) if variance >= _LEAST_LUMPINESS**2 else 0.0


def _factors(sites: Sites, observed: Floats) -> Floats:
    """On a scale that leaves each transcript as many fragments in its own sites as it had."""
    shape = 1 / (2 * sites.lumpiness**2)  # twice the variance, since neighbors rise and fall together
    factors = (shape + observed) / (shape + _expected(observed, sites.owners, sites.shares))
    factors = factors.clip(1 / _LARGEST_FACTOR, _LARGEST_FACTOR)
    evened, plain = (np.bincount(sites.owners, each) + 1e-9 for each in (observed / factors, observed))
    return np.where(sites.shares > 0, factors * (evened / plain)[sites.owners], 1)
