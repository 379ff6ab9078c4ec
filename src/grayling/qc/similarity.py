"""How alike samples are, on log counts per million."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grayling.qc.samples import Summary

MOST_VARIABLE = 2000
LEAST_MEAN_COUNT = 5


@dataclass(frozen=True)
class Similarity:
    samples: list[Summary]
    expressed: int  # genes or transcripts that were compared
    correlations: NDArray[np.float64]
    distances: NDArray[np.float64]  # mean squared differences of the logs, less what counting alone would give
    coordinates: NDArray[np.float64]  # on the first two principal components
    explained: NDArray[np.float64]  # their shares of the variance

    def nearest(self) -> dict[str, tuple[str, float]]:
        """For each sample, the other one that it correlates with best, and how well."""
        others = self.correlations - 3 * np.eye(len(self.samples))
        return {
            sample.name: (self.samples[int(row.argmax())].name, float(row.max()))
            for sample, row in zip(self.samples, others, strict=True)
        }


def compare_samples(usable: list[Summary]) -> Similarity | None:
    """They have counts, on one reference. None unless there are two or more."""
    if len(usable) < 2:
        return None
    expressed = np.flatnonzero(sum(sample.counts for sample in usable) >= LEAST_MEAN_COUNT * len(usable))
    if len(expressed) < 3:
        return None
    depths = np.array([sample.counts.sum() for sample in usable])
    # The same prior share for all, worth two fragments at the median depth, so that zeros do not measure depth.
    counts = np.stack([sample.counts[expressed] for sample in usable])
    padded = counts + (2 * depths / np.median(depths))[:, None]
    logs, noise = np.log2(padded / depths[:, None]), (counts / (padded + 0.5) ** 2).mean(axis=1) / np.log(2) ** 2

    variable = logs[:, np.argsort(-logs.var(axis=0), kind="stable")[:MOST_VARIABLE]].astype(np.float64)
    vectors, sizes, _ = np.linalg.svd(variable - variable.mean(axis=0), full_matrices=False)
    coordinates = vectors[:, :2] * sizes[:2]
    coordinates *= np.where(coordinates[0] > 0, -1, 1)  # a component's sign is arbitrary

    logs -= logs.mean(axis=1, keepdims=True)
    centered = (logs - logs.mean(axis=0)).astype(np.float64)
    products = centered @ centered.T / len(expressed)
    own = products.diagonal() - noise
    distances = np.maximum(own[:, None] + own - 2 * products, 0)
    logs /= np.maximum(np.linalg.norm(logs, axis=1, keepdims=True), 1e-9)
    correlations = (logs @ logs.T).clip(-1, 1).astype(np.float64)
    return Similarity(
        usable, len(expressed), correlations, distances, coordinates, sizes[:2] ** 2 / max(sizes @ sizes, 1e-9)
    )
