"""Fits one network of the intervals, with the pinball loss. It needs PyTorch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from grayling.data.arrays import Floats
from grayling.estimate.posterior.inputs import LIBRARY_INPUTS, Inputs
from grayling.estimate.posterior.network import MOST_LOG_REACH
from grayling.store.interval_weights import LAYERS
from grayling.store.weights import Weights

_BATCH = 2048
_LEARNING_RATE = 6e-3
_TAIL = 0.025
_OUTLYING = 1e-4  # the share of an input's values that lies beyond each end of its range
_BLUR = 0.7  # standard deviations of noise on a profile's laws, by which the network could otherwise know it
_ABSENT_WEIGHT = 0.3
_ABSENT_ROOT = -0.3  # so that a lower limit of zero is exactly zero


@dataclass(frozen=True)
class Example:
    """One library's transcripts, or its genes."""

    inputs: Inputs
    expected: Floats
    given: Floats


def fit(
    examples: Sequence[Example], steps: int, random: np.random.Generator, progress: Callable[[], object]
) -> Weights:
    torch.set_num_threads(1)
    matrix = np.concatenate([example.inputs.matrix().T for example in examples])
    some = matrix[:: 1 + len(matrix) // 200_000]
    limits = np.quantile(some, [_OUTLYING, 1 - _OUTLYING], axis=0).astype(np.float32)
    means, deviations = some.mean(axis=0, dtype=np.float64), np.maximum(some.std(axis=0, dtype=np.float64), 0.01)
    matrix = torch.from_numpy((matrix.clip(*limits) - means.astype(np.float32)) / deviations.astype(np.float32))
    columns = [
        [each.inputs.counts, each.inputs.scales, each.inputs.plain_reach, each.inputs.say, each.expected, each.given]
        for each in examples
    ]
    labels = torch.from_numpy(np.concatenate(columns, axis=1).T.astype(np.float32, order="C"))
    # Half of a library is plainly silent, and teaches little. Chances that depend on the inputs alone bias nothing.
    chances = np.cumsum(np.concatenate([np.minimum(each.inputs.scales**4, 1.5) for each in examples]))

    layers = [
        torch.tensor(random.normal(0, gain / np.sqrt(shape[0]), shape), dtype=torch.float32, requires_grad=True)
        for shape, gain in zip(LAYERS.values(), (1, 1.4, 0.1), strict=True)
    ]
    optimizer = torch.optim.AdamW(layers, betas=(0.9, 0.99), weight_decay=0.01)
    blurred = slice(LIBRARY_INPUTS, max(len(examples[0].inputs.shared), LIBRARY_INPUTS))
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min((step + 1) / 100, 1.001 - step / steps)
        rows = torch.from_numpy(np.searchsorted(chances, np.sort(random.random(_BATCH)) * chances[-1]))
        values = matrix[rows]
        values[:, blurred] += _BLUR * torch.from_numpy(random.standard_normal(values[:, blurred].shape, np.float32))
        for layer in layers:
            outputs = torch.addmm(layer[-1], values, layer[:-1])
            values = outputs.relu()
        optimizer.zero_grad()
        _loss(outputs, *labels[rows].T).backward()
        torch.nn.utils.clip_grad_norm_(layers, 1)
        optimizer.step()
        progress()

    weights = {name: layer.detach().numpy() for name, layer in zip(LAYERS, layers, strict=True)}
    scaled = weights["input"][:-1] / deviations[:, None]
    weights["input"] = np.vstack([scaled, weights["input"][-1] - means @ scaled]).astype(np.float32)
    return weights | {"range": limits}


def _loss(
    outputs: Tensor, counts: Tensor, scales: Tensor, plain: Tensor, say: Tensor, expected: Tensor, given: Tensor
) -> Tensor:
    reach = torch.lerp(plain[:, None], scales[:, None] * outputs[:, :2].clamp(max=MOST_LOG_REACH).exp(), say[:, None])
    low, high, root, absent = counts.sqrt() - reach[:, 0], counts.sqrt() + reach[:, 1], expected.sqrt(), expected == 0
    under, over = torch.where(absent, _ABSENT_ROOT, root) - low, high - root
    # The upper limit is that of a prior with fewer absent transcripts. It has to hold for those that are present.
    pinball = _TAIL * under + (-under).relu() + (_TAIL * over + (-over).relu()) * torch.where(absent, _ABSENT_WEIGHT, 1)
    surprise = torch.nn.functional.binary_cross_entropy_with_logits(outputs[:, 2], (given > 0).float())
    return (pinball / scales.sqrt()).mean() / _TAIL / 4 + surprise
