"""What the network reads of each transcript and each gene. A change here needs new weights."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.data.abundance import Intervals
from grayling.data.arrays import Floats
from grayling.estimate.posterior.figures import Figures
from grayling.estimate.presence import ADDED
from grayling.store.interval_weights import INPUTS

Singles = NDArray[np.float32]

LIBRARY_INPUTS = 7  # the first, which describe the protocol

_PRESENT = 0.5  # fragments
_POISSON_REACH = 0.98  # of a count's root, at 95%
_FEW = 10  # fragments
_LUMPY = 0.06, 0.18  # many isoforms can give even coverage the first lumpiness, and real libraries have the second
_STRONG = 2  # the standard deviation of a term's log factors
_DOUBT = 20  # transcripts' worth, which draw a share in a small sample toward the usual one


@dataclass(frozen=True)
class Inputs:
    """The network says how many `scales` each limit lies from the root of `counts`. It corrects the closed form only
    as far as the fragments are few or shared."""

    own: list[Singles]
    shared: list[float]  # the sample's
    counts: Floats
    scales: Floats
    inflations: Floats  # each variance, over that of counting

    @property
    def plain_reach(self) -> Floats:
        return np.asarray(_POISSON_REACH * np.sqrt(self.inflations))

    @property
    def least_reach(self) -> Floats:
        """Far from zero, no prior can make a count surer than the likelihood does."""
        return np.asarray(self.plain_reach * self.counts / (self.counts + _FEW * self.inflations**2))

    @property
    def say(self) -> Floats:
        """The network's, from 0 to 1."""
        return np.asarray(1 - self.counts / (self.counts + _FEW) / self.inflations)

    def matrix(self) -> Singles:
        """A row for each input."""
        matrix = np.zeros((INPUTS, len(self.counts)), np.float32)
        given: list[Singles | float] = [*self.shared, *self.own]
        for row, values in zip(matrix, given, strict=False):
            row[:] = values
        return matrix


def transcript_inputs(figures: Figures) -> Inputs:
    counts, centers, lengths, unique = map(
        _single, (figures.counts, figures.centers, figures.lengths, figures.unique_counts)
    )
    spread = {name: _single(values) for name, values in figures.spreads.items()}
    variances, held = spread["variance"], np.sqrt(spread["held_variance"])
    step, present = spread["held_step"], counts >= _PRESENT

    def in_family(values: NDArray[Any]) -> Singles:
        return _single(np.bincount(figures.families, values))[figures.families]

    sizes, totals = in_family(np.ones(len(counts))), in_family(counts)
    own = [
        _log(counts, 0.3),
        _log(centers),
        _log(np.maximum(centers - ADDED, 0), 0.01),
        np.minimum(counts, 2),
        _single(present),
        _log(unique, 0.3),
        np.minimum(unique, 1),
        _log(variances / centers),
        _log(np.maximum(centers**2 / variances - ADDED, 0), 0.01),
        _log(held**2 / centers, 0.01),
        np.arcsinh((counts + step) / held),
        np.arcsinh(step / held),
        np.arcsinh((centers - counts) / np.sqrt(variances)),
        _log(spread["own_share"], 1e-4),
        _log(np.abs(1 - spread["own_share"]), 1e-3),
        _log(np.abs(spread["family_share"] - spread["transcript_share"]), 1e-3),
        _log(np.abs(1 - spread["family_share"]), 1e-3),
        _log(spread["crowding"], 1e-4),
        _log(_single(figures.dispersions)),
        _log(centers * (figures.lumpiness * _lumpy(figures)) ** 2, 1),
        _log(np.abs(1 + spread["correlation"]), 1e-3),
        spread["rival_count"],
        spread["rival_length"],
        spread["rival_absence"],
        _log(lengths, 1),
        _log(lengths, 1) - in_family(_log(lengths, 1)) / sizes,
        _log(totals, 0.3),
        _log(centers / in_family(centers)),
        _log(sizes),
        _log(in_family(present), 0.5),
        _log(_single(np.bincount(figures.groups))[figures.groups]),
    ]
    # The laws of the profile show where the reads could have found a minor isoform, and among the faint transcripts.
    limits, is_minor = held / (totals + 1), 2 * counts < totals
    resolved = [is_minor & (limits < 0.01), is_minor & (limits < 0.05), is_minor]
    strata = [np.count_nonzero(counts >= least) for least in (_PRESENT, 2.5, 20, 200)]
    hinted, sure, vague = ~present & (step > 0), counts > 3 * held, (spread["correlation"] < -0.5) & (totals > 20)
    longer, shorter = (is_minor & (sign * spread["rival_length"] > 0.1) for sign in (-1, 1))
    shared = [
        *_library(figures),
        *(_odds(present & where, where, 0.4) for where in resolved),
        _odds(hinted & resolved[1], ~present & resolved[1], 0.2),
        _odds(hinted & vague, ~present & vague, 0.2),
        _odds(present & vague & is_minor, vague & is_minor, 0.3),
        _odds(sure & vague & is_minor, present & vague & is_minor, 0.3),
        _odds(sure & resolved[1], present & resolved[1], 0.7),
        _odds(present & longer, longer, 0.4) - _odds(present & shorter, shorter, 0.4),
        _odds(present, np.ones(len(counts), bool), 0.4),
        *(float(np.log((more - fewer + _DOUBT) / (strata[0] + 3 * _DOUBT))) for more, fewer in pairwise(strata)),
    ]
    widened = figures.spreads["variance"] * figures.dispersions
    scales = _scales(figures.counts, figures.centers, np.sqrt(widened))
    return Inputs(own, shared, figures.counts, scales, np.maximum(widened / figures.centers, 1))


def gene_inputs(figures: Figures, transcripts: Intervals, shared: list[float]) -> Inputs:
    """`shared` is that of the transcripts' inputs."""

    def total(values: NDArray[Any]) -> Floats:
        return np.bincount(figures.genes, values).astype(np.float64)

    counts, centers, unique = total(figures.counts), total(figures.centers), total(figures.unique_counts)
    assigned = np.maximum(figures.centers - ADDED, 0)

    def mean(values: Floats) -> Floats:
        return total(values * (assigned + 1e-6)) / total(assigned + 1e-6)

    variances, spread = np.maximum(total(figures.spreads["gene_covariance"]), centers), figures.spreads
    lengths = mean(figures.lengths)
    lumps = figures.lumpy_variance(variances - centers, mean(figures.crowds))
    scales = _scales(counts, centers, np.sqrt(variances + lumps))
    own = [
        _log(counts, 0.3),
        _log(centers),
        _log(total(assigned), 0.01),
        np.minimum(counts, 2),
        _log(unique, 0.3),
        _log(variances / centers),
        _log(lumps / variances, 1),
        _log(mean(figures.dispersions)),
        _log(lengths, 1),
        _log(total(np.ones(len(assigned)))),
        _log(total(figures.counts >= _PRESENT), 0.5),
        *(_log(np.abs(1 - mean(spread[name])), 1e-3) for name in ("gene_share", "transcript_share", "family_share")),
        _log(-total(np.log(1.0001 - transcripts.presence)) + 1e-4 * total(np.ones(len(assigned))), 0.01),
        *(
            np.arcsinh((np.sqrt(total(each)) - np.sqrt(counts)) / scales)
            for each in (transcripts.low, transcripts.high)
        ),
        np.arcsinh((np.sqrt(centers) - np.sqrt(counts)) / scales),
    ]
    return Inputs(list(map(_single, own)), shared, counts, scales, (variances + lumps) / centers)


def _library(figures: Figures) -> list[float]:
    library, lumpy = figures.library, _lumpy(figures)

    def strength(*curves: str) -> float:
        """From 0 to 1, so that a term which is barely there counts for none."""
        spreads = (np.log(np.maximum(library.model.get(curve, [1]), 1e-4)).std() for curve in curves)
        return float(min(sum(spreads) / _STRONG, 1))

    return [
        figures.lumpiness * lumpy,
        lumpy,
        figures.has_background,
        library.paired,
        library.level != "full",
        strength("decay_from_start", "decay_from_end"),
        strength("gc", "start_context", "end_context"),
        float(np.log(figures.counts.sum() / len(figures.counts) + 1)),
    ]


def _lumpy(figures: Figures) -> float:
    return float(np.interp(figures.lumpiness, _LUMPY, [0, 1]))


def _scales(counts: Floats, centers: Floats, deviations: Floats) -> Floats:
    roots = np.sqrt(centers)
    return np.asarray(np.sqrt(centers + 2 * deviations) - roots + np.abs(roots - np.sqrt(counts)) / 2)


def _odds(some: NDArray[np.bool_], among: NDArray[np.bool_], usual: float) -> float:
    share = (np.count_nonzero(some) + _DOUBT * usual) / (np.count_nonzero(among) + _DOUBT)
    return float(np.log(share / (1 - share)))


def _single(values: NDArray[Any]) -> Singles:
    return values.astype(np.float32)


def _log(values: NDArray[Any], added: float = 0) -> Singles:
    return np.asarray(np.log(values + added))
