"""With whom transcripts and genes share their fragments, for `grayling explain`."""

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.data.abundance import SHARING, Sharing
from grayling.data.arrays import Floats
from grayling.data.evidence import Classes, Evidence
from grayling.estimate.posterior.laplace import Laplace
from grayling.estimate.problem import Problem

_MOST_PARTNERS = 5


def sharing_of(
    classes: Classes, problem: Problem, laplace: Laplace, genes: NDArray[np.int32], counts: Floats
) -> Sharing:
    """`genes` and `counts` are those of the transcripts."""
    of_transcripts, of_genes, listed = _align.tally_sharing(
        classes, genes, np.bincount(genes, counts).astype(np.float64)
    )
    pairs = listed.view(np.int64).reshape(-1, 3)
    pairs = pairs[np.lexsort((pairs[:, 1], -pairs[:, 2], pairs[:, 0]))]
    ranks = np.arange(len(pairs)) - np.searchsorted(pairs[:, 0], pairs[:, 0])

    families, spreads = laplace.families, laplace.spreads
    members = problem.targets[families.targets]
    firsts = np.repeat(families.family_members[:-1], np.diff(families.family_members))
    paired = np.flatnonzero((spreads["rival"] >= 0) & (members < len(genes)))
    rivals, correlations = np.full(len(genes), -1, np.int32), np.zeros(len(genes))
    rivals[members[paired]] = members[firsts[paired] + spreads["rival"][paired].astype(np.int64)]
    correlations[members[paired]] = spreads["correlation"][paired]
    return Sharing(
        of_transcripts.view(SHARING), of_genes.view(SHARING), pairs[ranks < _MOST_PARTNERS], rivals, correlations
    )


def taken_by_background(evidence: Evidence, problem: Problem, estimates: Floats, genes: NDArray[np.int32]) -> Floats:
    """For each gene, the fragments that fit its transcripts and went to unspliced RNA or DNA."""
    targets, exons = evidence.targets, evidence.annotation.exons
    strands = np.zeros(len(targets), np.int8)
    strands[exons["transcript"]] = np.where(exons["reverse"], -1, 1)
    strands[len(strands) - len(targets.strands) :] = targets.strands
    rates = problem.for_all_targets(estimates * problem.inverse_lengths)
    return _align.tally_background(evidence.classes, genes, rates, strands).view(np.float64)
