"""The intervals that every estimate gets: the network's, held to what must be true of them."""

import numpy as np

from grayling.data.abundance import Intervals
from grayling.data.arrays import Floats
from grayling.estimate.kernel_launcher import Launcher
from grayling.estimate.posterior.figures import Figures
from grayling.estimate.posterior.inputs import gene_inputs, transcript_inputs
from grayling.estimate.posterior.network import judge
from grayling.store.weights import Weights

_PLAUSIBLE_NATS = 2


def intervals_of(figures: Figures, counts: Floats, weights: Weights, kernels: Launcher) -> tuple[Intervals, Intervals]:
    """Those of the transcripts and of the genes. Each holds its share of `counts`, whichever estimator gave them."""
    inputs = transcript_inputs(figures)
    transcripts = with_twins(figures, judge(inputs, weights, "transcript", kernels))
    genes = judge(gene_inputs(figures, transcripts, inputs.shared), weights, "gene", kernels)
    transcripts = _holding(transcripts, counts)
    return transcripts, _holding(
        _agreeing(genes, transcripts, figures), np.bincount(figures.genes, counts).astype(np.float64)
    )


def with_twins(figures: Figures, intervals: Intervals) -> Intervals:
    """Where transcripts differ only in length, and too little for that to tell, each may have none or all."""
    twins = np.flatnonzero(np.bincount(figures.groups)[figures.groups] > 1)
    groups, lengths = np.unique(figures.groups[twins], return_inverse=True)[1], figures.lengths[twins]
    totals, shortest = np.bincount(groups, figures.counts[twins])[groups], np.full(len(twins), np.inf)
    np.minimum.at(shortest, groups, lengths)
    plausible = totals * np.log(lengths / shortest[groups]) <= _PLAUSIBLE_NATS
    undecided = plausible & (np.bincount(groups, plausible)[groups] > 1)
    twins, totals = twins[undecided], totals[undecided]
    low, high = intervals.low.copy(), intervals.high.copy()
    low[twins], high[twins] = 0, np.maximum(high[twins], totals + 2 * np.sqrt(totals * figures.dispersions[twins]))
    return Intervals(low, high, intervals.presence)


def _agreeing(genes: Intervals, transcripts: Intervals, figures: Figures) -> Intervals:
    """A gene has at least as much as each of its transcripts, and one with a single transcript has just that."""
    several, columns = np.bincount(figures.genes) > 1, []
    for name, values in vars(genes).items():
        columns.append(values * several)
        np.maximum.at(columns[-1], figures.genes, vars(transcripts)[name])
    return Intervals(*columns)


def _holding(intervals: Intervals, counts: Floats) -> Intervals:
    return Intervals(np.minimum(intervals.low, counts), np.maximum(intervals.high, counts), intervals.presence)
