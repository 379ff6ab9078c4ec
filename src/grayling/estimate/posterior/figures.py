"""What is known of each transcript once its family is approximated, in the order of the evidence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats
from grayling.data.evidence import Evidence
from grayling.data.library import Library
from grayling.estimate.posterior.laplace import Laplace
from grayling.estimate.presence import ADDED
from grayling.estimate.problem import Problem

_LUMP_BASES = 300

# Of a transcript that no fragment fits.
_WITHOUT_EVIDENCE = {"variance": ADDED, "held_variance": ADDED, "gene_covariance": ADDED}
_WITHOUT_EVIDENCE |= dict.fromkeys(["own_share", "gene_share", "transcript_share", "family_share"], 1.0)


@dataclass(frozen=True)
class Figures:
    library: Library
    has_background: bool
    counts: Floats  # by `vb`
    centers: Floats
    spreads: dict[str, Floats]  # as in kernels/posterior/laplace.h
    unique_counts: NDArray[np.int64]
    lengths: Floats  # effective
    families: NDArray[np.int64]  # a transcript that no fragment fits has one of its own
    groups: NDArray[np.int32]  # as in Abundance
    genes: NDArray[np.int32]

    @property
    def lumpiness(self) -> float:
        return float(self.library.learned.lumpiness or 0)

    @cached_property
    def dispersions(self) -> Floats:
        """About the factor by which lumps raise each variance. The expected count has its own lumps in it, so they
        upset only the sharing of fragments."""
        variances = self.spreads["variance"]
        return 1 + self.lumpy_variance(np.maximum(variances - self.centers, 0), self.crowds) / variances

    @property
    def crowds(self) -> Floats:
        """The fragments in one lump, where a transcript's own tell most."""
        return self.spreads["crowding"] * np.minimum(self.lengths, _LUMP_BASES)

    def lumpy_variance(self, shared: Floats, crowds: Floats) -> Floats:
        """`shared` is the variance beyond that of counting."""
        return self.lumpiness**2 * shared * np.minimum(shared, crowds)


def figures_of(evidence: Evidence, problem: Problem, laplace: Laplace, genes: NDArray[np.int32]) -> Figures:
    size, families = len(genes), laplace.families
    # Each transcript's member, or else the place after the last.
    members = np.full(len(evidence.targets), len(families.targets))
    members[problem.targets[families.targets]] = np.arange(len(families.targets))
    members = members[:size]

    def ordered(values: Floats, otherwise: float) -> Floats:
        return np.asarray(np.append(values, otherwise)[members])

    numbers = np.append(np.repeat(np.arange(len(families)), np.diff(families.family_members)), -1)[members]
    return Figures(
        library=evidence.library,
        has_background=len(evidence.targets) > size,
        counts=ordered(laplace.estimates, 0),
        centers=ordered(laplace.centers, ADDED),
        spreads={
            name: ordered(laplace.spreads[name], _WITHOUT_EVIDENCE.get(name, 0))
            for name in laplace.spreads.dtype.names or ()
            if name != "rival"
        },
        unique_counts=problem.unique_fragments[:size],
        lengths=evidence.targets.effective_lengths[:size],
        families=np.where(numbers < 0, len(families) + np.arange(size), numbers),
        groups=problem.groups()[:size],
        genes=genes,
    )
