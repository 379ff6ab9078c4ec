"""A penalized regression for the factors by which some fragments of a transcript are likelier than others.

Each fragment is set beside controls of its length from random places on its own target, and the factors are the
log-linear model that best tells them apart (conditional logistic regression). Abundance cancels in that contrast.

Every effect has a normal prior, whose variance is learned too. Noise is measured by how much groups of transcripts
disagree, since real coverage has quirks of its own. So an effect fades to nothing as they cease to agree on it.
"""

from collections.abc import Sequence

import numpy as np

from grayling import _align
from grayling._align import BIAS_BINS, GC
from grayling.data.arrays import Floats
from grayling.threads import map_threads

SMOOTH_BINS = 65
_CAUTION = 6  # times the noise that an effect's square has to pass before any of it is believed
_ROUNDS = 16


class Sums:
    """Over the contrasts of all the subset's slices."""

    def __init__(self, parts: Sequence[_align.Contrasts]) -> None:
        self.parts = parts

    def scale(self, term: int, logs: Floats) -> None:
        if logs.any():
            factors = np.exp(logs).astype(np.float32)
            map_threads(lambda part: part.scale(term, factors), self.parts, len(self.parts))

    def compare(self, term: int) -> Floats:
        """The score and its variance, each by group and bin."""
        sums = map_threads(lambda part: part.compare(term).view(np.int64), self.parts, len(self.parts))
        return np.asarray(np.sum(sums, axis=0).reshape(-1, BIAS_BINS, 2).transpose(2, 0, 1) / _align.WHOLE)

    def curvature(self) -> Floats:
        sums = map_threads(lambda part: part.curvature().view(np.int64), self.parts, len(self.parts))
        half = np.sum(sums, axis=0).reshape((GC + 1) * SMOOTH_BINS, -1) / _align.WHOLE
        return np.asarray(half + half.T)


class Effects:
    """Those of some terms whose bins have an order, or of one whose bins have none."""

    def __init__(self, terms: range, columns: Sequence[Floats]) -> None:
        """Each of the `columns` gives the terms' bins from effects that share a prior."""
        self.terms, self.design = terms, np.hstack(columns)
        self._blocks = np.repeat(np.eye(len(columns)), [each.shape[1] for each in columns], axis=1)
        self.values = np.zeros(self.design.shape[1])

    def step(self, sums: Sums) -> float:
        """Newton's. Returns about how far it moved a typical fragment's factor, in nats."""
        bins = len(self.design) // len(self.terms)
        scores, variances = np.concatenate([sums.compare(term)[..., :bins] for term in self.terms], axis=2)
        shares, sizes = variances.sum(axis=1) / (variances.sum() or 1), variances.sum(axis=0)
        if np.count_nonzero(shares) < 2:
            return 0
        curvature = sums.curvature() if len(self.terms) > 1 else np.diag(sizes) - np.outer(sizes, sizes) / sizes.sum()
        scores, curvature = scores @ self.design, self.design.T @ curvature @ self.design
        residuals = (scores - np.outer(shares, scores.sum(axis=0))) / np.sqrt(1 - shares @ shares)
        # The groups' disagreement, against what independent fragments would give.
        known = np.linalg.inv(curvature + np.eye(len(curvature)))
        noise = (np.sum(residuals @ known * residuals) + 1) / (np.sum(known * curvature) + 1)
        seen = curvature @ self.values + scores.sum(axis=0)
        change = self._shrunk(seen / noise, curvature / noise, residuals / noise) - self.values
        self.values = self.values + change
        return float(np.sqrt(np.abs(change @ curvature @ change) * len(self.terms) / sizes.sum()))

    def _shrunk(self, seen: Floats, curvature: Floats, residuals: Floats) -> Floats:
        """The posterior mean, in turns with MacKay's update of the priors. Each prior yields to the disagreement of
        the groups on its own effects."""
        spreads, blocks = np.ones(len(seen)), self._blocks
        for _ in range(_ROUNDS):
            covariance = np.linalg.inv(spreads[:, None] * curvature * spreads + np.eye(len(seen)))
            values: Floats = spreads * (covariance @ (spreads * seen))
            freedom = np.maximum(blocks @ (1 - covariance.diagonal()), 0) + 1e-9
            chance = np.maximum(blocks @ (covariance.diagonal() - np.sum(covariance**2, axis=0)), 0) + 1e-9
            doubt = np.maximum(blocks @ np.sum((residuals * spreads @ covariance) ** 2, axis=0) / chance, 1)
            spreads = np.sqrt(blocks @ values**2 / (_CAUTION * doubt * freedom)) @ blocks
        return values
