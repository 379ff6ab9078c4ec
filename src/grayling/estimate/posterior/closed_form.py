"""Intervals with no training and no sampling: the network's rival.

Laplace's approximation gives the slope and curvature of each transcript's likelihood, with its rivals integrated out.
A curve of Poisson's form is laid through those, multiplied by the sampler's sparse prior, and summed on a grid.
"""

import numpy as np

from grayling.data.arrays import Floats
from grayling.estimate.posterior.figures import Figures
from grayling.estimate.presence import ADDED

_STEPS = 48
_BENEATH = 0.3  # of the rivals' count under a transcript; the best on the network's training libraries
_REACH = 5  # standard deviations on each side of the center, on the scale of roots


def closed_form(figures: Figures, shape: float) -> tuple[Floats, Floats]:
    """The central 95% under a Gamma prior of `shape`."""
    centers, spreads, dispersions = figures.centers, figures.spreads, figures.dispersions
    # In units of the center, the log likelihood is sure * log(y) + shared * log(y + beneath) - cost * y.
    curvature = np.maximum(centers**2 / spreads["variance"] - ADDED, 0)
    sure = np.minimum(figures.unique_counts, curvature)
    beneath = _BENEATH * np.clip(1 / (spreads["own_share"] + 1e-9) - 1, 0, 100)
    shared = (curvature - sure) * (1 + beneath) ** 2
    cost = sure + shared / (1 + beneath) + ADDED

    reach = _REACH * np.sqrt(spreads["variance"] * dispersions) / (2 * centers)
    edges = np.linspace(np.maximum(1 - reach, 0), 1 + reach, _STEPS + 1) ** 2
    middles = (edges[1:] + edges[:-1]) / 2
    logs = (sure * np.log(middles) + shared * np.log(middles + beneath) - cost * middles) / dispersions
    sums = np.cumsum(np.exp(logs - logs.max(axis=0)) * np.diff(edges**shape, axis=0), axis=0)
    sums = np.vstack([np.zeros(len(centers)), sums / sums[-1]])

    def quantile(share: float) -> Floats:
        step, each = np.count_nonzero(sums < share, axis=0), np.arange(len(centers))
        part = (share - sums[step - 1, each]) / (sums[step, each] - sums[step - 1, each])
        powers = (1 - part) * edges[step - 1, each] ** shape + part * edges[step, each] ** shape
        return np.asarray(centers * powers ** (1 / shape))

    return quantile(0.025), quantile(0.975)
