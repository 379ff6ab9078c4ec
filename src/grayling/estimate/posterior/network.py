"""Intervals from the network. kernels/posterior/perceptron.h runs it, and evaluation/training/intervals/ trains it."""

import numpy as np

from grayling.data.abundance import Intervals
from grayling.estimate.kernel_launcher import Launcher
from grayling.estimate.posterior.inputs import Inputs
from grayling.store.interval_weights import OUTPUTS, flatten
from grayling.store.weights import Weights

MOST_LOG_REACH = 4


def judge(inputs: Inputs, weights: Weights, level: str, kernels: Launcher) -> Intervals:
    """The outputs are the logarithms of the two limits' reach, in scales, and the log odds of presence."""
    items = len(inputs.counts)
    work = kernels.hold({"inputs": inputs.matrix(), "weights": flatten(weights, level)})
    work |= {"outputs": kernels.empty(items * OUTPUTS, np.float32), "items": items}
    kernels.launch("judge_items", items, work)
    down, up, odds = kernels.fetch(work["outputs"]).reshape(items, OUTPUTS).T[:3].astype(np.float64)
    own = inputs.scales * np.exp(np.minimum([down, up], MOST_LOG_REACH))
    reach = np.maximum(inputs.plain_reach + inputs.say * (own - inputs.plain_reach), inputs.least_reach)
    low, high = np.sqrt(inputs.counts) + np.array([[-1], [1]]) * reach
    return Intervals(np.maximum(low, 0) ** 2, high**2, (1 + np.tanh(odds / 2)) / 2)
